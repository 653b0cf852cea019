//! Which findings are reported, and how severely.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use super::paths::Paths;
use super::{Finding, InputError, ObjectId, Report, Settings};
use crate::rules::{self, Severity};

pub(super) const ANNOTATION: &str = "etcdlint/ignore";

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// The rules that do not run as their pages say.
    pub(crate) levels: BTreeMap<&'static str, Level>,
    pub(crate) ignores: Vec<Ignore>,
    /// The `etcdlint/ignore` annotation silences nothing.
    pub(crate) annotations_off: bool,
}

/// What becomes of a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    /// Reported as severely as the rule judges them.
    On,
    Warning,
    Error,
}

/// Silences the findings that meet all its conditions.
#[derive(Clone, Debug)]
pub(crate) struct Ignore {
    /// Empty for every rule.
    pub(crate) rules: Vec<&'static str>,
    pub(crate) object: ObjectPattern,
    /// Matches the file or the Helm template of a finding.
    pub(crate) paths: Option<Paths>,
    /// Says which ignore this is, should it match nothing.
    pub(crate) description: String,
}

/// Matches the objects that have every field that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ObjectPattern {
    pub(crate) kind: Option<String>,
    pub(crate) namespace: Option<String>,
    pub(crate) name: Option<String>,
}

impl ObjectPattern {
    fn matches(&self, object: &ObjectId) -> bool {
        (self.kind.as_ref()).is_none_or(|kind| kind.eq_ignore_ascii_case(&object.kind))
            && (self.namespace.is_none() || self.namespace == object.namespace)
            && self.name.as_ref().is_none_or(|name| *name == object.name)
    }
}

impl Ignore {
    fn matches(&self, finding: &Finding) -> bool {
        let in_paths = |paths: &Paths| {
            let template = finding.template.as_deref();
            paths.contains(&finding.location.file)
                || template.is_some_and(|template| paths.matches(Path::new(template)))
        };
        (self.rules.is_empty() || self.rules.contains(&finding.rule))
            && self.object.matches(&finding.object)
            && self.paths.as_ref().is_none_or(in_paths)
    }
}

impl Policy {
    pub(crate) fn level(&self, rule: &str) -> Level {
        match self.levels.get(rule) {
            Some(&level) => level,
            None if rules::is_opt_in(rule) => Level::Off,
            None => Level::On,
        }
    }

    /// Points out the ignores that do nothing. Only the caller knows when a run is complete, so
    /// this is no part of [`apply`].
    pub(crate) fn audit(&self, report: &mut Report) {
        for (index, ignore) in self.ignores.iter().enumerate() {
            if !report.used_ignores.contains(&index) {
                let note = format!("{} matches nothing in this run", ignore.description);
                report.notes.push(note);
            }
        }
        let annotated = report.workloads.iter().flat_map(|w| &w.annotated_ignores);
        for (id, place) in annotated {
            if let Err(problem) = rules::resolve_id(id) {
                report.errors.push(InputError {
                    file: place.file.clone(),
                    line: Some(place.line),
                    message: format!("`{ANNOTATION}`: {problem}"),
                });
            }
        }
    }
}

/// Drops the findings that are switched off or ignored, and applies severity overrides.
pub(super) fn apply(report: &mut Report, settings: &Settings) {
    let policy = &settings.policy;
    let mut found = BTreeSet::new();
    for mut finding in std::mem::take(&mut report.findings) {
        found.insert((finding.workload, finding.rule));
        let ignores = policy.ignores.iter().enumerate();
        let mut ignored = false;
        for (index, _) in ignores.filter(|(_, ignore)| ignore.matches(&finding)) {
            report.used_ignores.insert(index);
            ignored = true;
        }
        finding.severity = match policy.level(finding.rule) {
            Level::Off => continue,
            Level::On => finding.severity,
            Level::Warning => Severity::Warning,
            Level::Error => Severity::Error,
        };
        if ignored || (finding.annotated && !policy.annotations_off) {
            report.ignored += 1;
        } else {
            report.findings.push(finding);
        }
    }
    note_idle_annotations(report, policy, &found);
}

fn note_idle_annotations(
    report: &mut Report,
    policy: &Policy,
    found: &BTreeSet<(Option<usize>, &str)>,
) {
    for (index, workload) in report.workloads.iter().enumerate() {
        for (id, place) in &workload.annotated_ignores {
            let why = if policy.annotations_off {
                "has no effect: the annotation is turned off"
            } else if rules::resolve_id(id).is_ok() && !found.contains(&(Some(index), id.as_str()))
            {
                "matches nothing in this run"
            } else {
                continue;
            };
            let (file, line) = (&place.file, place.line);
            let note = format!("{file}:{line}: `{ANNOTATION}: {id}` {why}");
            report.notes.push(note);
        }
    }
}
