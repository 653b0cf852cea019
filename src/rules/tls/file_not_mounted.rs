use crate::k8s::{Entry, Volume, absolute};
use crate::launch::Runner;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, listing};

/// Directories in which an image, or the kubelet, does put files.
const PROVIDED: [&str; 4] = [
    "/etc/ssl/certs/",
    "/usr/",
    "/var/run/secrets/",
    "/run/secrets/",
];

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let (launch, container) = (&member.launch, &member.container);
    let may_create = launch.script.runs_others || member.workload().asks_for_injection();
    let for_etcd = member
        .config()
        .files()
        .into_iter()
        .map(|(setting, path)| (setting.to_string(), path, false));
    let calls = member
        .probes
        .iter()
        .flat_map(|probe| probe.calls.iter().map(|(call, _)| (probe.spec.kind, call)));
    let for_probes = calls.flat_map(|(kind, call)| {
        call.files()
            .map(move |path| (format!("the {kind}"), path, true))
    });
    for_etcd
        .chain(for_probes)
        .find_map(|(setting, written, is_probe)| {
            let path = absolute(written.known()?, launch.directory.raw());
            if path.contains('$') || !path.is_ascii() || launch.written.contains(&path) {
                return None;
            }
            let (why, mount, help) = match container.entry(&path, &member.pod, cluster.store) {
                Entry::NoSuchKey { mount, keys } => (
                    format!("the volume `{}` has no such file", mount.name()),
                    Some(mount),
                    format!(
                        "name one of its files, or add the key; it has {}",
                        listing(keys)
                    ),
                ),
                Entry::Directory => (
                    "that is a directory".to_owned(),
                    container.mount_of(&path),
                    "name the file in it".to_owned(),
                ),
                Entry::InImage
                    if member.image.family.is_some()
                        && !may_create
                        && !PROVIDED.iter().any(|root| path.starts_with(root)) =>
                {
                    let mount = container
                        .mounts
                        .iter()
                        .find(|mount| matches!(mount.volume, Volume::Keys));
                    (
                        "no volume is mounted there".to_owned(),
                        mount,
                        "mount the Secret or ConfigMap at that directory, or correct the path"
                            .to_owned(),
                    )
                }
                Entry::OnVolume(
                    mount @ crate::k8s::Mount {
                        volume: Volume::Scratch,
                        ..
                    },
                ) if !may_create
                    && Runner::new(&member.pod, container, cluster.store).is_absent(&path) =>
                {
                    (
                        format!("the volume `{}` starts empty", mount.name()),
                        Some(mount),
                        "mount the Secret or ConfigMap that holds the file".to_owned(),
                    )
                }
                _ => return None,
            };
            Some(
                Diagnostic::error(
                    member,
                    format!("{setting} names `{}`, but {why}", written.brief()),
                )
                .sparing_etcd(is_probe)
                .label(written.span(), "cannot be opened")
                .label(mount.and_then(|mount| mount.place()), "mounted here")
                .help(help),
            )
        })
}
