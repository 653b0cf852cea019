use crate::etcd::{Address, Side, Url};
use crate::k8s::{Object, Resolution};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;
use crate::value::absolute;
use crate::yaml::Node;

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
                return (side == Side::PEER)
                    .then(|| unrecognised_caller(member, certificate, url, cluster))?;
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
                    ("dnsNames", wildcards(member, &parent.to_string()))
                }
                _ => (
                    if url.address() == Address::Name {
                        "dnsNames"
                    } else {
                        "ipAddresses"
                    },
                    format!("`{}`", url.host.brief()),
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
                        "add {name} to `{field}`; a wildcard covers exactly one label"
                    )),
            )
        })
}

/// The wildcard for the name that is dialled, and the one for the pod's full name.
fn wildcards(member: &Member, parent: &str) -> String {
    let domain = member
        .facts()
        .cluster_domains
        .first()
        .map_or("<cluster domain>", String::as_str);
    let full = format!(
        "{}.{}.svc.{domain}",
        member.workload().subdomain().text(),
        member.workload().namespace
    );
    if parent.contains(".svc.") {
        format!("`*.{parent}`")
    } else {
        format!("`*.{parent}` and `*.{full}`")
    }
}

/// A member also checks who calls it. It resolves the exact names in the caller's certificate, but
/// matches wildcards against the caller's reverse record, which is always the pod's full name.
fn unrecognised_caller(
    member: &Member,
    certificate: &Object,
    url: &Url,
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let config = member.config();
    config.demands_certificate(Side::PEER)?;
    let exempting = [
        "peer-skip-client-san-verification",
        "experimental-peer-skip-client-san-verification",
        "peer-client-cert-file",
    ];
    let exempt = exempting
        .iter()
        .map(|flag| config.get(flag))
        .any(|setting| setting.is_filled() != Some(false) && setting.as_bool() != Some(false));
    let is_short_wildcard = |name: &Node| {
        name.as_str().is_some_and(|name| {
            name == "localhost"
                || (name.starts_with("*.")
                    && !name.contains(".svc.")
                    && !name.contains('$')
                    && url.host.raw().ends_with(&name[1..]))
        })
    };
    let only_short = certificate
        .spec()
        .get("dnsNames")
        .items()
        .iter()
        .all(is_short_wildcard);
    let has_address = certificate
        .spec()
        .get("ipAddresses")
        .items()
        .iter()
        .any(|address| !Address::of(&address.text()).is_loopback());
    let is_record = matches!(
        member.pod.resolve(&url.host, cluster.store),
        Resolution::Pod { .. }
    );
    let (_, parent) = url
        .host
        .split_once('.')
        .filter(|_| !exempt && only_short && !has_address && is_record)?;
    Some(
        Diagnostic::error(member, format!("the Certificate `{}` has no name for the pods' full DNS names, so peers reject each other's calls", certificate.name()))
            .label(certificate.spec().place("dnsNames"), "wildcards that stop short of the cluster's domain")
            .help(format!("list both {}", wildcards(member, &parent.to_string()))),
    )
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
