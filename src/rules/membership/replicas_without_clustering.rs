use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    findings.extend(
        cluster
            .servers
            .iter()
            .filter_map(|server| unclustered(server)),
    );
}

fn unclustered(server: &[Member]) -> Option<Diagnostic> {
    let first = server.first()?;
    let replicas = first.workload().replicas.filter(|replicas| *replicas > 1)?;
    let alone = |member: &Member| {
        member
            .config()
            .list
            .as_ref()
            .is_some_and(|list| list.size() == 1 && list.has(member.name()) != Some(false))
    };
    // Bitnami's script adds a member only when the list names several.
    let joins_later = first.launch.script.adds_members && first.launch.bitnami().is_none();
    // Members that have formed a cluster no longer read the list.
    let formed = first.previous().is_some_and(Member::has_peers);
    if formed {
        return dropped_list(server).filter(|_| server.iter().all(alone));
    }
    if !server.iter().all(alone) || first.is_embedded() || joins_later || first.may_be_seeded() {
        return None;
    }
    let list = first.config().get("initial-cluster");
    Some(
        Diagnostic::error(first, format!("the {replicas} replicas each form a cluster of their own, so clients see different data"))
            .affecting(server)
            .label(first.workload().replicas_place(), format!("{replicas} separate stores"))
            .label(list.place, "lists only the pod itself")
            .help("set `replicas` to 1, or use a StatefulSet whose `initial-cluster` lists every pod"),
    )
}

fn dropped_list(server: &[Member]) -> Option<Diagnostic> {
    let first = server.first()?;
    Some(
        Diagnostic::bootstrap(first, "no member lists the others any more")
            .affecting(server)
            .label(first.workload().replicas_place(), "one cluster today")
            .help("keep `initial-cluster` with every pod in it"),
    )
}
