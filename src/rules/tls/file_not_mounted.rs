use std::fmt::Display;

use crate::k8s::{Entry, Volume};
use crate::launch::Runner;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, listing};
use crate::value::{Text, absolute};

/// Directories in which an image, or the kubelet, does put files.
const PROVIDED: [&str; 4] = [
    "/etc/ssl/certs/",
    "/usr/",
    "/var/run/secrets/",
    "/run/secrets/",
];

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let mut for_etcd = member.config().files().into_iter();
    let for_etcd = for_etcd.find_map(|(setting, path)| missing(member, setting, &path, cluster));
    for_etcd.or_else(|| {
        member.probes.iter().find_map(|probe| {
            let mut paths = probe.calls.iter().flat_map(|(call, _)| call.files());
            let fault = paths.find_map(|path| {
                missing(
                    member,
                    format_args!("the {}", probe.spec.kind),
                    &path,
                    cluster,
                )
            })?;
            Some(fault.sparing_etcd(true))
        })
    })
}

fn missing(
    member: &Member,
    named_by: impl Display,
    written: &Text,
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let (launch, container) = (&member.launch, &member.container);
    let may_create = || launch.script.runs_others || member.workload().asks_for_injection();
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
                && !may_create()
                && !PROVIDED.iter().any(|root| path.starts_with(root)) =>
        {
            let mount = container
                .mounts
                .iter()
                .find(|mount| matches!(mount.volume, Volume::Keys));
            (
                "no volume is mounted there".to_owned(),
                mount,
                "mount the Secret or ConfigMap at that directory, or correct the path".to_owned(),
            )
        }
        Entry::OnVolume(mount)
            if matches!(mount.volume, Volume::Scratch)
                && !may_create()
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
    let message = format!("{named_by} names `{}`, but {why}", written.brief());
    Some(
        Diagnostic::error(member, message)
            .label(written.span(), "cannot be opened")
            .label(mount.and_then(|mount| mount.place()), "mounted here")
            .help(help),
    )
}
