//! Certificates, ciphers and protocol versions.

use crate::etcd::{Config, Reason, Refusal, Side};

const HTTP2_CIPHERS: [&str; 2] = [
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
];

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    let pairs = [Side::PEER, Side::CLIENT]
        .into_iter()
        .filter_map(|side| key_pair(config, side));
    pairs.chain(
        [ciphers, versions, allowed_names, validity]
            .into_iter()
            .filter_map(|check| check(config)),
    )
}

fn key_pair(config: &Config, side: Side) -> Option<Refusal> {
    let listener = config
        .listeners
        .iter()
        .find(|listener| listener.url.tls && listener.role.side() == side);
    if listener.is_none()
        && (side == Side::CLIENT || config.given(side.cert).or(config.given(side.key)).is_none())
    {
        return None;
    }
    let (cert, key) = (config.get(side.cert), config.get(side.key));
    let refusal = |message: String, help: String| {
        Refusal::new(Reason::TlsIncomplete, side.name, message, help)
    };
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
                refusal(message, help)
                    .at(listener.url.text.span(), "needs a certificate and a key"),
            )
        }
        (has_cert, _) => {
            let (given, missing) = if has_cert {
                (cert, side.key)
            } else {
                (key, side.cert)
            };
            Some(
                refusal(
                    format!("{given} is set without `{missing}`"),
                    format!("set `{missing}` too"),
                )
                .at(given.place, "half of a key pair"),
            )
        }
    }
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
    (config.serves_tls(Side::CLIENT) && !text.split(',').any(|name| HTTP2_CIPHERS.contains(&name)))
        .then(|| {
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
    (name.is_filled()?
        && host.is_filled()?
        && config.serves_tls(Side::PEER)
        && !config.self_signs(Side::PEER)?)
    .then(|| {
        Refusal::conflict(
            &[name, host],
            format!("{name} and {host} exclude each other"),
            "keep one of them",
        )
    })
}

fn validity(config: &Config) -> Option<Refusal> {
    let validity = config
        .given("self-signed-cert-validity")
        .filter(|validity| validity.as_int() == Some(0))?;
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
