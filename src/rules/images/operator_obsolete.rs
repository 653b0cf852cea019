use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

/// From this version the annotation by which the operator publishes unready pods does nothing.
const BROKEN_FROM: (u32, u32) = (1, 21);

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let object =
        Some(member.object()).filter(|object| object.group() == "etcd.database.coreos.com")?;
    let diagnostic = match member.facts().kubernetes_version {
        Some(version) if version.series() < BROKEN_FROM => return None,
        Some(version) => Diagnostic::error(
            member,
            format!(
                "on Kubernetes {version}, the CoreOS etcd operator's pods wait for ever for their own DNS name"
            ),
        ),
        None => Diagnostic::warning(
            member,
            "on Kubernetes 1.21 and later, the CoreOS etcd operator's pods wait for ever for their own DNS name",
        ),
    };
    Some(
        diagnostic
            .label(object.node.place("apiVersion"), "an archived operator")
            .help("move to a maintained operator or a StatefulSet"),
    )
}
