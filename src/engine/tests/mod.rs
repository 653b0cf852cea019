//! The engine as a whole. What each rule flags is tested from its page.

mod described;
mod equivalence;
mod launching;
mod laziness;
mod live;
mod references;

use proptest::test_runner::{Config, RngSeed};

use super::{Input, Inspection, Report, Settings, check, inspect};

const EXAMPLE: &str = include_str!("../../../examples/three-members.yaml");

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2379),
        failure_persistence: None,
        ..Config::default()
    }
}

fn example_with(from: &str, to: &str) -> String {
    assert!(EXAMPLE.contains(from), "the example has no `{from}`");
    EXAMPLE.replace(from, to)
}

fn report(files: &[(&str, &str)]) -> Report {
    let report = check(
        files
            .iter()
            .map(|(name, text)| Input::new(*name, *text))
            .collect(),
        Vec::new(),
        &Settings::default(),
    );
    assert!(report.errors.is_empty(), "{:?}", report.errors);
    report
}

/// `severity rule` for each finding.
fn found(report: &Report) -> Vec<String> {
    report
        .findings
        .iter()
        .map(|finding| format!("{} {}", finding.severity, finding.rule))
        .collect()
}

fn findings(manifest: &str) -> Vec<String> {
    found(&report(&[("etcd.yaml", manifest)]))
}

fn inspected(manifest: &str) -> Inspection {
    let inspection = inspect(
        vec![Input::new("etcd.yaml", manifest)],
        Vec::new(),
        &Settings::default(),
    );
    assert!(inspection.errors.is_empty(), "{:?}", inspection.errors);
    inspection
}

/// A setting of the first member.
fn setting(manifest: &str, name: &str) -> String {
    let member = inspected(manifest).members.remove(0);
    member
        .settings
        .into_iter()
        .find(|setting| setting.name == name)
        .unwrap()
        .value
}
