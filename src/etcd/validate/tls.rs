//! Certificates, ciphers and protocol versions.

use crate::etcd::{Config, Reason, Refusal, Role, Setting, Side, Source};

const HTTP2_CIPHERS: [&str; 2] = [
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
];

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    let pairs = [Side::PEER, Side::CLIENT]
        .into_iter()
        .filter_map(|side| key_pair(config, side).or_else(|| dialling_pair(config, side)));
    pairs.chain(
        [ciphers, versions, allowed_names, validity]
            .into_iter()
            .filter_map(|check| check(config)),
    )
}

fn key_pair(config: &Config, side: Side) -> Option<Refusal> {
    let listener = config.certificate_listener(side);
    if listener.is_none()
        && (side == Side::CLIENT || config.given(side.cert).or(config.given(side.key)).is_none())
    {
        return None;
    }
    let (cert, key) = (config.get(side.cert), config.get(side.key));
    match (cert.is_filled()?, key.is_filled()?) {
        (true, true) => None,
        (false, false) => {
            let listener = listener.filter(|_| config.self_signs(side) == Some(false))?;
            let message = format!(
                "the {} listener `{}` has no certificate",
                listener.role.describe(),
                listener.url.text
            );
            let help = format!(
                "set `{}` and `{}`, or listen on `http://`",
                side.cert, side.key
            );
            Some(
                Refusal::new(Reason::TlsIncomplete, side.name, message, help)
                    .at(listener.url.text.span(), "needs a certificate and a key"),
            )
        }
        (true, false) => Some(half_pair(&cert, side.key, side)),
        (false, true) => Some(half_pair(&key, side.cert, side)),
    }
}

/// The certificate with which etcd dials, where it differs from the one that it serves.
fn dialling_pair(config: &Config, side: Side) -> Option<Refusal> {
    // The defaults pass, and looking them up is most of the cost.
    config
        .given(side.dial_cert)
        .or(config.given(side.dial_key))?;
    let (cert, key) = (config.get(side.dial_cert), config.get(side.dial_key));
    if !config.loads_certificate(side) || cert.is_filled()? == key.is_filled()? {
        return None;
    }
    Some(if key.value.is_empty() {
        half_pair(&cert, side.dial_key, side)
    } else {
        half_pair(&key, side.dial_cert, side)
    })
}

fn half_pair(given: &Setting, missing: &str, side: Side) -> Refusal {
    Refusal::new(
        Reason::TlsIncomplete,
        side.name,
        format!("{given} is set without `{missing}`"),
        format!("set `{missing}` too"),
    )
    .at(given.place, "half of a key pair")
}

fn ciphers(config: &Config) -> Option<Refusal> {
    let ciphers = config.given("cipher-suites")?;
    let text = ciphers.value.known()?;
    let known = |name: &str| {
        include_str!("../../../rules/data/cipher-suites.txt")
            .lines()
            .any(|known| known == name)
    };
    if let Some(unknown) = ciphers.value.split(',').find(|name| !known(name.raw())) {
        let help = format!(
            "use Go's names, such as `{}`, with no space after a comma",
            HTTP2_CIPHERS[0]
        );
        return Some(Refusal::of_value(
            Reason::InvalidValue,
            ciphers,
            &unknown,
            "is not a cipher suite that etcd knows",
            help,
        ));
    }
    // Only the HTTP server checks, and `listen-client-http-urls` takes it off the client listeners.
    let split = config.listeners_of(Role::ClientHttp).next().is_some()
        || !config.knows_listeners(Role::ClientHttp);
    let serves_https = config
        .listeners_of(if split {
            Role::ClientHttp
        } else {
            Role::Client
        })
        .any(|listener| listener.url.tls);
    (serves_https && !text.split(',').any(|name| HTTP2_CIPHERS.contains(&name))).then(|| {
        let message = format!("{ciphers} lacks the cipher suite that HTTP/2 requires");
        Refusal::new(
            Reason::InvalidValue,
            ciphers.name,
            message,
            format!("add `{}`", HTTP2_CIPHERS[0]),
        )
        .at(ciphers.span(), "etcd exits on this")
    })
}

fn versions(config: &Config) -> Option<Refusal> {
    let (min, max) = (
        config.given("tls-min-version"),
        config.given("tls-max-version"),
    );
    if let Some(wrong) = min.into_iter().chain(max).find(|setting| {
        setting
            .value
            .known()
            .is_some_and(|text| !matches!(text, "" | "TLS1.2" | "TLS1.3"))
    }) {
        return Some(Refusal::invalid(
            wrong,
            "is not a TLS version that etcd accepts",
            "write `TLS1.2` or `TLS1.3`",
        ));
    }
    let min = min.filter(|min| min.value.raw() == "TLS1.3")?;
    if let Some(max) = max.filter(|max| max.value.raw() == "TLS1.2") {
        return Some(Refusal::conflict(
            &[min, max],
            format!("{min} is above {max}"),
            "remove one of them",
        ));
    }
    let ciphers = config
        .given("cipher-suites")
        .filter(|ciphers| ciphers.is_filled() == Some(true))?;
    Some(Refusal::conflict(
        &[ciphers, min],
        format!("{ciphers} cannot be set when only TLS 1.3 is allowed"),
        "remove the cipher suites",
    ))
}

fn allowed_names(config: &Config) -> Option<Refusal> {
    let (name, host) = (
        config.given("peer-cert-allowed-cn")?,
        config.given("peer-cert-allowed-hostname")?,
    );
    (config.holds_something(name.name)?
        && config.holds_something(host.name)?
        && config.loads_certificate(Side::PEER))
    .then(|| {
        Refusal::conflict(
            &[name, host],
            format!("{name} and {host} exclude each other"),
            "keep one of them",
        )
    })
}

fn validity(config: &Config) -> Option<Refusal> {
    // In a config file, zero stands for the default.
    let validity = config
        .given("self-signed-cert-validity")
        .filter(|validity| validity.as_int() == Some(0) && validity.source != Source::ConfigFile)?;
    [Side::PEER, Side::CLIENT]
        .into_iter()
        .any(|side| config.self_signs(side) == Some(true))
        .then(|| {
            Refusal::invalid(
                validity,
                "must be above zero",
                "give the years that a generated certificate is valid",
            )
        })
}
