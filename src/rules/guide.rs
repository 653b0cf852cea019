//! What the pages say to someone whose etcd is already down. `check` reads none of it.

use serde::{Deserialize, Serialize};

use super::page::{RUNTIME_SOURCES, SOURCES, split};

/// A rule's page or a run-time cause's, as `diagnose` reads it.
#[derive(Debug, Deserialize)]
pub(crate) struct Guide {
    #[serde(skip)]
    pub(crate) id: &'static str,
    /// No manifest shows this cause, so it is not a rule.
    #[serde(skip)]
    pub(crate) is_runtime: bool,
    pub(crate) summary: String,
    /// The rules that guard against a run-time cause.
    #[serde(default)]
    pub(crate) rules: Vec<String>,
    #[serde(default)]
    pub(crate) signatures: Vec<Signature>,
    #[serde(skip)]
    pub(crate) body: &'static str,
}

/// Lines that point to a page. `docs/diagnose.md` describes the keys and the phrases.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    pub(crate) kind: Kind,
    pub(crate) says: String,
    #[serde(rename = "match")]
    pub(crate) phrases: Vec<String>,
    /// Any program could give this line, so it does not count for other pods.
    #[serde(default)]
    pub(crate) generic: bool,
    /// One of these must be somewhere in the input too.
    #[serde(default)]
    pub(crate) with: Vec<String>,
    /// A later line from the same pod that shows that the trouble has ended.
    #[serde(default)]
    pub(crate) until: Vec<String>,
    /// The same, before or after.
    #[serde(default)]
    pub(crate) unless: Vec<String>,
    /// Fewer lines than this are noise in the log of a running member.
    #[serde(default)]
    pub(crate) repeats: usize,
    /// Other pages that give the same lines.
    #[serde(default)]
    pub(crate) or: Vec<String>,
    pub(crate) settle: Option<String>,
    pub(crate) help: Option<String>,
    pub(crate) next: Vec<String>,
}

/// How much a line tells, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// Why a process stopped or could not start.
    Fatal,
    /// Something that is wrong in itself.
    Fault,
    /// A last line that no other signature knows.
    Unexplained,
    /// What many faults lead to.
    Symptom,
    /// Only that something is wrong.
    Status,
}

pub(crate) fn runtime_ids() -> impl Iterator<Item = &'static str> {
    RUNTIME_SOURCES.iter().map(|(id, _)| *id)
}

pub(crate) fn runtime_guide(id: &str) -> Option<Guide> {
    let source = RUNTIME_SOURCES.iter().find(|(known, _)| *known == id)?;
    parse(*source, true)
}

/// Every page, rules first.
pub(crate) fn guides() -> Vec<Guide> {
    let rules = SOURCES.iter().map(|source| parse(*source, false));
    let runtime = RUNTIME_SOURCES.iter().map(|source| parse(*source, true));
    rules.chain(runtime).flatten().collect()
}

fn parse((id, source): (&'static str, &'static str), is_runtime: bool) -> Option<Guide> {
    let (front_matter, body) = split(source)?;
    Some(Guide {
        id,
        is_runtime,
        body,
        ..yaml_serde::from_str(front_matter).ok()?
    })
}
