//! Holds the causes against what `check` finds in the manifests.

use super::{Cause, Diagnosis, Verdict};
use crate::engine::{Finding, Report};
use crate::rules::{self, Severity};

/// `has_previous` says whether the change rules had anything to compare with.
pub(crate) fn confirm(diagnosis: &mut Diagnosis, mut report: Report, has_previous: bool) {
    diagnosis.errors.append(&mut report.errors);
    diagnosis.notes.append(&mut report.notes);
    diagnosis.unchecked = report.unchecked;
    if report.workloads.is_empty() {
        let note = "no etcd was found in the manifests, so they confirm nothing";
        diagnosis.notes.push(note.to_owned());
        return;
    }
    for cause in diagnosis.causes.iter_mut().chain(&mut diagnosis.also_seen) {
        cause.manifests = Some(verdict(cause, &report.findings, has_previous));
        settle(cause);
    }

    // What seemed a mere effect is a cause if the manifests have an error of its own for it.
    for cause in std::mem::take(&mut diagnosis.also_seen) {
        let is_new = |finding: &Finding| is_error(finding) && !is_cited(diagnosis, finding);
        if cause.confirmations().iter().any(is_new) {
            diagnosis.causes.push(cause);
        } else {
            diagnosis.also_seen.push(cause);
        }
    }
    let is_proved = |cause: &Cause| cause.confirmations().iter().any(is_error);
    (diagnosis.causes).sort_by_key(|cause| (cause.kind, !is_proved(cause)));
    (report.findings).retain(|finding| is_error(finding) && !is_cited(diagnosis, finding));
    diagnosis.other_findings = report.findings;
}

fn verdict(cause: &Cause, findings: &[Finding], has_previous: bool) -> Verdict {
    let mut verdict = Verdict::default();
    for rule in &cause.rules {
        let before = verdict.confirmed.len();
        let found = findings.iter().filter(|finding| finding.rule == rule);
        verdict.confirmed.extend(found.cloned());
        if verdict.confirmed.len() > before {
            continue;
        }
        if !has_previous && rules::page(rule).is_some_and(|page| page.family == "changes") {
            verdict.needs_previous.push(rule.clone());
        } else {
            verdict.not_confirmed.push(rule.clone());
        }
    }
    verdict.confirmed.sort_by_key(|finding| !is_error(finding));
    verdict
}

/// An error for one of the explanations decides between them. A warning may never strike.
fn settle(cause: &mut Cause) {
    let is_explanation = |rule: &&str| cause.explanations.iter().any(|known| known.id == *rule);
    let errors = cause.confirmations().iter().filter(|found| is_error(found));
    if let Some(rule) = errors.map(|finding| finding.rule).find(is_explanation) {
        cause.id = rule;
        cause.explanations.retain(|known| known.id == rule);
        cause.settle = None;
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

fn is_cited(diagnosis: &Diagnosis, finding: &Finding) -> bool {
    let mut rules = diagnosis.causes.iter().flat_map(|cause| &cause.rules);
    rules.any(|rule| rule == finding.rule)
}
