//! URLs as etcd accepts them.

use std::borrow::Cow;
use std::net::IpAddr;

use super::Version;
use crate::value::{Text, Unknown};

#[derive(Clone, Debug)]
pub(crate) struct Url {
    pub(crate) text: Text,
    pub(crate) tls: bool,
    pub(crate) unix: bool,
    /// Without brackets.
    pub(crate) host: Text,
    pub(crate) bracketed: bool,
    /// `None` if it is unknown, or a socket has none. An empty port is 0.
    pub(crate) port: Option<u32>,
    address: Address,
}

/// What kind of thing a host is, before any DNS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Wildcard,
    Localhost,
    Ip(IpAddr),
    PodIp,
    NodeIp,
    Name,
    Unknown,
}

impl Address {
    pub(crate) fn of(host: &Text) -> Self {
        let mut chars = host.raw().chars();
        match (chars.next().and_then(Unknown::from_char), chars.next()) {
            (Some(Unknown::PodIp), None) => return Self::PodIp,
            (Some(Unknown::NodeIp), None) => return Self::NodeIp,
            (Some(Unknown::ServiceIp | Unknown::NodeName), None) => return Self::Unknown,
            _ if host.is_opaque() => return Self::Unknown,
            _ => {}
        }
        let may_be_ip = |host: &&str| {
            host.bytes()
                .all(|b| b.is_ascii_hexdigit() || matches!(b, b'.' | b':'))
        };
        let ip = Some(host.raw())
            .filter(may_be_ip)
            .and_then(|host| host.parse::<IpAddr>().ok());
        match ip.map(|ip| ip.to_canonical()) {
            Some(ip) if ip.is_unspecified() => Self::Wildcard,
            Some(ip) => Self::Ip(ip),
            None if host.is("localhost") => Self::Localhost,
            None => Self::Name,
        }
    }

    pub(crate) fn is_loopback(self) -> bool {
        self == Self::Localhost || matches!(self, Self::Ip(ip) if ip.is_loopback())
    }

    /// Whether dialling it reaches only the caller's own network namespace.
    pub(crate) fn is_local(self) -> bool {
        self.is_loopback() || self == Self::Wildcard
    }
}

impl Url {
    /// `Ok(None)` if unknown pieces hide its shape. An error completes "the URL ...".
    pub(crate) fn parse(text: &Text, release: Version) -> Result<Option<Self>, &'static str> {
        if let Some(url) = Self::ordinary(text) {
            return Ok(Some(url));
        }
        match Self::read(text.trim(), release) {
            Err(_) if text.is_opaque() => Ok(None),
            read => read.map(Some),
        }
    }

    /// Nearly every URL is `http(s)://name:port`, and is spared the rarer checks.
    fn ordinary(text: &Text) -> Option<Self> {
        let rest = text.raw().strip_prefix("http")?;
        let authority = rest.strip_prefix("s://").or(rest.strip_prefix("://"))?;
        let (host, port) = authority.split_at(authority.bytes().rposition(|b| b == b':')?);
        let in_name = |all, b: u8| {
            all & (b.is_ascii_lowercase() | b.is_ascii_digit() | (b == b'-') | (b == b'.'))
        };
        (host.bytes().fold(true, in_name) && !port.starts_with(":+")).then_some(())?;
        let host = text.part(host);
        Some(Self {
            port: Some(port[1..].parse().ok()?),
            text: text.clone(),
            tls: rest.starts_with('s'),
            unix: false,
            bracketed: false,
            address: Address::of(&host),
            host,
        })
    }

    fn read(text: Text, release: Version) -> Result<Self, &'static str> {
        let raw = text.raw();
        let (scheme, rest) = raw.split_once(':').unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        if !matches!(scheme.as_str(), "http" | "https" | "unix" | "unixs") {
            return Err("does not start with `http://` or `https://`");
        }
        let (tls, unix) = (scheme.ends_with('s'), scheme.starts_with("unix"));
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let rest = rest.split('?').next().unwrap_or(rest);
        let rest = rest.strip_prefix("//").unwrap_or(&rest[..0]);
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let authority =
            &authority[memchr::memrchr(b'@', authority.as_bytes()).map_or(0, |at| at + 1)..];
        let bracketed = authority.starts_with('[');
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, Some(port)),
            _ => (authority, None),
        };
        let allowed = |c: char| {
            !c.is_ascii() || c.is_ascii_alphanumeric() || "-._~!$&'()*+,;=:[]<>\"%".contains(c)
        };
        if !host.chars().all(allowed) || raw.contains(|c: char| c.is_ascii_control()) {
            return Err("has a character that no host name may have");
        }
        // A host may escape only `%` itself and what is not ASCII.
        if escapes(rest)
            .chain(escapes(fragment))
            .any(|byte| byte.is_none())
            || (!bracketed
                && escapes(host)
                    .flatten()
                    .any(|byte| byte.is_ascii() && byte != b'%'))
        {
            return Err("has a `%` that starts no valid escape");
        }
        let unknown_port = port.is_some_and(|port| Unknown::within(port).any(Unknown::is_opaque));
        if port.is_some_and(|port| !port.bytes().all(|b| b.is_ascii_digit())) && !unknown_port {
            return Err("has a port that is not a number");
        }
        let any_socket = unix && release >= Version::new(3, 5, 13);
        let host = match host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'))
        {
            _ if any_socket => host,
            _ if port.is_none() => return Err("has no port"),
            _ if !path.is_empty() => return Err("has a path; even a final `/` counts"),
            Some(inner) => inner,
            None if memchr::memchr3(b':', b'[', b']', host.as_bytes()).is_some() => {
                return Err("needs square brackets around an IPv6 address");
            }
            None => host,
        };
        let port = port.filter(|_| !unknown_port).map(|port| {
            if port.is_empty() {
                0
            } else {
                port.parse().unwrap_or(u32::MAX)
            }
        });
        let host = text.part(host);
        Ok(Self {
            address: if unix {
                Address::Unknown
            } else {
                Address::of(&host)
            },
            host,
            tls,
            unix,
            bracketed,
            port,
            text,
        })
    }

    pub(crate) fn address(&self) -> Address {
        self.address
    }

    /// Its login, and its query and fragment. Before 3.7, etcd compares these too.
    pub(crate) fn extras(&self) -> (&str, &str) {
        let raw = self.text.raw();
        let (base, query) = raw.split_at(raw.find(['?', '#']).unwrap_or(raw.len()));
        let login = base
            .rsplit_once('@')
            .and_then(|(before, _)| before.split_once("//"));
        (
            login.map_or("", |(_, login)| login),
            query.strip_suffix('#').unwrap_or(query),
        )
    }

    pub(crate) fn scheme(&self) -> &'static str {
        if self.tls { "https" } else { "http" }
    }

    /// The text by which etcd compares URLs: only the scheme is normalised.
    pub(crate) fn key(&self) -> Cow<'_, str> {
        let raw = self.text.raw();
        let (scheme, rest) = raw.split_at(raw.bytes().position(|b| b == b':').unwrap_or(0));
        match scheme.bytes().all(|b| b.is_ascii_lowercase()) {
            true => raw.into(),
            false => (scheme.to_ascii_lowercase() + rest).into(),
        }
    }
}

