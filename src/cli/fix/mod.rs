//! `--fix` and `--diff`: applies the edits that findings offer, as far as they do no harm.

mod diff;
mod edit;
mod rewrites;
mod write;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::plan::Job;
use crate::engine::{self, Edit, Fix, Input, ObjectId, Policy, Settings};
use crate::rules::Severity;
use edit::edited;
use rewrites::{Rewrite, Rewrites};

/// A fix may uncover another, but not without end.
const MOST_ROUNDS: usize = 32;

pub(super) struct Fixer<'a> {
    job: &'a Job,
    files: &'a HashMap<String, PathBuf>,
    allow_unsafe: bool,
}

/// The inputs after some fixes, and what is wrong with them.
#[derive(Clone)]
struct Draft {
    inputs: Vec<Input>,
    /// The title of each fix that was applied, by file.
    applied: BTreeMap<String, Vec<String>>,
    offered: Vec<Fix>,
    errors: HashMap<Fault, usize>,
    unreadable: usize,
    workloads: usize,
}

/// An error's rule, file and object. Its line and message may change with any edit.
type Fault = (&'static str, String, ObjectId);

impl Draft {
    fn is_no_worse_than(&self, other: &Self) -> bool {
        let was_there = |(fault, now)| other.errors.get(fault).is_some_and(|before| now <= before);
        self.errors.iter().all(was_there)
            && self.unreadable <= other.unreadable
            && self.workloads == other.workloads
    }
}

impl<'a> Fixer<'a> {
    /// Only `files` are changed.
    pub(super) fn new(
        job: &'a Job,
        files: &'a HashMap<String, PathBuf>,
        allow_unsafe: bool,
    ) -> Self {
        Self {
            job,
            files,
            allow_unsafe,
        }
    }

    pub(super) fn run(&self) -> Rewrites {
        let mut draft = self.judge(self.job.inputs.clone(), BTreeMap::new());
        for _ in 0..MOST_ROUNDS {
            match self.all_at_once(&draft).or_else(|| self.by_halves(&draft)) {
                Some(better) => draft = better,
                None => break,
            }
        }
        let inputs = draft.inputs.into_iter().enumerate();
        let changed = inputs.filter_map(|(index, input)| {
            let before = self
                .job
                .inputs
                .get(index)
                .filter(|old| old.bytes != input.bytes)?;
            Some(Rewrite {
                index,
                path: self.files.get(&input.name)?.clone(),
                titles: draft.applied.remove(&input.name)?,
                before: before.bytes.clone(),
                after: input,
            })
        });
        Rewrites {
            files: changed.collect(),
            refused: draft.offered.into_iter().map(|fix| fix.title).collect(),
        }
    }

    /// Only the end result is judged: one fix may uncover an error that the next removes.
    fn all_at_once(&self, start: &Draft) -> Option<Draft> {
        let mut draft = self.apply(start, &start.offered)?;
        for _ in 0..MOST_ROUNDS {
            match self.apply(&draft, &draft.offered) {
                Some(next) => draft = next,
                None => return draft.is_no_worse_than(start).then_some(draft),
            }
        }
        None
    }

    /// Finds the harmless fixes. Halving the set means that one bad fix among many costs few runs.
    fn by_halves(&self, start: &Draft) -> Option<Draft> {
        let mut accepted: Vec<Fix> = Vec::new();
        let mut best = None;
        let mut groups = vec![&start.offered[..]];
        while let Some(group) = groups.pop() {
            let trial = [&accepted, group].concat();
            let is_progress = |draft: &Draft| draft.offered.len() < start.offered.len();
            match self
                .apply(start, &trial)
                .filter(|d| d.is_no_worse_than(start) && is_progress(d))
            {
                Some(draft) => (accepted, best) = (trial, Some(draft)),
                None if group.len() > 1 => {
                    let (first, second) = group.split_at(group.len() / 2);
                    groups.extend([second, first]);
                }
                None => {}
            }
        }
        best
    }

    /// `None` if nothing changes. A fix that overlaps an earlier one waits for the next round.
    fn apply(&self, draft: &Draft, fixes: &[Fix]) -> Option<Draft> {
        let mut edits: HashMap<&str, Vec<&Edit>> = HashMap::new();
        let mut applied = draft.applied.clone();
        for fix in fixes {
            let clashes = |edit: &Edit| {
                let taken = edits.get(edit.file.as_str());
                taken.is_some_and(|taken| taken.iter().any(|other| overlap(edit, other)))
            };
            if fix.edits.iter().any(clashes) {
                continue;
            }
            for (index, edit) in fix.edits.iter().enumerate() {
                if fix.edits[..index]
                    .iter()
                    .all(|earlier| earlier.file != edit.file)
                {
                    applied
                        .entry(edit.file.clone())
                        .or_default()
                        .push(fix.title.clone());
                }
                edits.entry(&edit.file).or_default().push(edit);
            }
        }
        if edits.is_empty() {
            return None;
        }
        let mut inputs = draft.inputs.clone();
        let mut changed = false;
        for input in &mut inputs {
            if let Some(edits) = edits.remove(input.name.as_str()) {
                let bytes = edited(&input.bytes, edits)?;
                changed |= bytes != input.bytes;
                input.bytes = bytes;
            }
        }
        changed.then(|| self.judge(inputs, applied))
    }

    /// An error counts even where the user ignores its rule: etcd would fail all the same.
    fn judge(&self, inputs: Vec<Input>, applied: BTreeMap<String, Vec<String>>) -> Draft {
        let check = |settings| engine::check(inputs.clone(), self.job.previous.clone(), settings);
        let report = check(&self.job.settings);
        let strict = Settings {
            policy: Policy {
                annotations_off: true,
                ..Policy::default()
            },
            ..self.job.settings.clone()
        };
        let mut errors = HashMap::new();
        for finding in report.findings.iter().chain(&check(&strict).findings) {
            if finding.severity == Severity::Error {
                let fault = (
                    finding.rule,
                    finding.location.file.clone(),
                    finding.object.clone(),
                );
                *errors.entry(fault).or_default() += 1;
            }
        }
        let is_allowed = |fix: &Fix| {
            (fix.safe || self.allow_unsafe)
                && fix.edits.iter().all(|e| self.files.contains_key(&e.file))
        };
        let fixes = report.findings.into_iter().filter_map(|finding| {
            let fix = finding.fix?;
            let title = format!("{} ({})", fix.title, finding.rule);
            Some(Fix { title, ..fix })
        });
        Draft {
            offered: fixes.filter(is_allowed).collect(),
            unreadable: report.errors.len(),
            workloads: report.workloads.len(),
            inputs,
            applied,
            errors,
        }
    }
}

/// Two insertions at one place count too, since their order would be a guess.
fn overlap(a: &Edit, b: &Edit) -> bool {
    a.bytes.start == b.bytes.start || (a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end)
}
