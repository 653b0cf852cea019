//! `--auth-token`: a token type and its options.

use std::collections::HashMap;

use crate::etcd::{Config, Reason, Refusal, Version, values};

pub(super) fn check(config: &Config) -> Option<Refusal> {
    let token = config.given("auth-token")?;
    let problem = validate(token.value.known()?, config.release()).err()?;
    // The value is not shown: this flag is often mistaken for a place to put a token.
    let help = "write `simple`, or `jwt,priv-key=FILE,sign-method=RS256,ttl=10m`";
    Some(
        Refusal::new(
            Reason::InvalidValue,
            token.name,
            format!("{token} {problem}"),
            help,
        )
        .at(token.place, "etcd exits on its value"),
    )
}

fn validate(text: &str, release: Version) -> Result<(), &'static str> {
    let mut parts = text.split(',');
    let kind = parts.next().unwrap_or_default();
    if !matches!(kind, "simple" | "jwt" | "") {
        return Err("names no token type that etcd has");
    }
    let mut options = HashMap::new();
    for option in parts {
        let (key, value) = option
            .split_once('=')
            .filter(|(_, value)| !value.contains('='))
            .ok_or("has an option that is not written as `key=value`")?;
        if options.insert(key, value).is_some() {
            return Err("repeats an option");
        }
    }
    if kind != "jwt" {
        return Ok(());
    }
    options.retain(|_, value| !value.is_empty());
    if options
        .get("ttl")
        .is_some_and(|ttl| values::duration(ttl).is_none())
    {
        return Err("has a `ttl` that is not a duration");
    }
    let method = options.get("sign-method").copied().unwrap_or_default();
    let keys: &[&str] = match method.split_at_checked(2) {
        Some(("HS", "256" | "384" | "512")) => &["priv-key"],
        Some(("RS" | "PS" | "ES", "256" | "384" | "512")) => &["priv-key", "pub-key"],
        _ if method == "EdDSA" && release.minor >= 6 => &["priv-key", "pub-key"],
        _ => return Err("has no `sign-method` that etcd supports"),
    };
    if keys.iter().any(|key| options.contains_key(key)) {
        Ok(())
    } else {
        Err("lacks the key that its `sign-method` needs")
    }
}
