//! Every example does what its page says.

use std::fs;
use std::path::Path;

use etcdlint::Severity;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::diff::Files;
use crate::example::{Example, Role};
use crate::page::{PAGES, Page};
use crate::{assert_none, etcdlint};

#[derive(Deserialize)]
struct Report {
    findings: Vec<Finding>,
    workloads: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    severity: Severity,
    message: String,
    help: String,
}

#[test]
fn failing_examples_give_their_rule_and_no_other_error() {
    assert_examples(|role| matches!(role, Role::Fails(_)));
}

#[test]
fn fixed_examples_give_neither_their_rule_nor_any_error() {
    assert_examples(|role| role == Role::Fixed);
}

#[test]
fn look_alikes_give_neither_their_rule_nor_any_error() {
    assert_examples(|role| role == Role::Silent);
}

#[test]
fn opt_in_rules_are_silent_until_enabled() {
    assert_none(PAGES.iter().filter(|page| page.opt_in).filter_map(|page| {
        let report = check(&page.examples[0], &[]).expect("the example can be checked");
        let speaks = report.findings.iter().any(|found| found.rule == page.id);
        speaks.then(|| format!("{} is reported without --enable", page.id))
    }));
}

fn assert_examples(wanted: fn(Role) -> bool) {
    let examples: Vec<_> = PAGES
        .iter()
        .flat_map(|page| page.examples.iter().map(move |example| (page, example)))
        .filter(|(_, example)| wanted(example.role))
        .collect();
    let faults = examples.par_iter().filter_map(|(page, example)| {
        let fault = judge(page, example).err()?;
        Some(format!("rules/{}.md:{}: {fault}", page.id, example.line))
    });
    assert_none(faults.collect::<Vec<_>>());
}

fn judge(page: &Page, example: &Example) -> Result<(), String> {
    let report = check(example, &["--enable", &page.id])?;
    // Otherwise an example that is not recognised as etcd would pass as silent.
    if report.workloads.is_empty() == example.has_server {
        return Err(format!("{} etcd workloads", report.workloads.len()));
    }
    let found: Vec<_> = (report.findings.iter())
        .filter(|found| found.rule == page.id || found.severity == Severity::Error)
        .collect();
    let (expected, holds) = match (example.role, &found[..]) {
        (Role::Fails(severity), found) => (
            format!("one {severity} of this rule, with help"),
            matches!(found, [one] if one.rule == page.id && one.severity == severity && !one.help.is_empty()),
        ),
        (_, found) => ("silence".to_owned(), found.is_empty()),
    };
    if holds {
        return Ok(());
    }
    let lines = (report.findings.iter()).map(|found| {
        format!(
            "\n    {}[{}]: {}",
            found.severity, found.rule, found.message
        )
    });
    Err(format!(
        "expected {expected}; all findings:{}",
        lines.collect::<String>()
    ))
}

fn check(example: &Example, options: &[&str]) -> Result<Report, String> {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let mut command = etcdlint();
    command.current_dir(&directory);
    command.args(["check", "next", "--format=json"]);
    command.args(options);
    command.args(example.facts.iter().map(|fact| format!("--{fact}")));
    write(&directory.path().join("next"), &example.files);
    if !example.previous.is_empty() {
        command.arg("--previous=previous");
        write(&directory.path().join("previous"), &example.previous);
    }
    let output = command.output().expect("etcdlint runs");
    if !matches!(output.status.code(), Some(0 | 1)) {
        let printed = [output.stderr, output.stdout].concat();
        let printed = String::from_utf8_lossy(&printed);
        return Err(format!("{}: {printed}", output.status));
    }
    serde_json::from_slice(&output.stdout).map_err(|fault| fault.to_string())
}

fn write(directory: &Path, files: &Files) {
    for (name, text) in files {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(directory)).expect("a directory is made");
        fs::write(path, text).expect("a file is written");
    }
}
