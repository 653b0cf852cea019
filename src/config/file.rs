//! The file as it is written. `etcdlint.schema.json` says the same to editors.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::facts::FactEntries;
use super::values::{List, Placeholder, RuleId};
use crate::engine::{Level, ObjectPattern};
use crate::rules;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct File {
    version: Option<u32>,
    pub(super) facts: FactEntries,
    pub(super) overrides: Vec<OverrideEntry>,
    pub(super) rules: BTreeMap<RuleId, Level>,
    pub(super) exclude: List<String>,
    pub(super) placeholders: List<Placeholder>,
    pub(super) ignore: Vec<IgnoreEntry>,
    pub(super) ignore_annotation: Option<bool>,
    pub(super) charts: Vec<ChartEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OverrideEntry {
    pub(super) paths: List<String>,
    pub(super) facts: FactEntries,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct IgnoreEntry {
    #[serde(default)]
    pub(super) rules: List<RuleId>,
    #[serde(default)]
    pub(super) object: ObjectPattern,
    #[serde(default)]
    pub(super) paths: List<String>,
    pub(super) reason: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ChartEntry {
    pub(super) path: PathBuf,
    pub(super) release: Option<String>,
    #[serde(default)]
    pub(super) values: List<PathBuf>,
    #[serde(default)]
    pub(super) set: List<String>,
    #[serde(default)]
    pub(super) set_string: List<String>,
    #[serde(default)]
    pub(super) facts: FactEntries,
}

impl File {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let file: Option<Self> =
            yaml_serde::from_str(text).map_err(|error| with_suggestion(&error.to_string()))?;
        let file = file.unwrap_or_default();
        match file.version {
            None | Some(1) => Ok(file),
            Some(other) => Err(format!(
                "this etcdlint reads `version: 1`, not `version: {other}`"
            )),
        }
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c` at line 1" into a suggestion.
fn with_suggestion(message: &str) -> String {
    let rewritten = || {
        let (path, rest) = message.split_once("unknown field `")?;
        let (key, rest) = rest.split_once("`, expected ")?;
        let (expected, place) = rest.rsplit_once('`')?;
        let known = || expected.split('`').skip(1).step_by(2);
        let fact = rules::nearest(key, FactEntries::KEYS.into_iter());
        let hint = match (rules::nearest(key, known()), fact) {
            (Some(nearest), _) => format!("did you mean `{nearest}`?"),
            (None, Some(fact)) if known().any(|key| key == "facts") => {
                format!("did you mean `{fact}` under `facts`?")
            }
            _ => format!("expected {expected}`"),
        };
        Some(format!("{path}unknown key `{key}`{place}; {hint}"))
    };
    rewritten().unwrap_or_else(|| message.replace("a nonzero u32", "a whole number from 1"))
}
