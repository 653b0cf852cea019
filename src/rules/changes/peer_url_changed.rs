use crate::etcd::{Address, Role, Url};
use crate::k8s::Resolution;
use crate::model::{Cluster, Member, Reach};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let old = member
        .previous()
        .filter(|old| old.has_peers() || cluster.members().nth(1).is_some())?;
    let (stored, current) = (
        old.config().stored_peer_urls(),
        member.config().stored_peer_urls(),
    );
    let changed = |url: &&Url| current.iter().all(|now| now.key() != url.key());
    if current.is_empty()
        || !stored
            .iter()
            .all(|url| changed(url) && is_gone(member, old, url, cluster))
    {
        return None;
    }
    let (was, now) = (stored.first()?, current.first()?);
    let message = format!(
        "the cluster has stored `{}` for `{}`, which it no longer serves",
        was.text.brief(),
        member.label()
    );
    let diagnostic = if old.workload().is_rolling_out() {
        Diagnostic::warning(
            member,
            format!("{message}, unless this rolls back the unfinished rollout"),
        )
    } else if member.launch.script.updates_members {
        Diagnostic::warning(
            member,
            format!("{message}; its script updates that only while a quorum answers"),
        )
    } else {
        Diagnostic::error(member, message)
    };
    Some(
        diagnostic
            .label(now.text.span(), "read only on an empty data directory")
            .label(was.text.span(), "what its peers still dial")
            .help("run `etcdctl member update` for each member as it restarts, and ignore this rule with the `etcdlint/ignore` annotation to say so"),
    )
}

fn is_gone(member: &Member, old: &Member, url: &Url, cluster: &Cluster) -> bool {
    let store = cluster.store;
    let config = member.config();
    let was_record = matches!(old.pod.resolve(&url.host, store), Resolution::Pod { .. });
    let renamed =
        was_record && old.workload().subdomain().as_str() != member.workload().subdomain().as_str();
    let mut listeners = config.listeners_of(Role::Peer);
    let moved = matches!(url.address(), Address::Ip(_))
        && old
            .config()
            .listeners_of(Role::Peer)
            .any(|listener| listener.url.address() == url.address())
        && config.knows_listeners(Role::Peer)
        && listeners.all(|listener| {
            matches!(listener.url.address(), Address::Ip(_))
                && listener.url.address() != url.address()
        });
    renamed
        || moved
        || match member.reach_url(url, store) {
            Reach::Listeners(listeners) => listeners
                .iter()
                .all(|listener| listener.role != Role::Peer || listener.url.tls != url.tls),
            Reach::OtherAddress(_) | Reach::Nothing | Reach::NoServicePort => true,
            Reach::TheNode | Reach::Elsewhere => false,
        }
}
