//! The names of a member's that spell out a cluster domain.

use super::Member;
use crate::etcd::{Address, Url, Version};
use crate::k8s::ClusterName;
use crate::value::Text;

/// From these releases, a member whose two spellings of its peer URL are equal does not look it up.
const SKIPS_LOOKUP: [Version; 2] = [Version::new(3, 4, 22), Version::new(3, 5, 6)];

pub(crate) struct DomainUse {
    /// What follows `.svc.`.
    pub(crate) domain: Text,
    /// The flag, variable or probe that holds the name.
    pub(crate) setting: &'static str,
    /// What such names are, in the plural.
    pub(crate) role: &'static str,
    pub(crate) is_peer: bool,
    /// Whether start-up, peering or a probe fails unless it resolves.
    pub(crate) needed: bool,
}

impl Member {
    /// Whether etcd must resolve the member's own peer name to start on an empty data directory.
    pub(crate) fn resolves_own_name(&self) -> bool {
        let config = self.config();
        let listed: Vec<_> = config
            .list
            .iter()
            .flat_map(|list| list.urls_of(self.name()))
            .collect();
        let differs = |advertised: &Vec<Url>| {
            listed.iter().any(|url| {
                advertised.iter().all(|own| {
                    own.host.equals(&url.host) == Some(false) || own.address() == Address::PodIp
                })
            })
        };
        let always = self.version().is_some()
            && Version::all_have(self.version(), &SKIPS_LOOKUP) == Some(false);
        !listed.is_empty()
            && self.has_data != Some(true)
            && (always || config.peer_urls.as_ref().is_some_and(differs))
    }

    pub(crate) fn domain_uses(&self) -> Vec<DomainUse> {
        let config = self.config();
        let mut uses = Vec::new();
        let mut add = |host: &Text, setting, role, is_peer, needed| {
            let written = |domain: &Text| {
                domain.known().is_some_and(|domain| {
                    !domain.bytes().any(|b| matches!(b, b'$' | b'{'))
                        && !domain.eq_ignore_ascii_case("clusterset.local")
                })
            };
            if let Some(domain) = ClusterName::domain_of(host)
                .filter(|domain| written(domain) && !self.pod.overrides_name(host))
            {
                uses.push(DomainUse {
                    domain,
                    setting,
                    role,
                    is_peer,
                    needed,
                });
            }
        };
        let looks_up = self.resolves_own_name();
        let list_is_written = config.get("initial-cluster").is_written();
        for entry in config
            .list
            .iter()
            .filter(|_| list_is_written)
            .flat_map(|list| &list.entries)
        {
            // Another cluster's members may be reached under that cluster's domain.
            let own = self.name().raw() == entry.name.raw();
            if own || self.lists_own_pod(&entry.url) {
                add(
                    &entry.url.host,
                    "initial-cluster",
                    "peer names",
                    true,
                    self.has_peers() || looks_up,
                );
            }
        }
        for url in config.peer_urls.iter().flatten() {
            add(
                &url.host,
                "initial-advertise-peer-urls",
                "peer names",
                true,
                looks_up || (self.has_peers() && config.list.is_none()),
            );
        }
        if let Some(name) = self
            .launch
            .bitnami()
            .and_then(|bitnami| bitnami.headless_name())
        {
            add(
                name,
                "ETCD_CLUSTER_DOMAIN",
                "the names that the start script looks up",
                true,
                self.has_peers(),
            );
        }
        if let Some(service) = config.given("discovery-srv") {
            add(
                &service.value,
                "discovery-srv",
                "the names that discovery looks up",
                true,
                self.has_data != Some(true),
            );
        }
        for host in &self.launch.script.waits_for {
            add(
                host,
                "the start script",
                "the names that the start script waits for",
                true,
                true,
            );
        }
        for (probe, check) in self.checks() {
            let by_script =
                self.launch.bitnami().is_some() && probe.calls.is_empty() && !check.from_node;
            add(
                &check.host,
                if by_script {
                    "advertise-client-urls"
                } else {
                    probe.spec.kind.field()
                },
                "the names that the probes dial",
                false,
                true,
            );
        }
        for url in config.client_urls.iter().flatten() {
            add(
                &url.host,
                "advertise-client-urls",
                "advertised client names",
                false,
                false,
            );
        }
        for endpoint in self
            .container
            .env
            .get("ETCDCTL_ENDPOINTS")
            .iter()
            .flat_map(|endpoints| endpoints.split(','))
        {
            let authority = endpoint.raw().rsplit("://").next().unwrap_or_default();
            add(
                &endpoint.part(authority.split(':').next().unwrap_or_default()),
                "ETCDCTL_ENDPOINTS",
                "the endpoints of `etcdctl`",
                false,
                false,
            );
        }
        uses
    }

    /// Whether a URL's host starts with the name of another pod of this StatefulSet.
    fn lists_own_pod(&self, url: &Url) -> bool {
        let ordinal = url.host.raw().split('.').next().and_then(|pod| {
            pod.strip_prefix(self.object().name())?
                .strip_prefix('-')?
                .parse()
                .ok()
        });
        self.pod.ordinal.is_some()
            && ordinal != self.pod.ordinal
            && ordinal.is_some_and(|ordinal| self.workload().creates(ordinal) != Some(false))
    }
}
