//! Settings with etcd's implicit values filled in, and read into URLs and members.

use std::collections::HashSet;
use std::ops::Deref;

use super::settings::Settings;
use super::{Address, Flag, MemberList, Setting, Source, Url, Version};
use crate::value::{Text, Unknown};

const DEFAULT_LIST: &str = "default=http://localhost:2380";
const DROPS_REPEATED_URLS: [Version; 2] = [Version::new(3, 4, 28), Version::new(3, 5, 10)];
pub(super) const DISCOVERY_FLAGS: [&str; 4] = [
    "discovery",
    "discovery-srv",
    "discovery-endpoints",
    "discovery-srv-name",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Peer,
    Client,
    /// HTTP for clients, split off from gRPC.
    ClientHttp,
    Metrics,
}

impl Role {
    const ALL: [Self; 4] = [Self::Peer, Self::Client, Self::ClientHttp, Self::Metrics];

    pub(crate) fn flag(self) -> &'static str {
        match self {
            Self::Peer => "listen-peer-urls",
            Self::Client => "listen-client-urls",
            Self::ClientHttp => "listen-client-http-urls",
            Self::Metrics => "listen-metrics-urls",
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Peer => "peer",
            Self::Client => "client",
            Self::ClientHttp => "client HTTP",
            Self::Metrics => "metrics",
        }
    }

    pub(crate) fn side(self) -> Side {
        if self == Self::Peer {
            Side::PEER
        } else {
            Side::CLIENT
        }
    }
}

/// The TLS flags of the peer listener, or of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Side {
    pub(crate) name: &'static str,
    pub(crate) cert: &'static str,
    pub(crate) key: &'static str,
    pub(crate) ca: &'static str,
    pub(crate) auth: &'static str,
    pub(crate) auto: &'static str,
    pub(super) dial_cert: &'static str,
    pub(super) dial_key: &'static str,
}

impl Side {
    pub(crate) const CLIENT: Self = Self {
        name: "client",
        cert: "cert-file",
        key: "key-file",
        ca: "trusted-ca-file",
        auth: "client-cert-auth",
        auto: "auto-tls",
        dial_cert: "client-cert-file",
        dial_key: "client-key-file",
    };
    pub(crate) const PEER: Self = Self {
        name: "peer",
        cert: "peer-cert-file",
        key: "peer-key-file",
        ca: "peer-trusted-ca-file",
        auth: "peer-client-cert-auth",
        auto: "peer-auto-tls",
        dial_cert: "peer-client-cert-file",
        dial_key: "peer-client-key-file",
    };
}

#[derive(Clone, Debug)]
pub(crate) struct Listener {
    pub(crate) role: Role,
    pub(crate) url: Url,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    New,
    Existing,
}

/// What etcd runs with. A part that is unknown, or that etcd refuses, is `None`.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    settings: Settings,
    pub(crate) name: Text,
    /// The listeners that are known.
    pub(crate) listeners: Vec<Listener>,
    hidden_listeners: Vec<Role>,
    pub(crate) peer_urls: Option<Vec<Url>>,
    pub(crate) client_urls: Option<Vec<Url>>,
    /// Also `None` under discovery.
    pub(crate) list: Option<MemberList>,
    pub(crate) state: Option<State>,
}

impl Deref for Config {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Config {
    pub(super) fn new(mut settings: Settings) -> Self {
        let name = settings.get("name").value;
        imply_advertised(
            &mut settings,
            "initial-advertise-peer-urls",
            Role::Peer,
            "http://localhost:2380",
        );
        imply_advertised(
            &mut settings,
            "advertise-client-urls",
            Role::Client,
            "http://localhost:2379",
        );
        let discovers = imply_list(&mut settings, &name);
        let data_dir = settings.get("data-dir");
        if data_dir.value.is_empty() {
            settings.insert(Setting {
                value: Text::join([&name, &"etcd".into()], "."),
                source: Source::Default,
                ..data_dir
            });
        }
        let (mut listeners, mut hidden_listeners) = (Vec::new(), Vec::new());
        for role in Role::ALL {
            match urls(&settings, role.flag()) {
                Some(urls) => listeners.extend(urls.into_iter().map(|url| Listener { role, url })),
                None => hidden_listeners.push(role),
            }
        }
        let list = MemberList::parse(&settings.get("initial-cluster").value, settings.release);
        Self {
            peer_urls: urls(&settings, "initial-advertise-peer-urls"),
            client_urls: urls(&settings, "advertise-client-urls"),
            list: list.ok().flatten().filter(|_| !discovers),
            state: match settings.get("initial-cluster-state").value.known() {
                Some("new") => Some(State::New),
                Some("existing") => Some(State::Existing),
                _ => None,
            },
            name,
            listeners,
            hidden_listeners,
            settings,
        }
    }

