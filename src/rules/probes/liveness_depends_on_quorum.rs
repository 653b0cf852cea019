use crate::etcd::Request;
use crate::k8s::ProbeKind;
use crate::model::{Cluster, Member, Reach};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let probe = member
        .probe(ProbeKind::Liveness)
        .filter(|_| member.has_peers())?;
    let check = probe.checks.iter().find(|check| {
        let asks_etcd = matches!(check.request, Request::Api { .. })
            || matches!(member.reach_of(check, cluster.store), Reach::Listeners(_));
        asks_etcd && check.request.needs_quorum(member.version())
    })?;
    let asks_others = probe.checks.len() > 1
        || probe
            .calls
            .iter()
            .any(|(call, _)| call.asks_whole_cluster());
    let message = match asks_others {
        true => {
            "the liveness probe checks other members too, so one member's outage gets the rest killed"
        }
        false => {
            "the liveness probe needs a quorum, so an outage gets the healthy members killed too"
        }
    };
    let help = match Request::liveness_path(member.version()) {
        Some(path) => format!("probe `{path}` over HTTP, which asks only this member"),
        None => "this etcd has no health path that works without a quorum: upgrade it, or use a `tcpSocket` probe".to_owned(),
    };
    let place = if let Request::Http(path) = &check.request {
        path.span()
    } else {
        check.span
    };
    Some(
        Diagnostic::warning(member, message)
            .label(place.or(probe.spec.place), "fails without a leader")
            .help(help),
    )
}
