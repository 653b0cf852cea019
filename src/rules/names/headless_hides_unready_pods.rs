use crate::model::{Cluster, Member};
use crate::rules::{Change, Diagnostic};

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let service = member.service.as_ref().filter(|service| {
        service.is_headless() && !service.spec().get("publishNotReadyAddresses").is_true()
    })?;
    // A replica that is added to a running cluster is no cold start.
    let joins = member.past.as_ref().is_some_and(|past| past.lacked(member));
    if joins
        || !member.lists_only_siblings(cluster.store)
        || cluster.members().any(|other| !other.has_peers())
    {
        return None;
    }
    let (gate, place) = member.gate_on_peers(cluster.store)?;
    let message = format!(
        "the Service `{}` publishes a pod only once it is ready, and the {gate} passes only once it has found its peers",
        service.name()
    );
    let annotation = service
        .node
        .at("metadata.annotations")
        .place("service.alpha.kubernetes.io/tolerate-unready-endpoints");
    Some(
        Diagnostic::cold_start(member, message)
            .label(
                service
                    .spec()
                    .place("publishNotReadyAddresses")
                    .or(service.spec().place("clusterIP")),
                "hides pods that are not ready",
            )
            .label(place, "needs the peers")
            .label(annotation, "Kubernetes no longer reads this")
            .help("set `publishNotReadyAddresses: true` in the Service's `spec`")
            .repair(
                "publish pods that are not ready",
                true,
                vec![Change::Set {
                    mapping: service.spec().clone(),
                    key: "publishNotReadyAddresses",
                    value: "true",
                }],
            ),
    )
}
