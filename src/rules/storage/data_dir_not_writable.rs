use crate::k8s::{Mount, Volume};
use crate::launch::Family;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let path = member
        .data
        .path
        .as_ref()
        .filter(|_| member.data.durable.is_some())?;
    let (container, pod) = (&member.container, &member.pod);
    let fault = |why: String| {
        let message = format!(
            "etcd cannot write its data directory `{}`: {why}",
            path.brief()
        );
        Diagnostic::error(member, message)
            .label(member.config().get("data-dir").span(), "not writable")
    };
    let on_volume = "mount a volume, and put `data-dir` below it";
    match &member.data.mount {
        Some(mount) if mount.is_read_only() => Some(
            fault(format!("the volume `{}` is read-only", mount.name()))
                .label(mount.node.place("readOnly").or(mount.place()), "read-only")
                .help("mount a writable volume there"),
        ),
        Some(mount) if shares_directory(member, mount, cluster) => Some(
            fault("every replica uses the same one, and only the first gets its lock".to_owned())
                .label(
                    mount.definition.place("persistentVolumeClaim"),
                    "one claim for all pods",
                )
                .help("use `volumeClaimTemplates`, so that each pod has a claim of its own"),
        ),
        Some(mount) => wrong_owner(member, mount, cluster),
        None if path.raw().starts_with("/dev/shm/") => None,
        None if container
            .node
            .at("securityContext.readOnlyRootFilesystem")
            .is_true() =>
        {
            Some(
                fault("it is on no volume, and the root filesystem is read-only".to_owned())
                    .label(
                        container
                            .node
                            .get("securityContext")
                            .place("readOnlyRootFilesystem"),
                        "read-only",
                    )
                    .help(on_volume),
            )
        }
        None => {
            let user = member
                .unprivileged_user()
                .filter(|_| member.image.family == Some(Family::Upstream))?;
            let open = ["/tmp/", "/var/tmp/", "/home/nonroot/"]
                .iter()
                .any(|root| format!("{}/", path.raw()).starts_with(root));
            (!open).then(|| {
                fault(format!(
                    "it is on no volume, and user {user} may not create it in the image"
                ))
                .label(container.security(pod, "runAsUser").span(), "not root")
                .help(on_volume)
            })
        }
    }
}

fn shares_directory(member: &Member, mount: &Mount, cluster: &Cluster) -> bool {
    let is_known = member
        .data
        .path
        .as_ref()
        .is_some_and(|path| mount.within_volume(path.raw()).is_ascii());
    let same = |other: &Member| {
        other.object().is(member.object())
            && other.pod.ordinal < member.pod.ordinal
            && other.data.identity() == member.data.identity()
    };
    matches!(&mount.volume, Volume::Claim { template, .. } if !template.is_set())
        && is_known
        && cluster.members().any(same)
}

/// Volumes that ignore `fsGroup` belong to root until something changes that.
fn wrong_owner(member: &Member, mount: &Mount, cluster: &Cluster) -> Option<Diagnostic> {
    let user = member
        .unprivileged_user()
        .filter(|_| member.has_data != Some(true))?;
    let script = &member.launch.script;
    if script.fixes_permissions || script.prepared_volumes.contains(mount.name()) {
        return None;
    }
    let (what, place) = match mount.volume {
        Volume::HostPath(_) => ("a hostPath", mount.definition.place("hostPath")),
        _ => {
            let class = member
                .surroundings
                .storage_class(member.claim_spec(cluster.store)?)?;
            class
                .node
                .get("provisioner")
                .is("k8s.io/minikube-hostpath")
                .then(|| ("minikube's provisioner", class.node.place("provisioner")))?
        }
    };
    Some(
        Diagnostic::warning(member, format!("etcd runs as user {user}, but {what} ignores `fsGroup` and nothing gives that user the volume"))
            .label(mount.place(), "may be writable only by root")
            .label(place, "ignores `fsGroup`")
            .help(member.advice("volumePermissions.enabled", "true", format!("add an init container that runs `chown -R {user}` on it, or set its owner on the node"))),
    )
}
