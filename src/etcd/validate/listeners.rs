//! Addresses that etcd cannot bind or advertise.

use std::net::{IpAddr, Ipv4Addr};

use crate::etcd::{Address, Config, Listener, Reason, Refusal, Role, values};

/// Listeners are compared in pairs, so only this many are.
const MAX_COMPARED: usize = 256;

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    let unbindable = config
        .listeners
        .iter()
        .filter_map(|listener| unbindable(config, listener))
        .take(MAX_COMPARED);
    unbindable
        .chain(collision(config))
        .chain(unadvertisable(config))
}

fn unbindable(config: &Config, Listener { role, url }: &Listener) -> Option<Refusal> {
    if url.address() == Address::Name {
        let help = "listen on `0.0.0.0` or the pod IP; names belong in the advertised URLs";
        return Some(Refusal::of_value(
            Reason::ListenHostNotIp,
            &config.get(role.flag()),
            &url.text,
            "has a host that is not an IP address",
            help,
        ));
    }
    (!url.unix && url.port > Some(65_535)).then(|| {
        values::invalid_url(
            &config.get(role.flag()),
            &url.text,
            "has a port above 65535",
        )
    })
}

fn unadvertisable(config: &Config) -> impl Iterator<Item = Refusal> {
    [
        ("initial-advertise-peer-urls", &config.peer_urls),
        ("advertise-client-urls", &config.client_urls),
    ]
    .into_iter()
    .filter_map(|(flag, urls)| {
        urls.iter()
            .flatten()
            .filter(|url| !(url.unix && config.release().minor >= 7))
            .find_map(|url| {
                let problem = match url.port {
                    _ if url.host.is_empty() => "has no host",
                    None if !url.text.is_opaque() => "has no port",
                    _ => return None,
                };
                Some(values::invalid_url(&config.get(flag), &url.text, problem))
            })
    })
}

fn collision(config: &Config) -> Option<Refusal> {
    let listeners = &config.listeners[..config.listeners.len().min(MAX_COMPARED)];
    let mut pairs = listeners
        .iter()
        .enumerate()
        .flat_map(|(index, b)| listeners[..index].iter().map(move |a| (a, b)));
    let (a, b) = pairs.find(|(a, b)| overlap(a, b) && !shared(config, a, b))?;
    let message = format!(
        "the {} listener `{}` and the {} listener `{}` need the same port",
        a.role.describe(),
        a.url.text,
        b.role.describe(),
        b.url.text
    );
    let help = if a.role == b.role {
        "keep one of them; `0.0.0.0` already covers every address"
    } else {
        "give each kind of listener a port of its own"
    };
    Some(
        Refusal::new(Reason::PortInUse, "listeners", message, help)
            .at(b.url.text.span(), "finds the port taken")
            .at(a.url.text.span(), "binds it first"),
    )
}

fn overlap(a: &Listener, b: &Listener) -> bool {
    let bound = |listener: &Listener| match listener.url.address() {
        Address::Localhost => Some(Address::Ip(IpAddr::V4(Ipv4Addr::LOCALHOST))),
        Address::Name | Address::Unknown => None,
        address => Some(address),
    };
    let same_port = a.url.port == b.url.port && a.url.port.is_some_and(|port| port != 0);
    same_port
        && bound(a)
            .zip(bound(b))
            .is_some_and(|(a, b)| a == b || a == Address::Wildcard || b == Address::Wildcard)
}

/// Whether etcd serves both from one socket, or lets them share the port.
fn shared(config: &Config, a: &Listener, b: &Listener) -> bool {
    let same_host = a.url.host.raw() == b.url.host.raw();
    let reuse = config.get("socket-reuse-port");
    let reuses = reuse.as_bool() != Some(false) && !reuse.value.is_empty();
    match (a.role, b.role) {
        (Role::Client, Role::ClientHttp) if same_host => false,
        (Role::Client, Role::Client) | (Role::ClientHttp, Role::ClientHttp) if same_host => true,
        _ => reuses,
    }
}
