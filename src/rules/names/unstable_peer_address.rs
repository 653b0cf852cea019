use crate::etcd::Address;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let urls = member.config().stored_peer_urls();
    let url = urls
        .first()
        .filter(|_| urls.iter().all(|url| url.address() == Address::PodIp))?;
    let unaffected = member.workload().host_network()
        || member.launch.script.updates_members
        || member.data.unstable_piece().is_some();
    (member.has_peers() && member.data.durable == Some(true) && !unaffected).then(|| {
        Diagnostic::warning(member, "peers store each member under its pod IP, which changes when the pod is replaced while its data stays")
            .label(url.text.span().or(member.config().get("initial-advertise-peer-urls").place), "stored for good")
            .help("advertise the pod's DNS name under a headless Service")
    })
}
