use crate::etcd::{Address, Side, Url};
use crate::k8s::{Object, absolute};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let config = member.config();
    let peers = config
        .stored_peer_urls()
        .into_iter()
        .filter(|_| member.has_peers())
        .map(|url| (Side::PEER, url));
    let clients = config
        .client_urls
        .iter()
        .flatten()
        .filter(|url| !url.address().is_local())
        .map(|url| (Side::CLIENT, url));
    peers
        .chain(clients)
        .filter(|(_, url)| url.tls)
        .find_map(|(side, url)| {
            let path = absolute(
                config.given(side.cert)?.value.known()?,
                member.launch.directory.raw(),
            );
            let mut secrets = member.container.mount_of(&path)?.secrets();
            // Of several Secrets in one volume, any may hold the file.
            let secret = secrets.next().filter(|_| secrets.next().is_none())?;
            let certificate = cluster.store.certificate_for(secret, member.object())?;
            if covers(certificate, url)? {
                return None;
            }
            let fault = format!(
                "the Certificate `{}` does not cover `{}`",
                certificate.name(),
                url.host.brief()
            );
            let diagnostic = match side {
                Side::PEER => {
                    Diagnostic::error(member, format!("{fault}, so peers refuse the connection"))
                }
                _ => Diagnostic::warning(
                    member,
                    format!("{fault}, so clients that dial it refuse the connection"),
                ),
            };
            let (field, name) = match url.host.split_once('.') {
                Some((_, parent))
                    if url.address() == Address::Name
                        && member.own_address(&url.host, cluster.store).is_some() =>
                {
                    ("dnsNames", format!("*.{parent}"))
                }
                _ => (
                    if url.address() == Address::Name {
                        "dnsNames"
                    } else {
                        "ipAddresses"
                    },
                    url.host.brief(),
                ),
            };
            Some(
                diagnostic
                    .label(
                        certificate.spec().place(field).or(Some(certificate.span())),
                        "lacks the name",
                    )
                    .label(url.host.span(), "the name that is dialled")
                    .help(format!(
                        "add `{name}` to `{field}`; a wildcard covers exactly one label"
                    )),
            )
        })
}

fn covers(certificate: &Object, url: &Url) -> Option<bool> {
    let host = url
        .host
        .known()
        .filter(|host| !host.contains('$'))?
        .trim_end_matches('.');
    let listed = |field| {
        certificate
            .spec()
            .get(field)
            .items()
            .iter()
            .filter_map(|name| name.as_str())
    };
    if let Address::Ip(ip) = url.address() {
        return Some(listed("ipAddresses").any(|address| address.parse() == Ok(ip)));
    }
    let matches = |name: &str| match name.strip_prefix("*.") {
        Some(parent) => host
            .split_once('.')
            .is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(parent)),
        None => name.eq_ignore_ascii_case(host),
    };
    Some(listed("dnsNames").any(|name| name.contains('$') || matches(name.trim_end_matches('.'))))
}
