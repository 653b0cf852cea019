use crate::etcd::Request;
use crate::model::{Check, Cluster, Member, Probe, Reach};
use crate::rules::{Change, Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        let mut faults = member
            .checks()
            .filter_map(|(probe, check)| mismatch(member, probe, check, cluster));
        findings.extend(&mut faults);
    }
}

fn mismatch(
    member: &Member,
    probe: &Probe,
    check: &Check,
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let (Some(tls), Reach::Listeners(listeners)) =
        (check.tls, member.reach_of(check, cluster.store))
    else {
        return None;
    };
    let (kind, port) = (probe.spec.kind, check.port?);
    let listener = listeners
        .iter()
        .find(|listener| listener.url.tls == tls)
        .unwrap_or(&listeners[0]);
    let demand = (listener.url.tls && check.has_certificate == Some(false))
        .then(|| member.config().demands_certificate(listener.role.side()))
        .flatten();
    if listener.url.tls == tls && demand.is_none() {
        return None;
    }
    let elsewhere = match check.from_node {
        true => {
            "probe a plain `--listen-metrics-urls=http://0.0.0.0:2381` instead, or run `etcdctl` with a certificate"
        }
        false => "use `https://` and pass `--cacert`, `--cert` and `--key`",
    };
    let place = probe
        .spec
        .handler()
        .and_then(|(_, node)| node.place("scheme"))
        .or(check.span);
    if let Some(demand) = demand.as_ref().filter(|_| listener.url.tls == tls) {
        return Some(
            Diagnostic::error(member, format!("the {kind} has no client certificate, and {demand} makes port {port} demand one, so {}", kind.consequence()))
                .about(format!("certificate {port}"))
                .label(check.span, "presents no certificate")
                .label(demand.place, "demands one")
                .help(elsewhere),
        );
    }
    let spoken = if tls { "TLS" } else { "plain text" };
    let diagnostic = Diagnostic::error(
        member,
        format!(
            "the {kind} speaks {spoken} to port {port}, which serves {}, so {}",
            listener.url.scheme(),
            kind.consequence()
        ),
    )
    .about(format!("{kind} scheme"))
    .label(place, format!("speaks {spoken}"))
    .label(
        listener.url.text.span(),
        format!("serves {}", listener.url.scheme()),
    );
    Some(match (&check.request, probe.spec.handler()) {
        (Request::Http(_), Some((_, node))) if check.from_node && demand.is_none() => {
            let scheme = if tls { "HTTP" } else { "HTTPS" };
            let change = Change::Set {
                mapping: node.clone(),
                key: "scheme",
                value: scheme,
            };
            diagnostic.help(format!("set `scheme: {scheme}`")).repair(
                format!("probe with {scheme}"),
                true,
                vec![change],
            )
        }
        _ if tls => diagnostic.help("use `http://`, without certificate options"),
        _ => diagnostic.help(elsewhere),
    })
}
