use crate::etcd::State;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    member
        .config()
        .list
        .as_ref()
        .filter(|list| list.size() == 1 && member.state() == Some(State::New))?;
    let lists_it = |other: &&Member| {
        other.has_peers()
            && other
                .config()
                .list
                .as_ref()
                .is_some_and(|list| list.has(member.name()) == Some(true))
    };
    let peer = cluster
        .members()
        .filter(|other| !other.object().is(member.object()))
        .find(lists_it)?;
    Some(
        Diagnostic::warning(
            member,
            format!(
                "`{}` lists only itself, so if it loses its data it founds a second cluster",
                member.label()
            ),
        )
        .label(
            member.config().get("initial-cluster").span(),
            "a cluster of one",
        )
        .label(
            peer.config().get("initial-cluster").place,
            format!("`{}` counts it as a peer", peer.label()),
        )
        .help(
            "once the cluster has formed, list every member here and set the state to `existing`",
        ),
    )
}
