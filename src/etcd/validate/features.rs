//! Optional features: their gates, their `experimental-` flags, and the limits of their settings.

use super::logging;
use crate::etcd::{Config, Flag, Refusal, Setting, Source, gates, values};

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    [
        leases,
        successors,
        hash_check,
        corruption_check,
        learners,
        tracing,
        v2,
    ]
    .into_iter()
    .filter_map(|check| check(config))
}

/// The settings given under a flag's name and under its earlier `experimental-` name.
fn either_name<'a>(config: &'a Config, flag: &'a str) -> impl Iterator<Item = &'a Setting> {
    let is_earlier =
        move |setting: &&Setting| setting.name.strip_prefix("experimental-") == Some(flag);
    let earlier = config.iter().find(is_earlier).map(|setting| setting.name);
    earlier
        .into_iter()
        .chain([flag])
        .filter_map(|name| config.given(name))
}

fn nanoseconds(setting: &Setting) -> Option<f64> {
    values::duration(setting.value.known()?)
}

fn leases(config: &Config) -> Option<Refusal> {
    // The defaults pass, and looking them up is most of the cost.
    let concerns_leases =
        |name: &str| name == "feature-gates" || name.starts_with("experimental-enable-lease-");
    config
        .iter()
        .find(|setting| concerns_leases(setting.name))?;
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
    let persisting = "experimental-enable-lease-checkpoint-persist";
    match (
        enabled("experimental-enable-lease-checkpoint", "LeaseCheckpoint")?,
        enabled(persisting, "LeaseCheckpointPersist")?,
    ) {
        ((false, _), (true, setting)) => Some(Refusal::conflict(
            &[&setting],
            "lease checkpoints are to be persisted, but are not enabled",
            "enable lease checkpoints too",
        )),
        // The warning about this pair goes to a logger that does not exist under capnslog.
        ((true, setting), (false, _))
            if Flag::named(persisting)?.exists_in(config.release())
                && logging::uses_capnslog(config)? =>
        {
            Some(Refusal::conflict(
                &[&setting],
                format!("{setting} crashes etcd 3.4 with its default logger"),
                "add `--logger=zap`",
            ))
        }
        _ => None,
    }
}

/// etcd 3.6 has both an `experimental-` flag and what replaces it, and refuses the pair.
fn successors(config: &Config) -> Option<Refusal> {
    let gate_setting = config.given("feature-gates");
    config
        .iter()
        .filter(|old| old.is_written() && old.name.starts_with("experimental-"))
        .find_map(|old| {
            let flag = Flag::named(old.name)?;
            let new = match flag.gate() {
                Some(gate) => gate_setting.filter(|setting| mentions(setting, gate))?,
                None => config.given(flag.renamed()?.name)?,
            };
            // This one pair is compared by value, with zero for unset.
            if new.name == "warning-unary-request-duration"
                && (nanoseconds(old)? == 0.0 || nanoseconds(new)? == 0.0)
            {
                return None;
            }
            Some(Refusal::conflict(
                &[old, new],
                format!("{old} and {new} set the same thing, and etcd refuses the pair"),
                format!("remove {old}"),
            ))
        })
}

/// etcd searches the text for the gate's name. A flag's text has its groups spelled out by then.
fn mentions(gate_setting: &Setting, gate: &str) -> bool {
    let by_group = gate_setting.source != Source::ConfigFile
        && gates::value(gate_setting, gates::group(gate)).is_some();
    by_group || gate_setting.value.raw().contains(gate)
}

fn hash_check(config: &Config) -> Option<Refusal> {
    let time = either_name(config, "compact-hash-check-time")
        .find(|time| nanoseconds(time).is_some_and(|time| time <= 0.0))?;
    Some(Refusal::invalid(
        time,
        "must be above zero",
        "remove it to get the default",
    ))
}

fn corruption_check(config: &Config) -> Option<Refusal> {
    let time = either_name(config, "corrupt-check-time")
        .next()
        .filter(|_| config.release().minor >= 6)?;
    (nanoseconds(time)? < 0.0)
        .then(|| Refusal::invalid(time, "is negative", "write `0` to turn the check off"))
}

fn learners(config: &Config) -> Option<Refusal> {
    let most = config.given("max-learners")?;
    (most.as_int()? < 0).then(|| {
        Refusal::invalid(
            most,
            "is negative",
            "write the most learners that the cluster may have",
        )
    })
}

fn tracing(config: &Config) -> Option<Refusal> {
    either_name(config, "enable-distributed-tracing").find(|tracing| tracing.is_on())?;
    let rate = either_name(config, "distributed-tracing-sampling-rate").next()?;
    (!(0..=1_000_000).contains(&rate.as_int()?)).then(|| {
        Refusal::invalid(
            rate,
            "is not a rate per million",
            "write a number from 0 to 1000000",
        )
    })
}

fn v2(config: &Config) -> Option<Refusal> {
    let (enable, stage) = (config.given("enable-v2")?, config.given("v2-deprecation")?);
    (enable.is_on() && stage.value.known()? != "not-yet").then(|| {
        Refusal::conflict(
            &[enable, stage],
            format!("{enable} turns on the v2 API that {stage} turns off"),
            "remove one of them",
        )
    })
}
