use crate::model::Cluster;
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        findings.extend(member.launch.startup.dropped.iter().map(|dropped| {
            Diagnostic::warning(member, &dropped.message)
                .about(&dropped.cause)
                .label(dropped.place, "has no effect")
                .help(&dropped.help)
        }));
    }
}
