//! The log line of a decision. It names rules and fields, but quotes no value from a manifest.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;

use super::Decision;
use super::decision::Excuse;
use super::review::Request;
use super::wording::one_line;
use crate::rules::Severity;
use crate::webhook::cluster::FailedRead;

const MAX_TEXT_BYTES: usize = 256;
const MAX_ENTRIES: usize = 50;

#[derive(Serialize)]
pub(in crate::webhook) struct Record<'a> {
    decision: &'static str,
    reason: &'static str,
    uid: &'a str,
    operation: Cow<'a, str>,
    kind: Cow<'a, str>,
    namespace: Cow<'a, str>,
    name: Cow<'a, str>,
    user: Cow<'a, str>,
    dry_run: bool,
    findings: Vec<Entry<'a>>,
    ignored: usize,
    unchecked: Vec<Cow<'a, str>>,
    failed_reads: &'a [FailedRead],
    microseconds: u128,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'static str,
    severity: Severity,
    field: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excuse: Option<Excuse>,
}

impl<'a> Record<'a> {
    pub(in crate::webhook) fn new(
        request: &'a Request,
        decision: &'a Decision,
        took: Duration,
    ) -> Self {
        let text = |text: &'a String| one_line(text, MAX_TEXT_BYTES);
        let findings = decision.findings.iter().map(|judged| Entry {
            rule: judged.finding.rule,
            severity: judged.finding.severity,
            field: judged.finding.field.as_ref().map(text),
            excuse: judged.excuse,
        });
        let unchecked = decision.unchecked.iter().map(text);
        Self {
            decision: decision.outcome(),
            reason: decision.reason.name(),
            uid: &request.uid,
            operation: text(&request.operation),
            kind: text(&request.kind),
            namespace: text(&request.namespace),
            name: text(&request.name),
            user: text(&request.user),
            dry_run: request.dry_run,
            findings: findings.take(MAX_ENTRIES).collect(),
            ignored: decision.ignored,
            unchecked: unchecked.take(MAX_ENTRIES).collect(),
            failed_reads: &decision.failed_reads,
            microseconds: took.as_micros(),
        }
    }
}
