use crate::etcd::{MemberList, State};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;
use crate::value::count;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let list = member
        .config()
        .list
        .as_ref()
        .filter(|list| list.size() > 1 && list.has(member.name()) == Some(true))?;
    let joins_by_script = member.launch.script.adds_members && member.launch.bitnami().is_none();
    if member.state() != Some(State::New)
        || member.has_data == Some(true)
        || joins_by_script
        || member.may_be_seeded()
    {
        return None;
    }
    // A cluster that was founded without this member, by members that it lists.
    let excludes = |other: &&Member| {
        let lacks = |theirs: &MemberList| {
            theirs.has(member.name()) == Some(false) && theirs.size() < list.size()
        };
        other.config().list.as_ref().is_some_and(lacks)
            && (list.has(other.name()) == Some(true)
                || other.object().name() == member.object().name() && !member.is_static())
    };
    let fresh = member.facts().fresh_install;
    let own_past = member
        .past
        .iter()
        .filter(|past| past.lacked(member) && !fresh)
        .flat_map(|past| past.running_members());
    let other_nodes = list
        .members()
        .filter(|_| member.past.is_none() && !fresh)
        .filter_map(|entry| cluster.history.static_pod(entry.name.raw()));
    let beside = cluster
        .members()
        .filter(|other| !other.object().is(member.object()));
    let founder = own_past
        .chain(other_nodes.flat_map(|past| past.running_members()))
        .chain(beside)
        .find(excludes)?;
    let (state, theirs) = (
        member.config().get("initial-cluster-state"),
        founder.config().get("initial-cluster"),
    );
    let message = format!(
        "`{}` joins a cluster of {} with the state `new`, so it founds a second cluster instead",
        member.label(),
        count(founder.cluster_size()?, "member")
    );
    let help = member.advice(
        "initialClusterState",
        "existing",
        "run `etcdctl member add` for each new member, and start it with the state `existing`",
    );
    Some(
        Diagnostic::error(member, message)
            .label(state.span(), "bootstraps a new cluster")
            .label(
                member.config().get("initial-cluster").place,
                format!("lists {} members", list.size()),
            )
            .label(theirs.place, "the cluster was founded with this list")
            .help(help),
    )
}
