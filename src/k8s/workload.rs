//! Objects that make pods, and the pods that they make.

use std::sync::Arc;

use super::{Effort, Object, Pod, Store};
use crate::value::{Span, Text, Unknown};
use crate::yaml::Node;

/// Replicas past this many are not resolved.
pub(crate) const MAX_PODS: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Pod,
    StatefulSet,
    /// A Deployment, ReplicaSet or the like: interchangeable pods with random names.
    Replicated,
    DaemonSet,
    Job,
    /// Describes etcd, and leaves the pods to an operator or to kubeadm.
    Description,
}

impl Kind {
    /// `None` if objects of this `kind` make no pods.
    pub(super) fn of(kind: &str) -> Option<Self> {
        Some(match kind {
            "Pod" => Self::Pod,
            "StatefulSet" => Self::StatefulSet,
            "Deployment" | "ReplicaSet" | "ReplicationController" | "DeploymentConfig" => {
                Self::Replicated
            }
            "DaemonSet" => Self::DaemonSet,
            "Job" | "CronJob" => Self::Job,
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Workload {
    pub(crate) object: Object,
    pub(crate) kind: Kind,
    /// The pod's `metadata` and `spec`.
    pub(crate) metadata: Node,
    pub(crate) spec: Node,
    /// `None` if it is a placeholder.
    pub(crate) replicas: Option<u64>,
    pub(crate) first_ordinal: u64,
    pub(crate) namespace: Text,
    pub(crate) effort: Effort,
    host_network: bool,
    subdomain: Node,
    /// Whether its pods have `hostAliases` or a `dnsConfig`.
    pub(super) has_own_names: bool,
}

fn count(node: &Node, default: u64) -> Option<u64> {
    if node.is_set() {
        node.as_int()?.try_into().ok()
    } else {
        Some(default)
    }
}

impl Workload {
    pub(crate) fn of(object: &Object, store: &Store) -> Option<Self> {
        let spec = object.spec();
        let kind = match Kind::of(object.kind())? {
            Kind::Pod if object.owners().any(|(kind, _)| kind == "Job") => Kind::Job,
            kind => kind,
        };
        let template = match object.kind() {
            "Pod" => &object.node,
            "CronJob" => spec.at("jobTemplate.spec.template"),
            _ => spec.get("template"),
        };
        let pod = template.get("spec");
        let subdomain = match kind {
            Kind::StatefulSet => spec.get("serviceName"),
            _ => pod.get("subdomain"),
        };
        Some(Self {
            kind,
            metadata: template.get("metadata").clone(),
            spec: pod.clone(),
            host_network: pod.get("hostNetwork").is_true(),
            subdomain: subdomain.clone(),
            has_own_names: pod.get("hostAliases").or(pod.get("dnsConfig")).is_set(),
            first_ordinal: count(spec.at("ordinals.start"), 0).unwrap_or(0),
            ..Self::described(object, spec.get("replicas"), 1, store)
        })
    }

    /// A workload without a pod template.
    pub(crate) fn described(object: &Object, replicas: &Node, default: u64, store: &Store) -> Self {
        Self {
            object: object.clone(),
            kind: Kind::Description,
            metadata: Node::absent().clone(),
            spec: Node::absent().clone(),
            // OpenKruise can leave gaps in the ordinals.
            replicas: count(replicas, default)
                .filter(|_| object.spec().get("reserveOrdinals").items().is_empty()),
            first_ordinal: 0,
            host_network: false,
            subdomain: Node::absent().clone(),
            has_own_names: false,
            effort: Effort::default(),
            namespace: object
                .namespace
                .as_deref()
                .map_or(Unknown::Namespace.into(), |namespace| {
                    store.fill(namespace.into())
                }),
        }
    }

    /// Whether it lacks what the API server requires, as a patch does.
    pub(crate) fn is_fragment(&self) -> bool {
        let needs_selector = self.object.node.get("apiVersion").is("apps/v1")
            && !self.object.spec().get("selector").is_set();
        needs_selector
            || self.containers().next().is_none()
            || self
                .containers()
                .any(|container| container.get("image").non_empty().is_none())
    }

    /// The containers that keep running, native sidecars included.
    pub(crate) fn containers(&self) -> impl Iterator<Item = &Node> {
        let sidecars = self
            .spec
            .get("initContainers")
            .items()
            .iter()
            .filter(|container| container.get("restartPolicy").is("Always"));
        sidecars.chain(self.spec.get("containers").items())
    }

    pub(crate) fn init_containers(&self) -> impl Iterator<Item = &Node> {
        self.spec
            .get("initContainers")
            .items()
            .iter()
            .filter(|container| !container.get("restartPolicy").is("Always"))
    }

    /// Each ordinal of a StatefulSet up to [`MAX_PODS`], else one pod that stands for all. Never
    /// empty, so that a workload scaled to zero can still be recognised.
    pub(crate) fn pods(self: &Arc<Self>, store: &Store) -> Vec<Pod> {
        let base = store.fill(self.object.name().into());
        let pod = |suffix: Option<Text>, ordinal| {
            let name = Text::join([&base].into_iter().chain(&suffix), "-");
            Pod {
                workload: self.clone(),
                name,
                ordinal,
            }
        };
        match self.kind {
            Kind::StatefulSet => (0..self.replicas.unwrap_or(1).clamp(1, MAX_PODS))
                .map(|index| self.first_ordinal + index)
                .map(|ordinal| pod(Some(ordinal.to_string().as_str().into()), Some(ordinal)))
                .collect(),
            Kind::Pod if !self.object.node.at("metadata.name").is_set() => {
                vec![pod(Some(Unknown::PodSuffix.into()), None)]
            }
            Kind::Pod | Kind::Description => vec![pod(None, None)],
            _ => vec![pod(Some(Unknown::PodSuffix.into()), None)],
        }
    }

    /// Whether a StatefulSet creates the pod of this ordinal, or `None` if the count is unknown.
    pub(crate) fn creates(&self, ordinal: u64) -> Option<bool> {
        Some(
            ordinal
                .checked_sub(self.first_ordinal)
                .is_some_and(|index| Some(index) < self.replicas),
        )
        .filter(|_| self.replicas.is_some())
    }

    pub(crate) fn replicas_place(&self) -> Option<Span> {
        self.object
            .spec()
            .place("replicas")
            .or(self.object.spec().place("size"))
    }

    pub(crate) fn host_network(&self) -> bool {
        self.host_network
    }

    /// Whether the pod asks a mutating webhook, such as Vault's or Istio's, for containers and
    /// volumes that no manifest shows.
    pub(crate) fn asks_for_injection(&self) -> bool {
        let mut marks = ["annotations", "labels"]
            .into_iter()
            .flat_map(|field| self.metadata.get(field).pairs());
        marks.any(|(key, value)| {
            key.as_str()
                .is_some_and(|key| key.contains("inject") || key.starts_with("autocert."))
                && !value.is("false")
                && !value.is("disabled")
        })
    }

    pub(crate) fn is_mirror_pod(&self) -> bool {
        self.object
            .annotation("kubernetes.io/config.mirror")
            .is_set()
    }

    /// The name of the Service under which its pods get DNS records.
    pub(crate) fn subdomain(&self) -> &Node {
        &self.subdomain
    }

    /// Whether the object was read from a cluster while only some pods had its template.
    pub(crate) fn is_rolling_out(&self) -> bool {
        let status = self.object.node.get("status");
        let revisions = status
            .get("currentRevision")
            .non_empty()
            .zip(status.get("updateRevision").non_empty());
        revisions.is_some_and(|(current, update)| current != update)
    }

    pub(crate) fn ready_replicas(&self) -> Option<u64> {
        let status = self.object.node.get("status");
        let ready = |condition: &Node| {
            condition.get("type").is("Ready") && condition.get("status").is("True")
        };
        match self.kind {
            _ if !status.is_set() => None,
            Kind::Pod => Some(status.get("conditions").items().iter().any(ready).into()),
            _ => count(status.get("readyReplicas"), 0),
        }
    }

    /// The names of the ConfigMaps that its pods refer to.
    pub(crate) fn config_maps(&self) -> Vec<String> {
        let volumes = self.spec.get("volumes").items().iter();
        let mounted = volumes
            .flat_map(|volume| {
                volume
                    .at("projected.sources")
                    .items()
                    .iter()
                    .chain([volume])
            })
            .map(|source| source.at("configMap.name"));
        let variables = self
            .containers()
            .chain(self.init_containers())
            .flat_map(|container| {
                let whole = container
                    .get("envFrom")
                    .items()
                    .iter()
                    .map(|source| source.at("configMapRef.name"));
                whole.chain(
                    container
                        .get("env")
                        .items()
                        .iter()
                        .map(|variable| variable.at("valueFrom.configMapKeyRef.name")),
                )
            });
        let mut names: Vec<_> = mounted
            .chain(variables)
            .filter_map(Node::non_empty)
            .map(str::to_owned)
            .collect();
        names.sort();
        names.dedup();
        names
    }
}