/// The byte that each `%` stands for, if two hexadecimal digits follow it.
fn escapes(text: &str) -> impl Iterator<Item = Option<u8>> {
    text.split('%').skip(1).map(|after| {
        u8::from_str_radix(
            after.get(..2).filter(|digits| !digits.starts_with('+'))?,
            16,
        )
        .ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Option<Url>, &'static str> {
        Url::parse(&text.into(), Version::new(3, 5, 21))
    }

    #[test]
    fn refuses_what_etcd_refuses() {
        for text in [
            "",
            "10.0.0.1:2379",
            "http://a",
            "http://a:1/",
            "http://a:b",
            "http://${A}:1",
            "http://::1:1",
            "http://[::1]",
            "http://%POD_IP%:1",
            "http://a%20:1",
            "http://a:1#%",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn the_short_way_reads_what_the_long_way_reads(text in "https?://[a1.:-]{0,8}:[+0-9]{0,11}") {
            let text = Text::from(text.as_str());
            if let Some(url) = Url::ordinary(&text) {
                let long = Url::read(text, Version::new(3, 5, 21)).unwrap();
                assert_eq!(format!("{url:?}"), format!("{long:?}"));
            }
        }
    }

    #[test]
    fn odd_spellings_of_an_address_are_that_address() {
        let url = parse("http://u%40:p@[::ffff:127.0.0.1]:?%")
            .unwrap()
            .unwrap();
        assert_eq!(
            (url.address(), url.port),
            (Address::Ip([127, 0, 0, 1].into()), Some(0))
        );
    }

    #[test]
    fn extras_are_what_surrounds_the_address() {
        assert_eq!(
            parse("http://a:b@host:1?c#d").unwrap().unwrap().extras(),
            ("a:b", "?c#d")
        );
        assert_eq!(parse("http://host:1#").unwrap().unwrap().extras(), ("", ""));
    }

    #[test]
    fn a_partly_known_url_keeps_its_scheme_and_port() {
        let url = parse(&format!(" HTTPS://[{}]:2380", Unknown::PodIp.to_char()))
            .unwrap()
            .unwrap();
        assert_eq!(
            (url.tls, url.address(), url.port),
            (true, Address::PodIp, Some(2380))
        );
        assert!(
            parse(&Unknown::Secret.to_char().to_string())
                .unwrap()
                .is_none()
        );
    }
}
