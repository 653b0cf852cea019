use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    // A joining node lists only those before it, so the longest list counts.
    let size = member
        .cluster_size()
        .filter(|size| *size > 0 && size % 2 == 0)?;
    if cluster
        .workloads()
        .any(|other| other.cluster_size() > Some(size))
        || !cluster
            .workloads()
            .find(|other| other.cluster_size() == Some(size))?
            .object()
            .is(member.object())
    {
        return None;
    }
    Some(
        Diagnostic::warning(
            member,
            format!("{size} members survive no more failures than {}", size - 1),
        )
        .label(
            member
                .workload()
                .replicas_place()
                .or(member.config().get("initial-cluster").span()),
            "an even number",
        )
        .help(format!("run {} or {} members", size - 1, size + 1)),
    )
}
