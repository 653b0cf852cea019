use crate::k8s::{Kind, Volume};
use crate::launch::Generation;
use crate::model::{Cluster, Directory, Member};
use crate::rules::Diagnostic;
use crate::value::Span;

/// A volume with one of these in its name or path is there for something else.
const OTHER_PURPOSES: [&str; 12] = [
    "cert", "ssl", "tls", "pki", "log", "backup", "snapshot", "conf", "script", "time", "hosts",
    "restore",
];

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    if member.workload().kind == Kind::Description {
        return (member.data.durable == Some(false)).then(|| {
            Diagnostic::warning(member, "the members keep their data only in their pods, so losing a majority of them at once loses it all")
                .help("give the resource a volume claim template")
        });
    }
    let wal = member.wal();
    let fleeting = |directory: &Directory| {
        directory.durable == Some(false)
            || (directory.unstable_piece().is_some() && !member.workload().host_network())
    };
    let (flag, directory) = [("data-dir", Some(&member.data)), ("wal-dir", wal.as_ref())]
        .into_iter()
        .find_map(|(flag, directory)| {
            Some((flag, directory.filter(|directory| fleeting(directory))?))
        })?;
    let path = directory.path.as_ref()?.brief();
    let fault = match (directory.unstable_piece(), &directory.mount) {
        (Some(piece), _) if directory.durable == Some(true) => format!(
            "`{path}` changes with the {}",
            piece.describe().replace("random", "pod's name")
        ),
        (_, Some(mount)) => format!(
            "`{path}` is on the volume `{}`, which is deleted with the pod",
            mount.name()
        ),
        (_, None) => format!("`{path}` is on no volume"),
    };
    let missed = missed_volume(member, directory);
    let (diagnostic, help) = if let Some((name, _)) = &missed {
        let help = if directory.durable == Some(true) {
            "use a path that stays the same".to_owned()
        } else if member.launch.bitnami().is_some() {
            format!("mount `{name}` at `/bitnami/etcd`: the image always keeps its data there")
        } else {
            format!("put `{flag}` below the mount of `{name}`")
        };
        (
            Diagnostic::error(
                member,
                format!("{fault}, so a new pod starts empty although it has the volume `{name}`"),
            ),
            help,
        )
    } else {
        let help = member.advice(
            "persistence.enabled",
            "true",
            format!("add a volume claim, and put `{flag}` below its mount"),
        );
        match member.has_peers() {
            true if !can_rejoin(member) => (
                Diagnostic::error(
                    member,
                    format!("{fault}, so a replaced member comes back empty and cannot rejoin"),
                ),
                help,
            ),
            _ if member.is_embedded() => return None,
            _ => (
                Diagnostic::warning(
                    member,
                    format!("{fault}, so a new pod starts without its data"),
                ),
                help,
            ),
        }
    };
    let place = member
        .config()
        .get(flag)
        .span()
        .or(directory.mount.as_ref().and_then(|mount| mount.place()));
    let scratch = directory
        .mount
        .as_ref()
        .and_then(|mount| mount.definition.place("emptyDir"));
    Some(
        diagnostic
            .label(place, "not kept")
            .label(scratch, "starts empty")
            .label(missed.and_then(|(_, place)| place), "meant for the data")
            .help(help),
    )
}

fn can_rejoin(member: &Member) -> bool {
    match member.launch.bitnami() {
        // Told `new`, the script bootstraps again; told `existing`, it adds the member back.
        Some(bitnami) => {
            bitnami.generation == Generation::Asking
                || member.state() != Some(crate::etcd::State::New)
        }
        None => {
            member.launch.script.adds_members
                || member.may_be_seeded()
                || member.config().list.is_none()
                || member.object().owners().next().is_some()
        }
    }
}

/// A durable volume that is meant for the data and does not get it.
fn missed_volume(member: &Member, directory: &Directory) -> Option<(String, Option<Span>)> {
    let for_data = |text: &str| !OTHER_PURPOSES.iter().any(|purpose| text.contains(purpose));
    let used = [Some(&member.data), member.wal().as_ref()]
        .map(|used| used.and_then(|used| Some(used.mount.as_ref()?.name().to_owned())));
    let mounted = member.container.mounts.iter().find(|mount| {
        let plausible = match mount.volume {
            Volume::HostPath(_) => {
                [mount.name(), &mount.path]
                    .iter()
                    .any(|text| text.contains("data") || text.contains("etcd"))
                    && !mount.path.starts_with("/etc/")
            }
            _ => mount.is_durable() == Some(true),
        };
        let taken =
            directory.durable != Some(true) && used.contains(&Some(mount.name().to_owned()));
        plausible
            && !taken
            && !mount.is_read_only()
            && for_data(mount.name())
            && for_data(&mount.path)
    });
    let unmounted = || {
        let workload = member.workload();
        let mounts = || {
            workload
                .containers()
                .chain(workload.init_containers())
                .flat_map(|container| container.get("volumeMounts").items())
        };
        let names = member
            .object()
            .spec()
            .get("volumeClaimTemplates")
            .items()
            .iter()
            .map(|template| template.at("metadata.name"));
        names
            .filter(|name| mounts().all(|mount| mount.get("name").as_str() != name.as_str()))
            .find_map(|name| Some((name.as_str()?.to_owned(), name.span())))
    };
    mounted
        .map(|mount| (mount.name().to_owned(), mount.place()))
        .or_else(unmounted)
}
