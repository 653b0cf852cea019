use crate::etcd::{Listener, Role, Url};
use crate::model::{Cluster, Member, Reach};
use crate::rules::{Diagnostic, Findings};

/// Why a URL leads nowhere, and the listener that it was probably meant for.
struct Fault<'a> {
    why: String,
    listener: Option<&'a Listener>,
}

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        findings.extend(for_peers(member, cluster));
        findings.extend(for_clients(member, cluster));
    }
}

fn for_peers(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let config = member.config();
    // Members that share a network namespace may well talk over loopback.
    let all_local = config.list.as_ref().is_some_and(|list| {
        list.entries
            .iter()
            .all(|entry| entry.url.address().is_local())
    });
    if !member.has_peers() || (all_local && member.workload().replicas <= Some(1)) {
        return None;
    }
    // Peers try each of a member's URLs in turn.
    let urls = config.stored_peer_urls();
    let faults: Option<Vec<_>> = urls
        .iter()
        .map(|url| fault(member, url, Role::Peer, cluster))
        .collect();
    let (url, fault) = (urls.first()?, faults?.into_iter().next()?);
    let diagnostic = Diagnostic::error(
        member,
        format!(
            "peers dial `{}` at `{}`, but {}",
            member.label(),
            url.text.brief(),
            fault.why
        ),
    );
    Some(explain(diagnostic, url, &fault).about("peer"))
}

fn for_clients(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let config = member.config();
    let urls = config
        .client_urls
        .as_ref()
        .filter(|_| config.get("advertise-client-urls").is_written())?;
    let shared = config
        .listeners_of(Role::Client)
        .any(|listener| !listener.url.address().is_loopback());
    // A local URL is fine beside one for others, and where only the pod itself is served.
    let judged = |url: &&Url| {
        !url.address().is_local()
            || (shared && urls.iter().all(|url| url.address().is_local()) && !member.is_embedded())
    };
    let (url, fault) = urls
        .iter()
        .filter(judged)
        .find_map(|url| Some((url, fault(member, url, Role::Client, cluster)?)))?;
    let diagnostic = Diagnostic::warning(
        member,
        format!(
            "clients that discover members dial `{}`, but {}",
            url.text.brief(),
            fault.why
        ),
    );
    Some(explain(diagnostic, url, &fault).about("client"))
}

fn explain(diagnostic: Diagnostic, url: &Url, fault: &Fault) -> Diagnostic {
    let help = match url.address().is_local() {
        true => "advertise the pod's DNS name or the node's address",
        false => {
            "make the listener and the advertised URL agree in scheme and port, and listen on `0.0.0.0`"
        }
    };
    diagnostic
        .label(url.text.span(), "advertised")
        .label(
            fault.listener.and_then(|listener| listener.url.text.span()),
            "served",
        )
        .help(help)
}

fn fault<'a>(member: &'a Member, url: &Url, role: Role, cluster: &Cluster) -> Option<Fault<'a>> {
    let own = member.config().listeners_of(role).next();
    let serves = |listener: &Listener| {
        listener.role == role || (role, listener.role) == (Role::Client, Role::ClientHttp)
    };
    let fault = |why: String, listener| Some(Fault { why, listener });
    if url.unix {
        return None;
    }
    if url.address().is_local() {
        return fault("that address leads each caller to itself".to_owned(), None);
    }
    match member.reach_url(url, cluster.store) {
        Reach::Listeners(listeners)
            if listeners
                .iter()
                .any(|listener| serves(listener) && listener.url.tls == url.tls) =>
        {
            None
        }
        Reach::Listeners(listeners) if serves(listeners[0]) => fault(
            format!("that port speaks {}", listeners[0].url.scheme()),
            Some(listeners[0]),
        ),
        Reach::Listeners(listeners) => fault(
            format!("that is the {} port", listeners[0].role.describe()),
            Some(listeners[0]),
        ),
        Reach::OtherAddress(listener) => fault(
            format!("etcd listens only on `{}`", listener.url.host),
            Some(listener),
        ),
        Reach::Nothing => fault(format!("etcd listens on `{}`", own?.url.text.brief()), own),
        Reach::NoServicePort => fault("that Service does not have the port".to_owned(), own),
        Reach::TheNode | Reach::Elsewhere => None,
    }
}
