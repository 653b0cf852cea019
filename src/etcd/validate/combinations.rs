//! Values that only make sense together: timing, compaction, bootstrap and the rest.

use crate::etcd::config::DISCOVERY_FLAGS;
use crate::etcd::{Config, Flag, MemberList, Reason, Refusal, Source, gates, values};

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    let checks = [
        version,
        timing,
        compaction,
        bootstrap,
        member_list,
        advertising,
        auth_token,
        leases,
        successors,
        v2,
        directories,
    ];
    checks.into_iter().filter_map(|check| check(config))
}

fn version(config: &Config) -> Option<Refusal> {
    let version = config
        .given("version")
        .filter(|version| version.source == Source::Flag && version.is_on())?;
    let refusal = Refusal::new(
        Reason::StrayArgument,
        "version",
        "`--version` makes etcd print its version and exit",
        "remove it",
    );
    Some(refusal.at(version.place, "etcd exits on this"))
}

fn timing(config: &Config) -> Option<Refusal> {
    let (heartbeat, election) = (
        config.get("heartbeat-interval"),
        config.get("election-timeout"),
    );
    if let Some(zero) = [&heartbeat, &election]
        .into_iter()
        .find(|setting| setting.as_int() == Some(0))
    {
        return Some(Refusal::invalid(
            zero,
            "must be above zero",
            "remove it to get the default",
        ));
    }
    let timeout = election.as_int()?;
    if timeout > 50_000 {
        return Some(Refusal::invalid(
            &election,
            "is above the most that etcd allows, 50000",
            "lower it; the unit is milliseconds",
        ));
    }
    let beat = heartbeat.as_int().filter(|beat| timeout < 5 * beat)?;
    let message = format!(
        "the election timeout, {} ms, is less than five heartbeats of {} ms",
        election.value, heartbeat.value
    );
    let help = if heartbeat.value.is_secret() {
        "raise the election timeout".to_owned()
    } else {
        format!(
            "set `election-timeout` to at least {}; ten heartbeats is usual",
            5 * beat
        )
    };
    Some(Refusal::conflict(&[&election, &heartbeat], message, help))
}

fn compaction(config: &Config) -> Option<Refusal> {
    let (mode, retention) = (
        config.get("auto-compaction-mode"),
        config.get("auto-compaction-retention"),
    );
    let empty_allowed = config.release().minor < 6;
    if mode.value.known().is_some_and(|mode| {
        !matches!(mode, "periodic" | "revision") && !(mode.is_empty() && empty_allowed)
    }) {
        return Some(Refusal::invalid(
            &mode,
            "is not a compaction mode",
            "write `periodic` or `revision`",
        ));
    }
    let text = retention
        .value
        .known()
        .filter(|text| !text.is_empty() && !text.parse::<i64>().is_ok_and(|count| count >= 0))?;
    if values::duration(text).is_none() {
        return Some(Refusal::invalid(
            &retention,
            "is neither a whole number nor a duration",
            "write hours or minutes, such as `24h`; there is no unit for days",
        ));
    }
    mode.value.is_empty().then(|| {
        Refusal::invalid(
            &retention,
            "needs a compaction mode",
            "set `auto-compaction-mode` to `periodic`",
        )
    })
}

fn bootstrap(config: &Config) -> Option<Refusal> {
    let filled = |flag: &&str| {
        config
            .given(flag)
            .filter(|setting| setting.is_filled() == Some(true))
    };
    let methods: Vec<_> = ["initial-cluster"]
        .iter()
        .chain(&DISCOVERY_FLAGS[..3])
        .filter_map(filled)
        .collect();
    if let [first, second, ..] = methods[..] {
        let message = format!(
            "{first} and {second} are two ways to find the members, and etcd takes only one"
        );
        return Some(Refusal::conflict(&methods, message, "remove one of them"));
    }
    let (token, endpoints) = (
        config.get("discovery-token"),
        config.get("discovery-endpoints"),
    );
    if token.is_filled()? != endpoints.is_filled()? {
        return Some(Refusal::conflict(
            &[&token, &endpoints],
            "`discovery-token` and `discovery-endpoints` work only together",
            "set both or neither",
        ));
    }
    let fallback = config
        .given("discovery-fallback")
        .filter(|fallback| fallback.value.raw() == "proxy" && config.release().minor >= 6)?;
    Some(Refusal::invalid(
        fallback,
        "needs the v2 proxy, which etcd 3.6 removed",
        "remove it",
    ))
}

fn member_list(config: &Config) -> Option<Refusal> {
    let list = config.given("initial-cluster")?;
    let (entry, problem) = MemberList::parse(&list.value, config.release()).err()?;
    let help =
        "write each member as `name=http://host:port`, with commas and no spaces between them";
    Some(Refusal {
        bootstrap_only: true,
        ..Refusal::of_value(Reason::InvalidUrl, list, &entry, problem, help)
    })
}

