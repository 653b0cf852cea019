//! Puts causes before their effects.

use super::subject::Subject;
use super::tally::Sighting;
use super::{Cause, Diagnosis, Explanation};
use crate::rules::{Guide, Kind, Signature};

pub(super) fn rank(
    mut found: Vec<(&Guide, &Signature, Sighting)>,
    guides: &[Guide],
    namespace: Option<&str>,
) -> Diagnosis {
    // Within a kind, what leaves less open comes first, and a second clue narrows more than one.
    found.sort_by_key(|(_, signature, sighting)| {
        let openness = (!signature.or.is_empty(), signature.with.is_empty());
        let place = (sighting.input, sighting.evidence.line);
        (signature.kind, openness, signature.or.len(), place)
    });
    let mut diagnosis = Diagnosis::default();
    for (guide, signature, sighting) in found {
        let cause = describe(guide, signature, sighting, guides, namespace);
        let mut earlier = diagnosis.causes.iter().chain(&diagnosis.also_seen);
        if earlier.any(|earlier| restates(&cause, earlier)) {
            continue;
        }
        if (diagnosis.causes.iter()).any(|better| accounts_for(better, &cause)) {
            diagnosis.also_seen.push(cause);
        } else {
            diagnosis.causes.push(cause);
        }
    }
    diagnosis
}

/// A signature with a condition quotes the same words as the plain one that it narrows.
fn restates(cause: &Cause, earlier: &Cause) -> bool {
    let (a, b) = (&cause.evidence, &earlier.evidence);
    (&a.file, a.line, &a.text) == (&b.file, b.line, &b.text)
}

fn accounts_for(better: &Cause, cause: &Cause) -> bool {
    let is_candidate = |id: &str| cause.explanations.iter().any(|known| known.id == id);
    let mut candidates = better.explanations.iter();
    match cause.kind {
        Kind::Fatal | Kind::Fault => {
            better.id == cause.id || (better.is_settled() && is_candidate(better.id))
        }
        _ => better.kind < cause.kind || candidates.any(|known| is_candidate(known.id)),
    }
}

fn describe(
    guide: &Guide,
    signature: &Signature,
    sighting: Sighting,
    guides: &[Guide],
    namespace: Option<&str>,
) -> Cause {
    let others = (signature.or.iter()).filter_map(|id| guides.iter().find(|guide| guide.id == id));
    let pages: Vec<&Guide> = [guide].into_iter().chain(others).collect();
    let mut rules: Vec<String> = guide.rules.clone();
    for page in pages.iter().filter(|page| !page.is_runtime) {
        if !rules.iter().any(|rule| rule == page.id) {
            rules.push(page.id.to_owned());
        }
    }
    let explanation = |page: &&Guide| Explanation {
        id: page.id,
        summary: page.summary.clone(),
        runtime: page.is_runtime,
    };
    let command = |command: &String| fill_in(command, &sighting.subject, namespace);
    Cause {
        id: guide.id,
        kind: signature.kind,
        message: signature.says.clone(),
        count: sighting.count,
        explanations: pages.iter().map(explanation).collect(),
        settle: signature.settle.clone(),
        help: signature.help.clone(),
        next: signature.next.iter().map(command).collect(),
        evidence: sighting.evidence,
        rules,
        manifests: None,
    }
}

/// Puts the names that the text gives in place of a command's placeholders.
fn fill_in(command: &str, subject: &Subject, namespace: Option<&str>) -> String {
    let is_member = |pod: &&str| !subject.is_foreign && !pod.contains("operator");
    let pod = subject.pod.as_deref().filter(is_member);
    let own_namespace = subject.namespace.as_deref().filter(|_| !subject.is_foreign);
    let names = [
        ("NAMESPACE", own_namespace.or(namespace)),
        ("POD", pod),
        ("NODE", subject.node.as_deref()),
    ];
    let replace = |command: String, (placeholder, name): (&str, Option<&str>)| {
        command.replace(placeholder, name.unwrap_or(placeholder))
    };
    names.into_iter().fold(command.to_owned(), replace)
}
