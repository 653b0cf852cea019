use crate::etcd::State;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    findings.extend(nobody_bootstraps(cluster));
}

fn nobody_bootstraps(cluster: &Cluster) -> Option<Diagnostic> {
    let members = || cluster.members();
    let joins = |member: &&Member| member.state() == Some(State::Existing);
    let joiner = members().find(joins)?;
    let mut founders = members().filter(|member| !joins(member));
    // One founder with the whole list waits for a quorum that the joiners never give it.
    let stranded = match (founders.next(), founders.next()) {
        (None, _) => true,
        (Some(founder), None) => {
            founder.state() == Some(State::New)
                && founder
                    .config()
                    .list
                    .as_ref()
                    .is_some_and(|list| list.size() > 1)
        }
        _ => false,
    };
    let lists_stranger = |member: &Member| {
        let Some(list) = &member.config().list else {
            return true;
        };
        !member.lists_only_siblings(cluster.store)
            && list
                .entries
                .iter()
                .any(|entry| cluster.named(entry.name.raw()).is_none())
    };
    // A member that ran before is a cluster to join, whatever its storage.
    let has_cluster = |member: &Member| {
        member.has_data == Some(true)
            || (!member.facts().fresh_install
                && member
                    .past
                    .as_ref()
                    .is_some_and(|past| past.running_members().next().is_some()))
    };
    if !stranded
        || members()
            .any(|member| lists_stranger(member) || has_cluster(member) || member.may_be_seeded())
    {
        return None;
    }
    let fresh = members().all(|member| member.has_data == Some(false));
    if !fresh && joiner.is_static() && joiner.has_peers() {
        return None;
    }
    let who = if members().all(|member| joins(&member)) {
        "every member"
    } else {
        "every member but one"
    };
    let state = joiner.config().get("initial-cluster-state");
    let mut help = joiner.advice(
        "initialClusterState",
        "new",
        "set the state to `new` for the first start",
    );
    let diagnostic = if fresh {
        if joiner.object().template.is_some() {
            help.push_str("; charts render `existing` on an upgrade, so uninstall a failed release before you retry");
        }
        Diagnostic::error(
            joiner,
            format!("{who} has the state `existing` and no data, so none can start the cluster"),
        )
    } else {
        help = format!(
            "on a first install, {help}; otherwise pass `--previous` to show that the cluster exists"
        );
        Diagnostic::warning(
            joiner,
            format!(
                "{who} has the state `existing`, so on empty volumes none can start the cluster"
            ),
        )
    };
    Some(
        diagnostic
            .affecting(members().filter(joins))
            .label(state.span(), "waits for a cluster to join")
            .help(help),
    )
}
