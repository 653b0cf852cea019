use crate::etcd::quorum;
use crate::k8s::{Kind, pod_count, selects};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};
use crate::yaml::Node;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        let member = &server[0];
        let object = member.object();
        let budgets = cluster.store.all(
            "PodDisruptionBudget",
            object.namespace.as_deref(),
            object.file,
        );
        let covering = budgets.iter().map(|budget| budget.spec()).filter(|spec| {
            member.workload().kind != Kind::Description
                && spec.get("selector").is_set()
                && selects(spec.get("selector"), |key| member.pod.label(key))
        });
        let specs = covering.chain([object.spec().at("podDisruptionBudgetTemplate.spec")]);
        findings.extend(specs.filter_map(|spec| Some(too_loose(member, spec)?.affecting(server))));
    }
}

fn too_loose(member: &Member, budget: &Node) -> Option<Diagnostic> {
    let size = member
        .cluster_size()
        .filter(|size| *size >= 3 && Some(*size as u64) == member.workload().replicas)?;
    let (field, left) = match pod_count(budget.get("minAvailable"), size) {
        Some(available) => ("minAvailable", available),
        None => (
            "maxUnavailable",
            size.saturating_sub(pod_count(budget.get("maxUnavailable"), size)?),
        ),
    };
    (left < quorum(size)).then(|| {
        Diagnostic::warning(member, format!("the disruption budget lets a drain leave {left} of {size} members, and a quorum needs {}", quorum(size)))
            .label(budget.place(field), format!("allows {} evictions at once", size - left))
            .label(member.workload().replicas_place(), format!("{size} members"))
            .help("use `maxUnavailable: 1`")
    })
}
