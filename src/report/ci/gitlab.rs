//! GitLab's code quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Places, description, fingerprints, fnv1a};
use crate::engine::Report;
use crate::report::{json, visible};
use crate::rules::Severity;

pub(crate) fn gitlab(out: &mut dyn Write, report: &Report, places: &Places) -> io::Result<()> {
    let findings = report
        .findings
        .iter()
        .zip(&places.findings)
        .zip(fingerprints(report));
    let findings = findings.map(|((finding, place), fingerprint)| {
        let [message, object, help] = description(finding);
        json!({
            "description": format!("{message} ({object}); {help}"),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "minor",
            },
            "location": {"path": place.file, "lines": {"begin": place.line}},
        })
    });
    // An empty report would show a file that could not be read as clean.
    let errors = report.errors.iter().map(|error| {
        let line = error.line.unwrap_or(1);
        json!({
            "description": visible(&error.message.replace('\n', ": ")),
            "check_name": "could-not-check",
            "fingerprint": format!("{:032x}", fnv1a(&[&error.file, &line.to_string(), &error.message])),
            "severity": "blocker",
            "location": {"path": error.file, "lines": {"begin": line}},
        })
    });
    json(out, &findings.chain(errors).collect::<Vec<Value>>())
}
