//! What users read in kubectl and Helm.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use super::change::Change;
use super::decision::{Excuse, Judged};
use super::object::INPUT_NAME;
use crate::engine::Finding;
use crate::report::visible;

/// The API server cuts each warning to this once their sum passes 4,096, and drops the rest.
const WARNING_BYTES: usize = 256;
/// Leaves a quarter of that sum to the API server's own warnings and to other webhooks.
const MAX_WARNINGS: usize = 12;
const DENIAL_LINE_BYTES: usize = 1000;
const MAX_DENIAL_ERRORS: usize = 10;

/// Text that is safe on a terminal, and that the API server will not drop as a warning.
pub(super) fn one_line(text: &str, max_bytes: usize) -> Cow<'_, str> {
    let text = visible(text);
    if text.len() <= max_bytes {
        return text;
    }
    Cow::Owned(text[..text.floor_char_boundary(max_bytes - 3)].to_owned() + "...")
}

pub(super) fn not_checked(why: &str) -> String {
    let text = format!("etcdlint did not check this object: {why}");
    one_line(&text, WARNING_BYTES).into_owned()
}

/// One line for each finding that does not deny, errors first.
pub(super) fn warnings(findings: &[Judged]) -> Vec<String> {
    let mut shown: Vec<_> = findings.iter().filter(|judged| !judged.denies()).collect();
    shown.sort_by_key(|judged| judged.excuse.is_none());
    let mut left_out = 0;
    if shown.len() > MAX_WARNINGS {
        left_out = shown.split_off(MAX_WARNINGS - 1).len();
    }
    let mut lines: Vec<_> = shown.into_iter().map(warning).collect();
    if left_out > 0 {
        lines.push(format!(
            "etcdlint: {left_out} more findings; `etcdlint check` shows them all"
        ));
    }
    lines
}

fn warning(Judged { finding, excuse }: &Judged) -> String {
    let note = match excuse {
        None => "",
        Some(Excuse::WarnMode) => " (warn mode)",
        Some(Excuse::Operator) => " (allowed: an operator owns this)",
        Some(Excuse::Rollback) => " (allowed: a rollback)",
        Some(Excuse::AlreadyThere) => " (allowed: not new)",
        Some(Excuse::UnsettledContext) => " (allowed: rests on objects that may change)",
    };
    let Finding { severity, rule, .. } = finding;
    let mut line = format!("etcdlint {severity}[{rule}]{note}: {}", finding.message);
    let help = format!("; {}", finding.help);
    if line.len() + help.len() <= WARNING_BYTES {
        line += &help;
    }
    one_line(&line, WARNING_BYTES).into_owned()
}

/// `None` if nothing denies. `annotations` says whether `etcdlint/ignore` is honoured.
pub(super) fn denial(findings: &[Judged], change: &Change, annotations: bool) -> Option<String> {
    let denying = findings.iter().filter(|judged| judged.denies());
    let errors: Vec<_> = denying.map(|judged| &judged.finding).collect();
    let object = &errors.first()?.object;

    let mut text = String::new();
    let mut line = |line: &str| {
        let _ = writeln!(text, "{}", one_line(line, DENIAL_LINE_BYTES));
    };
    line(&match errors.len() {
        1 => format!("etcdlint found an error in {object}"),
        count => format!("etcdlint found {count} errors in {object}"),
    });
    for error in errors.iter().take(MAX_DENIAL_ERRORS) {
        line("");
        line(&format!("error[{}]: {}", error.rule, error.message));
        if let Some(field) = &error.field {
            line(&format!("  field: {field}"));
        }
        let inputs = error.labels.iter().map(|label| &label.location.file);
        for stored in inputs
            .filter(|name| *name != INPUT_NAME)
            .collect::<BTreeSet<_>>()
        {
            line(&format!("  given: the stored {stored}"));
        }
        line(&format!("  fix: {}", error.help));
    }
    line("");
    if errors.len() > MAX_DENIAL_ERRORS {
        line("`etcdlint check` shows the other errors.");
    }
    if let Some(advice) = helm_advice(change) {
        line(&advice);
    }

    let mut rules: Vec<_> = errors.iter().map(|error| error.rule).collect();
    rules.sort_unstable();
    rules.dedup();
    let annotate = if annotations {
        let (kind, rules) = (&object.kind, rules.join(","));
        format!("annotate the {kind} with `etcdlint/ignore: {rules}`, or ")
    } else {
        String::new()
    };
    let namespace = object.namespace.as_deref().unwrap_or("NAMESPACE");
    line(&format!(
        "To override, {annotate}run `kubectl label namespace {namespace} etcdlint/mode=warn`."
    ));
    text.pop();
    Some(text)
}

/// An upgrade that adds etcd to a release is a CREATE too, and that release must not be uninstalled.
fn helm_advice(change: &Change) -> Option<String> {
    let release = change.new.annotation("meta.helm.sh/release-name")?;
    let namespace = change.new.annotation("meta.helm.sh/release-namespace");
    let namespace = namespace.map_or_else(String::new, |name| format!(" -n {name}"));
    change.old.is_none().then(|| {
        format!(
            "If this was the release's first install, run `helm uninstall {release}{namespace}` \
             before you retry: Helm would render a retry as an upgrade of a running cluster."
        )
    })
}

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(one_line("ééééé", 10), "ééééé");
        assert_eq!(one_line("ééééé!", 10), "ééé...");
    }
}
