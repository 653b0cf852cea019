//! Facts as users write them, in the config file and in flags.

use serde::Deserialize;

use super::values::{Domain, Family, List, Namespace, VersionText};
use crate::engine::FactLayer;
use crate::model::IpFamily;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct FactEntries {
    cluster_domain: List<Domain>,
    namespace: Option<Namespace>,
    fresh_install: Option<bool>,
    nodes: Option<std::num::NonZeroU32>,
    ip_family: Option<Family>,
    kubernetes_version: Option<VersionText>,
    etcd_version: Option<VersionText>,
}

impl FactEntries {
    pub(super) const KEYS: [&str; 7] = [
        "cluster-domain",
        "namespace",
        "fresh-install",
        "nodes",
        "ip-family",
        "kubernetes-version",
        "etcd-version",
    ];
}

impl From<FactEntries> for FactLayer {
    fn from(entries: FactEntries) -> Self {
        let domains = entries.cluster_domain.0.into_iter();
        Self {
            cluster_domains: domains.map(|domain| domain.0).collect(),
            namespace: entries.namespace.map(|namespace| namespace.0),
            fresh_install: entries.fresh_install,
            nodes: entries.nodes.map(u32::from),
            ip_family: entries.ip_family.map(|family| family.0),
            kubernetes_version: entries.kubernetes_version.map(|version| version.0),
            etcd_version: entries.etcd_version.map(|version| version.0),
        }
    }
}

/// Case and a final dot do not count in DNS.
pub(crate) fn parse_domain(text: &str) -> Result<String, String> {
    let domain = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
    if domain.split('.').all(is_dns_label) {
        Ok(domain)
    } else {
        Err(format!(
            "`{text}` is not a DNS domain such as `cluster.local`"
        ))
    }
}

pub(crate) fn parse_namespace(text: &str) -> Result<String, String> {
    if is_dns_label(text) && !text.contains('_') {
        Ok(text.to_owned())
    } else {
        Err(format!(
            "`{text}` is not a namespace: use lower-case letters, digits and `-`"
        ))
    }
}

pub(crate) fn parse_ip_family(text: &str) -> Result<IpFamily, String> {
    match text.to_ascii_lowercase().as_str() {
        "ipv4" => Ok(IpFamily::Ipv4),
        "ipv6" => Ok(IpFamily::Ipv6),
        _ => Err(format!("`{text}` is neither `ipv4` nor `ipv6`")),
    }
}

fn is_dns_label(label: &str) -> bool {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    (1..=63).contains(&label.len()) && !label.starts_with('-') && label.bytes().all(allowed)
}
