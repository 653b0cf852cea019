use std::sync::Arc;

use crate::value::{FileId, Span};
use crate::yaml::Node;

/// A Kubernetes object, or a kubeadm or kubelet configuration.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) node: Node,
    name: Node,
    pub(crate) file: FileId,
    /// Its own, else the one that was given for its input.
    pub(crate) namespace: Option<Arc<str>>,
    /// The path on Helm's `# Source:` line.
    pub(crate) template: Option<Arc<str>>,
}

impl Object {
    /// What the objects of one document have in common.
    pub(super) fn blank(file: FileId, namespace: Option<&str>, template: Option<&str>) -> Self {
        Self {
            node: Node::absent().clone(),
            name: Node::absent().clone(),
            file,
            namespace: namespace.map(Arc::from),
            template: template.map(Arc::from),
        }
    }

    /// The objects in a document: itself, or the items of a list.
    pub(super) fn collect(node: &Node, like: &Self, objects: &mut Vec<Self>) {
        let Some(kind) = node.get("kind").non_empty() else {
            return;
        };
        if kind.ends_with("List") && node.get("items").is_sequence() {
            node.get("items")
                .items()
                .iter()
                .for_each(|item| Self::collect(item, like, objects));
        } else if node.get("apiVersion").is_set()
            || node.get("metadata").is_set()
            || kind.ends_with("Configuration")
        {
            let metadata = node.get("metadata");
            let namespace = metadata
                .get("namespace")
                .non_empty()
                .map(Arc::from)
                .or_else(|| like.namespace.clone());
            objects.push(Self {
                node: node.clone(),
                name: metadata
                    .get("name")
                    .or(metadata.get("generateName"))
                    .clone(),
                namespace,
                ..like.clone()
            });
        }
    }

    pub(crate) fn kind(&self) -> &str {
        self.node.get("kind").as_str().unwrap_or_default()
    }

    pub(crate) fn group(&self) -> &str {
        self.node
            .get("apiVersion")
            .as_str()
            .and_then(|version| version.split_once('/'))
            .map_or("", |(group, _)| group)
    }

    pub(crate) fn name(&self) -> &str {
        self.name.as_str().unwrap_or_default()
    }

    pub(crate) fn spec(&self) -> &Node {
        self.node.get("spec")
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.node.at("metadata.labels").get(key).as_str()
    }

    pub(crate) fn annotation(&self, key: &str) -> &Node {
        self.node.at("metadata.annotations").get(key)
    }

    /// The kind and name of each owner.
    pub(crate) fn owners(&self) -> impl Iterator<Item = (&str, &str)> {
        let owners = self.node.at("metadata.ownerReferences").items().iter();
        owners.filter_map(|owner| owner.get("kind").as_str().zip(owner.get("name").as_str()))
    }

    /// Where it is named, for a finding that has no better place.
    pub(crate) fn span(&self) -> Span {
        let place = self
            .node
            .get("metadata")
            .place("name")
            .or(self.node.place("kind"));
        place.unwrap_or(Span::new(self.file, 0..0))
    }

    /// Whether both are the same object of the same input.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.node.span() == other.node.span()
    }

    pub(crate) fn is_headless(&self) -> bool {
        self.spec().get("clusterIP").is("None")
            || self
                .spec()
                .get("clusterIPs")
                .items()
                .iter()
                .any(|ip| ip.is("None"))
    }
}
