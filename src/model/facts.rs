use crate::etcd::Version;

/// What a manifest cannot say. Each fact that is left out is read from the input, or is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facts {
    /// The DNS domains that the cluster serves.
    pub cluster_domains: Vec<String>,
    /// The namespace of objects that name none.
    pub namespace: Option<String>,
    /// No member has data yet.
    pub fresh_install: bool,
    /// How many nodes can run the members.
    pub nodes: Option<u32>,
    /// The family of pod addresses.
    pub ip_family: Option<IpFamily>,
    /// The Kubernetes version.
    pub kubernetes_version: Option<Version>,
    /// The etcd version of images whose tag does not tell.
    pub etcd_version: Option<Version>,
    /// The input holds every claim of the workload's namespace, even if that is none.
    pub(crate) claims_listed: bool,
}

/// An IP address family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IpFamily {
    /// IPv4.
    Ipv4,
    /// IPv6.
    Ipv6,
}
