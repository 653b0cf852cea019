//! Which listener a connection reaches.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Check, Member};
use crate::etcd::{Address, Listener, Url};
use crate::k8s::{Kind, Object, ProbeKind, Resolution, Store, selects};
use crate::value::{Span, Text};
use crate::yaml::Node;

/// What is found at an address and port.
#[derive(Debug)]
pub(crate) enum Reach<'a> {
    /// Listeners of this member that may take the connection. Never empty.
    Listeners(Vec<&'a Listener>),
    /// Nothing, though this listener has the port on another address.
    OtherAddress(&'a Listener),
    Nothing,
    /// A Service that does not have the port.
    NoServicePort,
    /// The kubelet's own loopback, which is not the pod's.
    TheNode,
    /// Another host, or unknown.
    Elsewhere,
}

/// Whether a socket bound to `bound` takes a connection to `dialled`.
fn accepts(bound: Address, dialled: Address) -> Option<bool> {
    let is_localhost = |ip: IpAddr| ip == Ipv4Addr::LOCALHOST || ip == Ipv6Addr::LOCALHOST;
    match (bound, dialled) {
        (Address::Wildcard, _) => Some(true),
        (Address::Name | Address::Unknown, _) => None,
        (Address::Localhost, Address::Ip(ip))
        | (Address::Ip(ip), Address::Localhost | Address::Wildcard) => Some(is_localhost(ip)),
        (Address::Localhost, Address::Wildcard) => Some(true),
        (Address::Ip(_), Address::Ip(_)) => Some(bound == dialled),
        _ if bound == dialled => Some(true),
        _ if bound.is_local() != dialled.is_local() => Some(false),
        _ => None,
    }
}

fn pod_address(resolution: &Resolution) -> Option<Address> {
    let is_own = matches!(
        resolution,
        Resolution::Pod { own: true, .. } | Resolution::BareName { own: true }
    );
    is_own.then_some(Address::PodIp)
}

impl Member {
    /// The address of this member's own that a host stands for.
    pub(crate) fn own_address(&self, host: &Text, store: &Store) -> Option<Address> {
        let config = self.config();
        let address = Address::of(host);
        let own_urls = || {
            config.listeners.iter().map(|listener| &listener.url).chain(
                config
                    .peer_urls
                    .iter()
                    .flatten()
                    .filter(|_| self.workload().host_network()),
            )
        };
        match address {
            Address::PodIp => Some(address),
            _ if address.is_local() => Some(address),
            Address::Ip(_) => own_urls()
                .any(|url| url.address() == address)
                .then_some(address),
            Address::Name => pod_address(&self.pod.resolve(host, store)),
            _ => None,
        }
    }

    /// What a caller in the cluster finds at a URL.
    pub(crate) fn reach_url(&self, url: &Url, store: &Store) -> Reach<'_> {
        match (self.pod.resolve(&url.host, store), url.port) {
            (Resolution::Service(name), Some(port)) => self.reach_through(&name, port, store),
            (resolution, port) if url.address() == Address::Name => {
                self.reach(pod_address(&resolution), port)
            }
            (_, port) => self.reach(self.own_address(&url.host, store), port),
        }
    }

    /// `address` is the member's own, if it is given.
    fn reach(&self, address: Option<Address>, port: Option<u32>) -> Reach<'_> {
        let (Some(port), Some(address)) = (port, address) else {
            return Reach::Elsewhere;
        };
        let config = self.config();
        let on_port = || {
            config
                .listeners
                .iter()
                .filter(|listener| !listener.url.unix && listener.url.port == Some(port))
        };
        let taking: Vec<_> = on_port()
            .filter(|listener| accepts(listener.url.address(), address) != Some(false))
            .collect();
        if !taking.is_empty() {
            return Reach::Listeners(taking);
        }
        let declares = |container: &Node| {
            container
                .get("ports")
                .items()
                .iter()
                .any(|entry| entry.get("containerPort").as_int() == Some(port.into()))
        };
        let proxied = self.sidecars().any(declares)
            || ((self.sidecars().next().is_some() || self.workload().asks_for_injection())
                && !declares(&self.container.node))
            || self.launch.script.runs_in_background;
        if proxied
            || !config.knows_all_listeners()
            || config
                .listeners
                .iter()
                .any(|listener| listener.url.port.is_none() && !listener.url.unix)
        {
            return Reach::Elsewhere;
        }
        on_port().next().map_or(Reach::Nothing, Reach::OtherAddress)
    }

    /// What a port of a Service that selects this pod leads to.
    fn reach_through(&self, service: &str, port: u32, store: &Store) -> Reach<'_> {
        let selects_pod = |service: &&Object| {
            let selector = service.spec().get("selector");
            selector.is_set() && selects(selector, |key| self.pod.label(key))
        };
        let Some(service) = store
            .find("Service", service, self.object())
            .filter(selects_pod)
        else {
            return Reach::Elsewhere;
        };
        let ports = service.spec().get("ports").items();
        let target = match ports.iter().find(|entry| {
            entry
                .get("port")
                .as_int()
                .is_none_or(|own| own == i64::from(port))
        }) {
            _ if service.is_headless() => Some(port.into()),
            None => return Reach::NoServicePort,
            Some(entry) => {
                let target = entry.get("targetPort").or(entry.get("port"));
                target.as_int().or_else(|| {
                    self.container
                        .node
                        .get("ports")
                        .named(target.as_str()?)
                        .get("containerPort")
                        .as_int()
                })
            }
        };
        self.reach(
            Some(Address::PodIp),
            target.and_then(|port| port.try_into().ok()),
        )
    }

    pub(crate) fn reach_of(&self, check: &Check, store: &Store) -> Reach<'_> {
        if check.from_node && Address::of(&check.host).is_local() && !self.workload().host_network()
        {
            let mut ports = self
                .workload()
                .containers()
                .flat_map(|container| container.get("ports").items());
            return if ports.any(|port| port.get("hostPort").as_int() == check.port.map(i64::from)) {
                Reach::Elsewhere
            } else {
                Reach::TheNode
            };
        }
        self.reach(self.own_address(&check.host, store), check.port)
    }

    /// Whether two URLs' hosts come to the same address from inside this pod.
    pub(crate) fn same_host(&self, a: &Url, b: &Url, store: &Store) -> Option<bool> {
        if a.host.raw().eq_ignore_ascii_case(b.host.raw()) {
            return (!a.host.is_opaque()).then_some(true);
        }
        let identify = |url: &Url| match (url.address(), self.pod.resolve(&url.host, store)) {
            (
                Address::Name,
                Resolution::Pod { own: true, .. } | Resolution::BareName { own: true },
            )
            | (Address::PodIp, _) => Some(Host::ThisPod),
            (Address::Name, Resolution::Pod { ordinal, .. }) => Some(Host::Sibling(ordinal)),
            (Address::Name, Resolution::Service(name)) => store
                .find("Service", &name, self.object())
                .filter(|service| !service.is_headless())
                .map(|_| Host::Service(name)),
            (address @ (Address::Ip(_) | Address::Wildcard | Address::Localhost), _) => {
                Some(Host::Literal(address))
            }
            _ => None,
        };
        match (identify(a), identify(b)) {
            // etcd never resolves `localhost`.
            (Some(Host::Literal(Address::Localhost)), _)
            | (_, Some(Host::Literal(Address::Localhost)))
                if !a.host.is_opaque() && !b.host.is_opaque() =>
            {
                Some(false)
            }
            (Some(Host::Literal(a)), Some(Host::Literal(b))) => Some(a == b),
            (Some(Host::Literal(literal)), Some(_)) | (Some(_), Some(Host::Literal(literal))) => {
                literal.is_local().then_some(false)
            }
            (a, b) => Some(a? == b?),
        }
    }

    /// The init container or probe that keeps the pod unready until it has reached its peers.
    pub(crate) fn gate_on_peers(&self, store: &Store) -> Option<(String, Option<Span>)> {
        let names_sibling = |word: &Text| {
            matches!(
                self.pod.resolve(word, store),
                Resolution::Pod { own: false, .. }
            )
        };
        if let Some(name) = self
            .launch
            .script
            .init_waits_for
            .iter()
            .find(|word| names_sibling(word))
        {
            return Some(("init container".to_owned(), name.span()));
        }
        let starts_late =
            self.waits_for_all_members() || self.launch.script.waits_for.iter().any(names_sibling);
        let awaits = |check: &Check| match self.reach_of(check, store) {
            Reach::Listeners(listeners) => {
                starts_late
                    || listeners.iter().all(|listener| {
                        check
                            .request
                            .needs_quorum_to_start(listener.role, self.version())
                    })
            }
            _ => !check.from_node && check.request.needs_quorum(self.version()),
        };
        let probe = self.probes.iter().find(|probe| {
            probe.spec.kind != ProbeKind::Liveness && probe.checks.iter().any(awaits)
        })?;
        Some((probe.spec.kind.to_string(), probe.spec.place))
    }

    /// Whether its list names several members, each by a record of its own StatefulSet.
    pub(crate) fn lists_only_siblings(&self, store: &Store) -> bool {
        let is_record =
            |url: &Url| matches!(self.pod.resolve(&url.host, store), Resolution::Pod { .. });
        self.workload().kind == Kind::StatefulSet
            && self.config().list.as_ref().is_some_and(|list| {
                list.size() > 1 && list.entries.iter().all(|entry| is_record(&entry.url))
            })
    }
}

#[derive(PartialEq)]
enum Host {
    ThisPod,
    Sibling(Option<u64>),
    Service(String),
    Literal(Address),
}
