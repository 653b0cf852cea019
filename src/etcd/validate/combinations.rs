//! Values that only make sense together: timing, compaction, bootstrap and the rest.

use std::collections::HashSet;
use std::path::{Component, Path};

use crate::etcd::config::DISCOVERY_FLAGS;
use crate::etcd::{Config, MemberList, Reason, Refusal, Source, State, values};

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    let checks = [
        version,
        timing,
        compaction,
        bootstrap,
        discovery_service,
        member_list,
        derived_list,
        advertising,
        repeated_peer_url,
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
    // The defaults pass, and looking them up is most of the cost.
    (config.given("heartbeat-interval")).or(config.given("election-timeout"))?;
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
    let is_mode = |mode: &str| {
        matches!(
            (mode, config.release().minor),
            ("periodic" | "revision", _) | ("", ..6)
        )
    };
    if mode.value.known().is_some_and(|mode| !is_mode(mode)) {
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
    let Some(nanoseconds) = values::duration(text) else {
        return Some(Refusal::invalid(
            &retention,
            "is neither a whole number nor a duration",
            "write hours or minutes, such as `24h`; there is no unit for days",
        ));
    };
    (mode.value.is_empty() && nanoseconds != 0.0).then(|| {
        Refusal::invalid(
            &retention,
            "needs a compaction mode",
            "set `auto-compaction-mode` to `periodic`",
        )
    })
}

fn bootstrap(config: &Config) -> Option<Refusal> {
    let filled = |flag: &&'static str| {
        config
            .given(flag)
            .filter(|_| config.holds_something(flag) == Some(true))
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
    let fallback = config
        .given("discovery-fallback")
        .filter(|fallback| fallback.value.raw() == "proxy" && config.release().minor >= 6)?;
    Some(Refusal::invalid(
        fallback,
        "needs the v2 proxy, which etcd 3.6 removed",
        "remove it",
    ))
}

fn discovery_service(config: &Config) -> Option<Refusal> {
    let (token, endpoints) = (
        config.get("discovery-token"),
        config.get("discovery-endpoints"),
    );
    if token.is_filled()? != config.holds_something(endpoints.name)? {
        return Some(Refusal::conflict(
            &[&token, &endpoints],
            "`discovery-token` and `discovery-endpoints` work only together",
            "set both or neither",
        ));
    }
    let filled = |flag: &str| {
        config
            .given(flag)
            .filter(|setting| setting.is_filled() == Some(true))
    };
    let old = filled("discovery-proxy")?;
    let new = ["token", "cert", "key", "cacert", "user", "password"]
        .iter()
        .find_map(|part| filled(&format!("discovery-{part}")))?;
    Some(Refusal::conflict(
        &[old, new],
        format!("{old} is for v2 discovery and {new} for v3, and etcd refuses the mix"),
        format!("remove {old}"),
    ))
}

fn member_list(config: &Config) -> Option<Refusal> {
    let list = config
        .given("initial-cluster")
        .filter(|_| config.list.is_none())?;
    let (entry, problem) = MemberList::parse(&list.value, config.release()).err()?;
    let help =
        "write each member as `name=http://host:port`, with commas and no spaces between them";
    Some(Refusal {
        bootstrap_only: true,
        ..Refusal::of_value(Reason::InvalidUrl, list, &entry, problem, help)
    })
}

/// Without a member list etcd writes one from the name, and then has to parse it.
fn derived_list(config: &Config) -> Option<Refusal> {
    let (name, list) = (config.given("name")?, config.get("initial-cluster"));
    (list.source == Source::Default
        && !list.value.is_empty()
        && name.value.known()?.contains(['=', ',']))
    .then(|| Refusal {
        bootstrap_only: true,
        ..Refusal::invalid(
            name,
            "cannot stand in a member list",
            "choose a name without `=` or `,`",
        )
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

/// Where etcd keeps a repeated URL, no valid member list can match it.
fn repeated_peer_url(config: &Config) -> Option<Refusal> {
    let (advertised, urls) = (
        config.given("initial-advertise-peer-urls")?,
        config.peer_urls.as_ref()?,
    );
    advertised.value.known()?;
    let listed = config.list.as_ref()?.urls_of(&config.name).count();
    if config.state != Some(State::New) || !(1..urls.len()).contains(&listed) {
        return None;
    }
    let mut seen = HashSet::new();
    let repeated = urls.iter().find(|url| !seen.insert(url.key()))?;
    Some(Refusal {
        bootstrap_only: true,
        ..Refusal::of_value(
            Reason::InvalidUrl,
            advertised,
            &repeated.text,
            "is written twice",
            "keep one of them",
        )
    })
}

/// etcd empties the log's directory when it creates the log, after it has put other files in `member`.
fn directories(config: &Config) -> Option<Refusal> {
    let (wal, data) = (
        config
            .given("wal-dir")
            .filter(|wal| !wal.value.is_empty())?,
        config.get("data-dir"),
    );
    let (outer, inner) = (
        Path::new(wal.value.known()?),
        Path::new(data.value.known()?).join("member"),
    );
    let below = inner.strip_prefix(outer).ok()?;
    below
        .components()
        .all(|part| part != Component::ParentDir)
        .then(|| {
            Refusal::conflict(
                &[wal, &data],
                format!(
                    "{wal} contains the member's data, which etcd deletes when it creates its log"
                ),
                "remove it, or give the log a directory of its own",
            )
        })
}
