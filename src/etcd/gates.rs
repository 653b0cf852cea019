//! `--feature-gates`, from `rules/data/feature-gates.tsv`.

use super::{Reason, Refusal, Setting, Version, values};
use crate::value::Text;

fn cell(gate: &str, column: &str) -> Option<&'static str> {
    let mut rows = include_str!("../../rules/data/feature-gates.tsv")
        .lines()
        .map(|line| line.split('\t'));
    let column = rows.next()?.position(|name| name == column)?;
    rows.find(|row| row.clone().next() == Some(gate))?
        .nth(column)
}

fn exists(gate: &str, release: Version) -> bool {
    cell(gate, &format!("in_3.{}", release.minor)) == Some("yes")
}

/// The gate that sets all gates of this one's stage. Those that are on by default are beta.
pub(super) fn group(gate: &str) -> &'static str {
    if cell(gate, "default") == Some("true") {
        "AllBeta"
    } else {
        "AllAlpha"
    }
}

/// The value that the setting gives to a gate.
pub(super) fn value(setting: &Setting, gate: &str) -> Option<bool> {
    let mut pairs = setting
        .value
        .known()?
        .split(',')
        .filter_map(|pair| pair.split_once('='));
    values::boolean(pairs.rfind(|(name, _)| name.trim() == gate)?.1.trim())
}

pub(super) fn check(setting: &Setting, release: Version) -> Option<Refusal> {
    setting.value.known()?;
    let refuse = |part: &Text, problem: &str, help: &str| {
        Some(Refusal::of_value(
            Reason::InvalidValue,
            setting,
            part,
            problem,
            help,
        ))
    };
    setting
        .value
        .split(',')
        .filter(|pair| !pair.is_empty())
        .find_map(|pair| match pair.split_once('=') {
            None => refuse(
                &pair,
                "has no value",
                "write each gate as `Name=true` or `Name=false`",
            ),
            Some((_, value)) if values::boolean(value.raw().trim()).is_none() => {
                refuse(&value, "is not a boolean", "write `true` or `false`")
            }
            Some((name, _)) if !exists(name.raw().trim(), release) => refuse(
                &name,
                &format!("is no feature gate of etcd 3.{}", release.minor),
                "remove it, or correct its name; `etcd --help` lists the gates",
            ),
            Some(_) => None,
        })
}
