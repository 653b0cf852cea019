use crate::etcd::quorum;
use crate::k8s::Kind;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    findings.extend(
        cluster
            .servers
            .iter()
            .filter_map(|server| deadlock(server, cluster)),
    );
}

fn deadlock(server: &[Member], cluster: &Cluster) -> Option<Diagnostic> {
    let [first, _, ..] = server else { return None };
    let spec = first.object().spec();
    if first.workload().kind != Kind::StatefulSet
        || spec
            .get("podManagementPolicy")
            .non_empty()
            .is_some_and(|policy| policy != "OrderedReady")
    {
        return None;
    }
    // Members that live elsewhere may give the first pod its majority.
    let list = first.config().list.as_ref()?;
    let unborn = server[1..]
        .iter()
        .filter(|later| {
            later.name().raw() != first.name().raw() && list.has(later.name()) == Some(true)
        })
        .count();
    if list.size() - unborn.min(list.size()) >= quorum(list.size()) {
        return None;
    }
    let (gate, place) = first.gate_on_peers(cluster.store)?;
    let message = format!(
        "`{}` cannot pass its {gate} without its peers, and they are created only after it does",
        first.label()
    );
    let fix = first.advice(
        "podManagementPolicy",
        "Parallel",
        "set `podManagementPolicy: Parallel`",
    );
    Some(
        Diagnostic::cold_start(first, message)
            .affecting(server)
            .label(spec.place("podManagementPolicy").or(first.workload().replicas_place()), "`OrderedReady` creates one pod at a time")
            .label(place, "needs the peers")
            .help(format!("{fix}; the field is immutable, so a live StatefulSet must be re-created (`kubectl delete --cascade=orphan`)")),
    )
}