    /// The release whose behaviour is assumed where the version does not settle it.
    pub(super) fn release(&self) -> Version {
        self.settings.release
    }

    pub(crate) fn listeners_of(&self, role: Role) -> impl Iterator<Item = &Listener> {
        self.listeners
            .iter()
            .filter(move |listener| listener.role == role)
    }

    pub(crate) fn knows_listeners(&self, role: Role) -> bool {
        !self.hidden_listeners.contains(&role)
    }

    pub(crate) fn knows_all_listeners(&self) -> bool {
        self.hidden_listeners.is_empty()
    }

    pub(crate) fn serves_tls(&self, side: Side) -> bool {
        self.certificate_listener(side).is_some()
    }

    /// The first listener that needs this side's certificate.
    pub(super) fn certificate_listener(&self, side: Side) -> Option<&Listener> {
        self.listeners.iter().find(|Listener { role, url }| {
            // From 3.5 these sockets stay plain, whatever their scheme. From 3.5.15 the one for
            // metrics demands a certificate all the same.
            let unchecked = *role == Role::Peer
                || (*role == Role::Metrics && self.release() < Version::new(3, 5, 15));
            let plain = url.unix && unchecked && self.release().minor >= 5;
            url.tls && role.side() == side && !plain
        })
    }

    /// Whether etcd is known to read this side's certificate file. Peers dial with it, so whatever the scheme.
    pub(super) fn loads_certificate(&self, side: Side) -> bool {
        self.get(side.cert).is_filled() == Some(true)
            && (side == Side::PEER || self.serves_tls(side))
    }

    /// Whether etcd makes its own certificate, which replaces every other TLS setting of that side.
    pub(crate) fn self_signs(&self, side: Side) -> Option<bool> {
        let auto = self.get(side.auto).as_bool();
        if auto == Some(false) {
            return auto;
        }
        match [side.cert, side.key].map(|flag| self.get(flag).is_filled()) {
            [Some(true), _] | [_, Some(true)] => Some(false),
            [Some(false), Some(false)] => auto,
            _ => None,
        }
    }

    /// The setting that makes an https listener demand a client certificate. From 3.4 a CA alone does.
    pub(crate) fn demands_certificate(&self, side: Side) -> Option<Setting> {
        let (auth, ca) = (self.get(side.auth), self.get(side.ca));
        let by_ca = ca.is_filled() == Some(true) && self.release().minor >= 4;
        (self.self_signs(side) == Some(false) && (auth.is_on() || by_ca))
            .then(|| if auth.is_on() { auth } else { ca })
    }

    /// The URLs that the other members store for this one, and dial.
    pub(crate) fn stored_peer_urls(&self) -> Vec<&Url> {
        let listed: Vec<_> = self
            .list
            .iter()
            .flat_map(|list| list.urls_of(&self.name))
            .collect();
        if listed.is_empty() {
            self.peer_urls.iter().flatten().collect()
        } else {
            listed
        }
    }

    /// Whether a flag holds any text or item. A list that is set to nothing has one empty item.
    pub(super) fn holds_something(&self, flag: &'static str) -> Option<bool> {
        let setting = self.get(flag);
        let is_list =
            Flag::named(flag).is_some_and(|flag| flag.ty(self.release()) == "string-list");
        Some(setting.is_filled()? || (is_list && setting.is_written()))
    }

