use std::collections::BTreeSet;

use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, listing};

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let surroundings =
        Some(&member.surroundings).filter(|known| !known.storage_classes.is_empty())?;
    // An empty class asks for a volume that was made beforehand.
    let claim = member.claim_spec(cluster.store).filter(|claim| {
        !claim.get("storageClassName").is("")
            && !claim.get("volumeName").is_set()
            && member.has_data != Some(true)
    })?;
    let place = claim
        .place("storageClassName")
        .or(member.data.mount.as_ref()?.place());
    let Some(class) = surroundings.storage_class(claim) else {
        let message = match claim.get("storageClassName").as_str() {
            Some(name) if name.contains('$') => return None,
            Some(name) => format!("the cluster has no StorageClass `{name}`, so the claim stays Pending"),
            None => "the claim names no StorageClass and the cluster has no default, so it stays Pending".to_owned(),
        };
        let help = format!(
            "name one of {}, or create the volumes beforehand",
            listing(
                surroundings
                    .storage_classes
                    .iter()
                    .map(|class| class.name())
            )
        );
        return surroundings.knows_storage_classes().then(|| {
            Diagnostic::warning(member, message)
                .label(place, "nothing provisions this")
                .help(help)
        });
    };
    let zones: BTreeSet<_> = surroundings
        .nodes
        .iter()
        .filter_map(|node| node.label("topology.kubernetes.io/zone"))
        .collect();
    (zones.len() > 1 && !class.node.get("volumeBindingMode").is("WaitForFirstConsumer")).then(|| {
        let message = format!("the StorageClass `{}` picks a volume's zone before the pod is scheduled, and the nodes span {} zones", class.name(), zones.len());
        Diagnostic::warning(member, message)
            .label(class.node.place("volumeBindingMode").or(Some(class.span())), "binds at once")
            .label(place, "the members' data")
            .help("use a class with `volumeBindingMode: WaitForFirstConsumer`")
    })
}
