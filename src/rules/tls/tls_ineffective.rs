use crate::etcd::{Role, Side};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        findings.extend(
            [Role::Client, Role::Peer]
                .into_iter()
                .filter_map(|role| ineffective(member, role, role.side())),
        );
    }
}

fn ineffective(member: &Member, role: Role, side: Side) -> Option<Diagnostic> {
    let config = member.config();
    let auth = config.given(side.auth).filter(|auth| auth.is_on())?;
    // A plain loopback listener beside a protected one is a common way to serve local tools.
    let exposed = |url: &crate::etcd::Url| {
        !url.tls && !url.unix && (!url.address().is_loopback() || !config.serves_tls(side))
    };
    let plain = config
        .listeners_of(role)
        .find(|listener| exposed(&listener.url))
        .filter(|_| config.given(role.flag()).is_some());
    let diagnostic = if let Some(listener) = plain {
        Diagnostic::warning(
            member,
            format!(
                "{auth} protects nothing on `{}`, which is plain HTTP",
                listener.url.text.brief()
            ),
        )
        .label(auth.place, "applies only to https")
        .label(listener.url.text.span(), "anyone may connect")
        .help("listen and advertise on `https://`, or drop the setting")
    } else if config.self_signs(side) == Some(true) {
        let auto = config.get(side.auto);
        Diagnostic::warning(
            member,
            format!("{auto} cancels {auth}, so no certificate is checked"),
        )
        .label(auth.place, "has no effect")
        .label(auto.place, "replaces the TLS settings")
        .help(format!(
            "set `{}`, `{}` and `{}` instead of {auto}",
            side.cert, side.key, side.ca
        ))
    } else {
        return None;
    };
    Some(diagnostic.about(side.name))
}
