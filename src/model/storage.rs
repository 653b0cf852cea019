//! Where a directory of etcd's really is.

use super::Member;
use crate::k8s::{Container, Mount, Store, Volume};
use crate::launch::Launch;
use crate::value::{Text, Unknown, absolute};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct Directory {
    /// Absolute. It may hold unknown pieces, though none that could hide a `/`.
    pub(crate) path: Option<Text>,
    pub(crate) mount: Option<Mount>,
    /// Whether it is on a volume that outlives the pod.
    pub(crate) durable: Option<bool>,
}

impl Directory {
    pub(crate) fn of(written: &Text, launch: &Launch, container: &Container) -> Self {
        let path = written.derive(&absolute(written.raw(), launch.directory.raw()));
        if path.is_opaque() || path.raw().contains('$') {
            return Self::described(None);
        }
        // etcd keeps everything in `member`, which may be a mount of its own.
        let mount = container.mount_of(&absolute("member", path.raw())).cloned();
        let vague = container
            .mounts
            .iter()
            .any(|mount| mount.path.contains('$'))
            || launch.script.links_files;
        let durable = mount
            .as_ref()
            .map_or(Some(false), Mount::is_durable)
            .filter(|durable| *durable || !vague);
        Self {
            path: Some(path),
            mount,
            durable,
        }
    }

    pub(super) fn described(durable: Option<bool>) -> Self {
        Self {
            path: None,
            mount: None,
            durable,
        }
    }

    /// The piece of its path that differs each time the pod is replaced.
    pub(crate) fn unstable_piece(&self) -> Option<Unknown> {
        self.path.as_ref()?.unknowns().find(|unknown| {
            matches!(
                unknown,
                Unknown::PodIp | Unknown::PodSuffix | Unknown::PodUid
            )
        })
    }

    /// The volume and the path within it, which stay the same however the volume is mounted.
    pub(crate) fn identity(&self) -> Option<String> {
        self.identity_of("")
    }

    /// The same for a path below it.
    pub(crate) fn identity_of(&self, below: &str) -> Option<String> {
        let path = self.path.as_ref()?;
        let path = path.derive(&absolute(below, path.raw()));
        let Some(mount) = &self.mount else {
            return self.durable.map(|_| format!("`{path}` in the container"));
        };
        let within = path.derive(&mount.within_volume(path.raw()));
        match &mount.volume {
            Volume::HostPath(root) => Some(format!(
                "`{}` on the node",
                path.derive(&absolute(&format!("{root}/{}", within.raw()), "/"))
            )),
            Volume::Claim { name, .. } => Some(format!(
                "`{within}` of the claim `{}`",
                Text::from(name.as_str())
            )),
            Volume::Undefined => None,
            _ => Some(format!("`{within}` of the volume `{}`", mount.name())),
        }
    }
}

impl Member {
    /// The log's directory, if it has one of its own.
    pub(crate) fn wal(&self) -> Option<Directory> {
        let written = self
            .config()
            .given("wal-dir")
            .filter(|setting| !setting.value.is_empty())?;
        Some(Directory::of(&written.value, &self.launch, &self.container))
    }

    /// The `spec` of the claim that holds its data.
    pub(crate) fn claim_spec<'a>(&'a self, store: &'a Store) -> Option<&'a Node> {
        match &self.data.mount.as_ref()?.volume {
            Volume::Claim { template, .. } if template.is_set() => Some(template.get("spec")),
            Volume::Claim { name, .. } => store
                .find("PersistentVolumeClaim", name, self.object())
                .map(|claim| claim.spec()),
            _ => None,
        }
    }

    /// The user that etcd runs as, if that is known not to be root.
    pub(crate) fn unprivileged_user(&self) -> Option<i64> {
        let image_user = self.launch.bitnami().map(|_| 1001);
        self.container
            .security(&self.pod, "runAsUser")
            .as_int()
            .or(image_user)
            .filter(|user| *user != 0)
    }
}
