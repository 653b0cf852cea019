//! One pod of a workload: its names and labels.

use std::sync::Arc;

use super::Workload;
use crate::value::{Text, Unknown};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub(crate) workload: Arc<Workload>,
    pub(crate) name: Text,
    pub(crate) ordinal: Option<u64>,
}

impl Pod {
    /// The first label of its DNS record.
    pub(crate) fn dns_label(&self) -> Text {
        if self.ordinal.is_some() {
            return self.name.clone();
        }
        let written = self.workload.spec.get("hostname").non_empty();
        written.map_or_else(|| self.name.clone(), Text::from)
    }

    pub(crate) fn fqdn(&self) -> Text {
        match self.workload.subdomain().non_empty() {
            _ if self.workload.host_network() => Unknown::Runtime.into(),
            Some(subdomain) => Text::join(
                &[
                    self.dns_label(),
                    subdomain.into(),
                    self.workload.namespace.clone(),
                    "svc".into(),
                    Unknown::ClusterDomain.into(),
                ],
                ".",
            ),
            None => self.dns_label(),
        }
    }

    /// The kernel's host name inside the pod.
    pub(crate) fn hostname(&self) -> Text {
        let spec = &self.workload.spec;
        match spec.get("hostnameOverride").non_empty() {
            _ if self.workload.host_network() => Unknown::NodeName.into(),
            Some(name) => name.into(),
            None if spec.get("setHostnameAsFQDN").is_true() => self.fqdn(),
            None => self.dns_label(),
        }
    }

    /// A label, those that the StatefulSet controller adds included.
    pub(crate) fn label(&self, key: &str) -> Option<Text> {
        match (key, self.ordinal) {
            ("statefulset.kubernetes.io/pod-name", Some(_)) => Some(self.name.clone()),
            ("apps.kubernetes.io/pod-index", Some(ordinal)) => {
                Some(ordinal.to_string().as_str().into())
            }
            _ => Some(self.workload.metadata.get("labels").get(key))
                .filter(|label| label.is_set())
                .map(Node::text),
        }
    }
}
