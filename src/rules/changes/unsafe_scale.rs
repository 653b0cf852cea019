use crate::etcd::{State, quorum};
use crate::k8s::Kind;
use crate::launch::Generation;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};
use crate::value::count;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in cluster
        .servers
        .iter()
        .filter(|server| server[0].workload().kind == Kind::StatefulSet)
    {
        findings.extend(down(server).or_else(|| up(server)));
    }
}

fn down(server: &[Member]) -> Option<Diagnostic> {
    let (member, old) = server
        .iter()
        .find_map(|member| Some((member, member.previous()?)))?;
    let past = member.past.as_ref()?;
    let is_leaving = |old: &&Member| {
        old.pod
            .ordinal
            .is_some_and(|ordinal| member.workload().creates(ordinal) == Some(false))
    };
    let leaving = past
        .running_members()
        .filter(is_leaving)
        .filter(|old| old.removal_hook.is_none())
        .count();
    let size = old.cluster_size().filter(|size| *size > 1 && leaving > 0)?;
    // From chart 11, an upgrade hook removes the members that the new list lacks.
    let by_hook = member
        .launch
        .bitnami()
        .is_some_and(|bitnami| bitnami.generation == Generation::Asking)
        && member.cluster_size() < Some(size);
    if by_hook || member.config().get("force-new-cluster").is_on() {
        return None;
    }
    let removed = past.running_members().filter(is_leaving).count() - leaving;
    let (size, left) = (
        size.saturating_sub(removed),
        size.saturating_sub(removed + leaving),
    );
    // A hook or sidecar that removes members on conditions of its own may well do it here.
    let may_remove = old.launch.script.removes_members;
    if may_remove && left >= quorum(size) {
        return None;
    }
    // Pods that never got ready never joined, so taking them away again is a rollback.
    let never_joined = old
        .workload()
        .ready_replicas()
        .is_some_and(|ready| ready > 0 && Some(ready) <= member.workload().replicas);
    let fault = format!(
        "scaling down stops {} that nothing {} from the cluster",
        count(leaving, "member"),
        if may_remove {
            "is sure to remove"
        } else {
            "removes"
        }
    );
    let diagnostic = match left < quorum(size) && !never_joined && !may_remove {
        true => Diagnostic::error(
            member,
            format!("{fault}, which leaves {left} of {size}: no quorum"),
        ),
        false => Diagnostic::warning(
            member,
            format!("{fault}, so it keeps counting {size} members"),
        ),
    };
    Some(
        diagnostic
            .affecting(server)
            .label(member.workload().replicas_place(), "after the change")
            .label(old.workload().replicas_place(), "now")
            .help("run `etcdctl member remove` for each first, then ignore this rule with the `etcdlint/ignore` annotation to say so"),
    )
}

fn up(server: &[Member]) -> Option<Diagnostic> {
    let old = server.iter().find_map(Member::previous)?;
    let past = server[0].past.as_ref()?;
    let is_stranger = |member: &&Member| {
        past.lacked(member)
            && old
                .config()
                .list
                .as_ref()
                .is_some_and(|list| list.has(member.name()) == Some(false))
    };
    let added: Vec<_> = server.iter().filter(is_stranger).collect();
    let (member, before, after) = (added.first()?, past.members.len(), server.len());
    let (message, help) = if member.launch.bitnami().is_some() {
        (before < after.div_ceil(2)).then_some(())?;
        (
            format!(
                "Bitnami's script adds a member only while half of all pods are healthy, and {before} of {after} are not enough"
            ),
            format!("scale in steps: to {} first", before * 2),
        )
    } else {
        (member.state() == Some(State::Existing)
            && !member.launch.script.adds_members
            && !member.may_be_seeded())
        .then_some(())?;
        (
            format!("scaling up starts {} that nothing adds to the cluster", count(added.len(), "pod")),
            "add one member at a time, with `etcdctl member add` first; the `etcdlint/ignore` annotation says that it was done".to_owned(),
        )
    };
    Some(
        Diagnostic::warning(member, message)
            .affecting(added.iter().copied())
            .label(member.workload().replicas_place(), "after the change")
            .label(old.workload().replicas_place(), "now")
            .help(help),
    )
}
