//! Facts that objects in the input state, for those that the user did not give.

use std::net::IpAddr;

use super::{Facts, IpFamily};
use crate::k8s::{Object, Store};
use crate::value::{FileId, Span, Text};
use crate::yaml::{self, Node};

/// The cluster that the workloads of one input run in.
#[derive(Debug)]
pub(crate) struct Surroundings {
    pub(crate) facts: Facts,
    /// Where the domain was read, if it came from the input.
    pub(crate) domain_place: Option<Span>,
    pub(crate) nodes: Vec<Object>,
    pub(crate) storage_classes: Vec<Object>,
}

impl Surroundings {
    pub(crate) fn of(file: FileId, mut facts: Facts, store: &Store) -> Self {
        let all = |kind| {
            store
                .all(kind, None, file)
                .into_iter()
                .cloned()
                .collect::<Vec<_>>()
        };
        let (nodes, storage_classes) = (all("Node"), all("StorageClass"));
        let system = |name, key| {
            store
                .find_in("ConfigMap", name, Some("kube-system"), file)
                .map(|map| map.node.get("data").get(key).text())
        };
        let configurations = |kind, name, key| -> Vec<Node> {
            let embedded = system(name, key).and_then(|text| yaml::parse_embedded(&text).ok());
            embedded
                .into_iter()
                .chain(all(kind).into_iter().map(|object| object.node))
                .collect()
        };
        let kubelet = configurations("KubeletConfiguration", "kubelet-config", "kubelet");
        let kubeadm = configurations(
            "ClusterConfiguration",
            "kubeadm-config",
            "ClusterConfiguration",
        );
        let mut domain_place = None;
        if facts.cluster_domains.is_empty() {
            let configured = kubelet
                .iter()
                .map(|config| config.get("clusterDomain"))
                .chain(
                    kubeadm
                        .iter()
                        .map(|config| config.at("networking.dnsDomain")),
                );
            let mut domains: Vec<_> = configured
                .map(Node::text)
                .chain(system("coredns", "Corefile").iter().flat_map(served_zones))
                .collect();
            domains.retain(|domain| !domain.is_empty());
            if domains.iter().all(|domain| {
                domain
                    .raw()
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
            }) {
                domain_place = domains.first().and_then(Text::span);
                facts.cluster_domains = domains.iter().map(Text::to_string).collect();
            }
        }
        let mut domains = Vec::new();
        for domain in facts
            .cluster_domains
            .iter()
            .map(|domain| domain.trim_matches('.').to_ascii_lowercase())
        {
            if !domains.contains(&domain) {
                domains.push(domain);
            }
        }
        facts.cluster_domains = domains;
        let versions = nodes
            .iter()
            .map(|node| node.node.at("status.nodeInfo.kubeletVersion"))
            .chain(kubeadm.iter().map(|config| config.get("kubernetesVersion")));
        facts.kubernetes_version = facts.kubernetes_version.or_else(|| {
            versions
                .filter_map(|version| version.as_str()?.parse().ok())
                .max()
        });
        let mut ranges = nodes.iter().map(|node| node.spec().get("podCIDR")).chain(
            kubeadm
                .iter()
                .map(|config| config.at("networking.podSubnet")),
        );
        facts.ip_family = facts
            .ip_family
            .or_else(|| ranges.find_map(|range| family(range.as_str()?)));
        facts.claims_listed |= store.has_live_claims();
        Self {
            facts,
            domain_place,
            nodes,
            storage_classes,
        }
    }

    /// The class that a claim's `spec` gets, if the input has it.
    pub(crate) fn storage_class(&self, claim: &Node) -> Option<&Object> {
        let is_default = |class: &&Object| {
            [
                "storageclass.kubernetes.io/is-default-class",
                "storageclass.beta.kubernetes.io/is-default-class",
            ]
            .iter()
            .any(|key| class.annotation(key).is("true"))
        };
        match claim.get("storageClassName").as_str() {
            Some(name) => self
                .storage_classes
                .iter()
                .find(|class| class.name() == name),
            None => self.storage_classes.iter().find(is_default),
        }
    }

    /// Whether the input's classes are the cluster's, and not just those that a chart brings along.
    pub(crate) fn knows_storage_classes(&self) -> bool {
        self.storage_classes
            .iter()
            .any(|class| class.template.is_none())
    }

    /// The node that has this address.
    pub(crate) fn node_with(&self, address: IpAddr) -> Option<&Object> {
        let has = |entry: &Node| {
            entry
                .get("address")
                .as_str()
                .and_then(|text| text.parse().ok())
                == Some(address)
        };
        self.nodes
            .iter()
            .find(|node| node.node.at("status.addresses").items().iter().any(has))
    }
}

/// The zones of CoreDNS's `kubernetes` plugin, but for reverse lookups.
fn served_zones(corefile: &Text) -> Vec<Text> {
    let lines = corefile
        .raw()
        .lines()
        .filter_map(|line| line.trim().strip_prefix("kubernetes "));
    let zones = lines
        .flat_map(str::split_whitespace)
        .filter(|zone| *zone != "{" && !zone.contains(".arpa") && !zone.contains('/'));
    zones.map(|zone| corefile.part(zone)).collect()
}

/// The family of the first range in a list: pods' primary addresses come from it.
fn family(ranges: &str) -> Option<IpFamily> {
    let address: IpAddr = ranges.split('/').next()?.parse().ok()?;
    Some(if address.is_ipv6() {
        IpFamily::Ipv6
    } else {
        IpFamily::Ipv4
    })
}
