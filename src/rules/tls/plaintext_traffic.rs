use crate::etcd::Role;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

/// The CIS benchmark's etcd checks: TLS, client certificates and no self-signing, on both sides.
pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let config = member.config();
    let exposed = config.listeners.iter().filter(|listener| {
        listener.role != Role::Metrics
            && !listener.url.address().is_loopback()
            && !listener.url.unix
    });
    let faults: Vec<_> = exposed
        .filter_map(|listener| {
            let side = listener.role.side();
            let (why, place) = if !listener.url.tls {
                ("is not encrypted", listener.url.text.span())
            } else if config.self_signs(side) == Some(true) {
                (
                    "uses a self-signed certificate",
                    config.get(side.auto).place,
                )
            } else if config.get(side.auth).as_bool() == Some(false) {
                ("has no `client-cert-auth`", listener.url.text.span())
            } else {
                return None;
            };
            Some((format!("{} traffic {why}", side.name), place))
        })
        .collect();
    let mut summary: Vec<_> = faults.iter().map(|(fault, _)| fault.as_str()).collect();
    summary.dedup();
    let diagnostic = Diagnostic::warning(member, summary.join(", and "));
    let diagnostic = faults
        .iter()
        .take(4)
        .fold(diagnostic, |diagnostic, (fault, place)| {
            diagnostic.label(*place, fault)
        });
    (!faults.is_empty()).then(|| diagnostic.help("listen on `https://` with certificates from a CA, and set `client-cert-auth` and `peer-client-cert-auth`"))
}
