//! SARIF 2.1.0.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Places, description, fingerprints, unchecked_text};
use crate::engine::{Finding, Label, Location, Report};
use crate::report::{json, visible};
use crate::rules;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(crate) fn sarif(out: &mut dyn Write, report: &Report, places: &Places) -> io::Result<()> {
    let ids: BTreeSet<&str> = report.findings.iter().map(|f| f.rule).collect();
    let findings = report
        .findings
        .iter()
        .zip(&places.findings)
        .zip(fingerprints(report));
    let results = findings.map(|((finding, place), fingerprint)| {
        let (primary, related) = locations(finding, place, places);
        json!({
            "ruleId": finding.rule,
            "ruleIndex": ids.range(..finding.rule).count(),
            "level": finding.severity,
            "message": message(&description(finding).join("\n")),
            "locations": [primary],
            "relatedLocations": related,
            "partialFingerprints": {"etcdlint/v1": fingerprint},
        })
    });
    let run = json!({
        "tool": {"driver": {
            "name": "etcdlint",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": ids.iter().map(|id| rule(id)).collect::<Vec<_>>(),
        }},
        "invocations": [{
            "executionSuccessful": report.errors.is_empty(),
            "toolExecutionNotifications": notifications(report),
        }],
        "columnKind": "unicodeCodePoints",
        "results": results.collect::<Vec<_>>(),
    });
    json(
        out,
        &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}),
    )
}

fn rule(id: &str) -> Value {
    rules::page(id).map_or(json!({"id": id}), |page| {
        json!({
            "id": id,
            "shortDescription": {"text": page.summary},
            "fullDescription": {"text": page.summary},
            "help": {"text": page.body, "markdown": page.body},
            "defaultConfiguration": {"level": page.severity, "enabled": !page.opt_in},
            "properties": {"tags": [page.family]},
        })
    })
}

fn locations(finding: &Finding, place: &Location, places: &Places) -> (Value, Vec<Value>) {
    let is_file = |label: &&Label| !places.rendered.contains(&label.location.file);
    let mut primary = location(&place.file, Some(place.line));
    primary["physicalLocation"]["region"]["startColumn"] = json!(place.column);
    if let Some(label) = finding.labels.first().filter(is_file) {
        primary["physicalLocation"]["region"] = region(label);
    }
    primary["logicalLocations"] = json!([{"fullyQualifiedName": finding.object.to_string()}]);
    let others = finding
        .labels
        .iter()
        .zip(0..)
        .skip(1)
        .filter(|(label, _)| is_file(label));
    let related = others.map(|(label, id)| {
        let mut related = location(&label.location.file, None);
        related["id"] = json!(id);
        related["physicalLocation"]["region"] = region(label);
        related["message"] = message(&visible(&label.text));
        related
    });
    (primary, related.collect())
}

fn region(label: &Label) -> Value {
    let Location { line, column, .. } = label.location;
    json!({"startLine": line, "startColumn": column, "endColumn": label.end_column.max(column)})
}

fn location(file: &str, line: Option<usize>) -> Value {
    let mut physical = json!({"artifactLocation": {"uri": uri(file)}});
    if let Some(line) = line {
        physical["region"] = json!({"startLine": line});
    }
    json!({"physicalLocation": physical})
}

fn notifications(report: &Report) -> Vec<Value> {
    let errors = report.errors.iter().map(|error| {
        let locations = [location(&error.file, error.line)];
        json!({"level": "error", "message": message(&error.message), "locations": locations})
    });
    let notes = report
        .unchecked
        .iter()
        .map(unchecked_text)
        .chain(report.notes.iter().cloned());
    let notes = notes.map(|note| json!({"level": "note", "message": message(&note)}));
    errors.chain(notes).collect()
}

/// In a SARIF message `[text](target)` is a link, which a manifest must not be able to plant.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let encoded = file.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    [scheme.to_owned()].into_iter().chain(encoded).collect()
}