fn advertising(config: &Config) -> Option<Refusal> {
    let listen = config
        .given("listen-client-urls")
        .filter(|listen| listen.source != Source::ConfigFile && listen.is_filled() == Some(true))?;
    (config.get("advertise-client-urls").source == Source::Default).then(|| {
        let message = format!("{listen} is set, so etcd requires `advertise-client-urls` too");
        Refusal::conflict(
            &[listen],
            message,
            "set `advertise-client-urls` to the URL that clients use",
        )
    })
}

fn auth_token(config: &Config) -> Option<Refusal> {
    let token = config.given("auth-token")?;
    let mut parts = token.value.known()?.split(',');
    let kind = parts.next()?;
    let options: Vec<_> = parts
        .map(|option| option.split('=').collect::<Vec<_>>())
        .collect();
    let has = |name: &str| options.iter().any(|option| option[0] == name);
    let valid = options.iter().all(|option| option.len() == 2)
        && (matches!(kind, "simple" | "")
            || (kind == "jwt" && has("sign-method") && (has("priv-key") || has("pub-key"))));
    // The value is not shown: this flag is often mistaken for a place to put a token.
    let refusal = || {
        Refusal::new(
            Reason::InvalidValue,
            token.name,
            format!("{token} is not a token type with valid options"),
            "write `simple`, or `jwt,priv-key=FILE,sign-method=RS256`",
        )
    };
    (!valid).then(|| refusal().at(token.place, "etcd exits on its value"))
}

fn leases(config: &Config) -> Option<Refusal> {
    let gate_setting = config.get("feature-gates");
    gate_setting.value.known()?;
    let enabled = |flag: &'static str, gate: &str| {
        let setting = config.get(flag);
        match gates::value(&gate_setting, gate)
            .or_else(|| gates::value(&gate_setting, "AllAlpha").filter(|_| !setting.is_written()))
        {
            Some(on) => Some((on, gate_setting.clone())),
            None if setting.value.is_empty() => Some((false, setting)),
            None => Some((setting.as_bool()?, setting)),
        }
    };
    let (persist, setting) = enabled(
        "experimental-enable-lease-checkpoint-persist",
        "LeaseCheckpointPersist",
    )?;
    (persist && !enabled("experimental-enable-lease-checkpoint", "LeaseCheckpoint")?.0).then(|| {
        Refusal::conflict(
            &[&setting],
            "lease checkpoints are to be persisted, but are not enabled",
            "enable lease checkpoints too",
        )
    })
}

/// etcd 3.6 has both an `experimental-` flag and what replaces it, and refuses the pair.
fn successors(config: &Config) -> Option<Refusal> {
    let gate_setting = config.given("feature-gates");
    config
        .iter()
        .filter(|old| old.is_written() && old.name.starts_with("experimental-"))
        .find_map(|old| {
            let flag = Flag::named(old.name)?;
            let by_gate = gate_setting.filter(|setting| {
                flag.gate()
                    .is_some_and(|gate| gates::value(setting, gate).is_some())
            });
            let new = by_gate.or_else(|| config.given(flag.renamed()?.name))?;
            Some(Refusal::conflict(
                &[old, new],
                format!("{old} and {new} set the same thing, and etcd refuses the pair"),
                format!("remove {old}"),
            ))
        })
}

fn v2(config: &Config) -> Option<Refusal> {
    if let Some(time) = [
        "experimental-compact-hash-check-time",
        "compact-hash-check-time",
    ]
    .iter()
    .find_map(|flag| config.given(flag))
        && values::duration(time.value.raw()).is_some_and(|nanoseconds| nanoseconds <= 0.0)
    {
        return Some(Refusal::invalid(
            time,
            "must be above zero",
            "remove it to get the default",
        ));
    }
    let (enable, stage) = (config.given("enable-v2")?, config.given("v2-deprecation")?);
    (enable.is_on() && stage.value.known()? != "not-yet").then(|| {
        Refusal::conflict(
            &[enable, stage],
            format!("{enable} turns on the v2 API that {stage} turns off"),
            "remove one of them",
        )
    })
}

fn directories(config: &Config) -> Option<Refusal> {
    let (wal, data) = (config.given("wal-dir")?, config.get("data-dir"));
    (wal.value.known()?.trim_end_matches('/') == data.value.known()?.trim_end_matches('/')).then(
        || {
            Refusal::conflict(
                &[wal, &data],
                format!("{wal} is the data directory itself"),
                "remove it, or give the log a directory of its own",
            )
        },
    )
}