    /// The files that etcd must open to start, each with the setting that names it.
    pub(crate) fn files(&self) -> Vec<(&Setting, Text)> {
        let mut flags = Vec::with_capacity(11);
        flags.push("config-file");
        for side in [Side::PEER, Side::CLIENT] {
            // Peer files are loaded for dialling too, so whatever the scheme.
            if (side == Side::PEER || self.serves_tls(side)) && self.self_signs(side) == Some(false)
            {
                flags.extend([side.cert, side.key, side.ca]);
            }
            if self.loads_certificate(side) {
                flags.extend([side.dial_cert, side.dial_key]);
            }
        }
        let mut files: Vec<_> = flags
            .iter()
            .filter_map(|flag| self.given(flag))
            .map(|setting| (setting, setting.value.clone()))
            .collect();
        if let Some(token) = self
            .given("auth-token")
            .filter(|token| token.value.raw().starts_with("jwt,"))
        {
            let options = token
                .value
                .split(',')
                .filter_map(|option| option.split_once('='));
            files.extend(
                options
                    .filter(|(key, _)| matches!(key.raw(), "priv-key" | "pub-key"))
                    .map(|(_, path)| (token, path)),
            );
        }
        files.retain(|(_, path)| !path.is_empty());
        files
    }
}

fn urls(settings: &Settings, flag: &'static str) -> Option<Vec<Url>> {
    let setting = settings.get(flag);
    if setting.value.is_empty() {
        return Some(Vec::new());
    }
    let mut urls: Vec<_> = setting
        .value
        .split(',')
        .map(|item| Url::parse(&item, settings.release).ok().flatten())
        .collect::<Option<_>>()?;
    if urls.len() > 1
        && setting.source != Source::ConfigFile
        && settings.release.has_backport(&DROPS_REPEATED_URLS)
    {
        let mut seen = HashSet::new();
        urls.retain(|url| url.text.is_opaque() || seen.insert(url.key().into_owned()));
    }
    Some(urls)
}

/// With a wildcard listener, the default advertised URL becomes the host's own address.
fn imply_advertised(settings: &mut Settings, flag: &'static str, role: Role, default: &str) {
    let advertised = settings.get(flag);
    if advertised.value.raw() != default {
        return;
    }
    // A flag's URLs are sorted, a config file's are not.
    let sorted = settings.get(role.flag()).source != Source::ConfigFile;
    let first = urls(settings, role.flag()).and_then(|urls| {
        if sorted {
            urls.into_iter().min_by(|a, b| a.key().cmp(&b.key()))
        } else {
            urls.into_iter().next()
        }
    });
    let value = match first {
        Some(Url {
            host,
            port: Some(port),
            ..
        }) if host.raw() == "0.0.0.0" => format!("http://{}:{port}", Unknown::PodIp.to_char())
            .as_str()
            .into(),
        Some(url) if url.address() != Address::Unknown => return,
        _ => Unknown::Unseen.into(),
    };
    settings.insert(Setting {
        value,
        ..advertised
    });
}

/// Fills in the default member list. Returns whether members are found by discovery instead.
fn imply_list(settings: &mut Settings, name: &Text) -> bool {
    let list = settings.get("initial-cluster");
    let discovery = DISCOVERY_FLAGS.map(|flag| {
        // The service name counts only as a flag or variable.
        let counts = |setting: &Setting| {
            flag != "discovery-srv-name" || setting.source != Source::ConfigFile
        };
        settings
            .given(flag)
            .is_some_and(|setting| !setting.value.is_empty() && counts(setting))
    });
    // A config file cannot tell its default from a list that is spelled the same.
    let unset = !list.is_written()
        || (list.source == Source::ConfigFile && list.value.raw() == DEFAULT_LIST);
    let value = if discovery.contains(&true) && unset {
        Text::default()
    } else if list.value.raw() == DEFAULT_LIST && name.raw() != "default" {
        let name = if name.is_empty() {
            &"default".into()
        } else {
            name
        };
        let flag = "initial-advertise-peer-urls";
        let advertised: Vec<_> = match urls(settings, flag) {
            Some(urls) => urls.into_iter().map(|url| url.text).collect(),
            None => settings.get(flag).value.split(',').collect(),
        };
        let entries: Vec<_> = advertised
            .iter()
            .map(|url| Text::join([name, url], "="))
            .collect();
        Text::join(&entries, ",")
    } else {
        return discovery[..3].contains(&true);
    };
    settings.insert(Setting {
        value,
        source: Source::Default,
        ..list
    });
    discovery[..3].contains(&true)
}
