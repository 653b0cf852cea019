//! Volumes, and what a path inside a container leads to.

use super::{Container, Pod, Store};
use crate::value::{Span, Text, absolute};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) enum Volume {
    /// A ConfigMap, Secret, downward API or projected volume.
    Keys,
    /// An `emptyDir` or ephemeral claim, which goes with the pod.
    Scratch,
    HostPath(String),
    /// `template` is null for a claim that the pod names itself.
    Claim {
        name: String,
        template: Node,
    },
    /// NFS, CSI and the like.
    Other,
    /// Named by a mount and defined nowhere.
    Undefined,
}

#[derive(Clone, Debug)]
pub(crate) struct Mount {
    pub(crate) node: Node,
    /// The entry of `volumes`.
    pub(crate) definition: Node,
    pub(crate) volume: Volume,
    pub(crate) path: String,
    pub(super) sub_path: Text,
}

/// What is at a path.
#[derive(Debug)]
pub(crate) enum Entry<'a> {
    File(Text),
    Directory,
    /// The volume's keys are known, and this is none of them.
    NoSuchKey {
        mount: &'a Mount,
        keys: Vec<String>,
    },
    /// On a volume whose content no manifest gives.
    OnVolume(&'a Mount),
    InImage,
    Unknown,
}

/// What follows `directory` in `path`, by whole components.
pub(super) fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    path.strip_prefix(directory.trim_end_matches('/'))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Mount {
    pub(super) fn resolve(node: &Node, pod: &Pod, expand: impl FnOnce(Text) -> Text) -> Self {
        let name = node.get("name").as_str().unwrap_or_default();
        let definition = pod.workload.spec.get("volumes").named(name);
        let mut templates = pod
            .workload
            .object
            .spec()
            .get("volumeClaimTemplates")
            .items()
            .iter();
        let has = |field| definition.place(field).is_some();
        let volume = if let Some(template) =
            templates.find(|template| template.at("metadata.name").is(name))
        {
            Volume::Claim {
                name: [name, "-", pod.name.raw()].concat(),
                template: template.clone(),
            }
        } else if let Some(claim) = definition.at("persistentVolumeClaim.claimName").as_str() {
            Volume::Claim {
                name: claim.to_owned(),
                template: Node::absent().clone(),
            }
        } else if let Some(path) = definition.at("hostPath.path").as_str() {
            Volume::HostPath(path.to_owned())
        } else if ["configMap", "secret", "projected", "downwardAPI"]
            .into_iter()
            .any(has)
        {
            Volume::Keys
        } else if has("emptyDir") || has("ephemeral") || definition.pairs().len() == 1 {
            Volume::Scratch
        } else if definition.is_set() {
            Volume::Other
        } else {
            Volume::Undefined
        };
        let sub_path = if node.get("subPathExpr").is_set() {
            expand(node.get("subPathExpr").text())
        } else {
            node.get("subPath").text()
        };
        let path = absolute(node.get("mountPath").as_str().unwrap_or_default(), "/");
        Self {
            node: node.clone(),
            definition: definition.clone(),
            volume,
            path,
            sub_path,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.node.get("name").as_str().unwrap_or_default()
    }

    pub(crate) fn place(&self) -> Option<Span> {
        self.node.place("mountPath")
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.node.get("readOnly").is_true()
            || self
                .definition
                .at("persistentVolumeClaim.readOnly")
                .is_true()
            || matches!(self.volume, Volume::Keys)
    }

    /// Whether what is written here outlives the pod.
    pub(crate) fn is_durable(&self) -> Option<bool> {
        match self.volume {
            Volume::Keys | Volume::Scratch => Some(false),
            Volume::Undefined => None,
            _ => Some(true),
        }
    }

    /// Where a path of the container is, from the root of the volume.
    pub(crate) fn within_volume(&self, path: &str) -> String {
        let inside = below(path, &self.path).unwrap_or_default();
        absolute(inside.trim_start_matches('/'), self.sub_path.raw())
    }
}

impl Container {
    /// The innermost mount that holds an absolute path.
    pub(crate) fn mount_of(&self, path: &str) -> Option<&Mount> {
        self.mounts
            .iter()
            .filter(|mount| below(path, &mount.path).is_some())
            .max_by_key(|mount| mount.path.len())
    }

    /// What is at an absolute path when the pod starts.
    pub(crate) fn entry(&self, path: &str, pod: &Pod, store: &Store) -> Entry<'_> {
        if !pod.workload.effort.spend(self.mounts.len(), 64) {
            return Entry::Unknown;
        }
        let holds_mount = self
            .mounts
            .iter()
            .any(|mount| below(&mount.path, path).is_some_and(|rest| !rest.is_empty()));
        match self.mount_of(path) {
            _ if holds_mount => Entry::Directory,
            Some(
                mount @ Mount {
                    volume: Volume::Keys,
                    ..
                },
            ) => mount.key(path, pod, store),
            Some(Mount {
                volume: Volume::Undefined,
                ..
            }) => Entry::Unknown,
            Some(mount) => Entry::OnVolume(mount),
            None if self.mounts.iter().any(|mount| mount.path.contains('$')) => Entry::Unknown,
            None => Entry::InImage,
        }
    }
}
