//! The signatures against their pages and against real etcd, and the reader against any text.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::Value;
use walkdir::WalkDir;

use super::matcher::{Matcher, Role};
use super::ranking::rank;
use super::records::Records;
use super::tally::Sightings;
use super::{Diagnosis, Evidence};
use crate::rules::{self, Guide};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

static GUIDES: LazyLock<Vec<Guide>> = LazyLock::new(rules::guides);
static MATCHER: LazyLock<Matcher<'static>> =
    LazyLock::new(|| Matcher::new(&GUIDES).expect("the signatures compile"));

fn diagnose(text: &str) -> Diagnosis {
    let mut sightings = Sightings::default();
    sightings.read("log", text, &MATCHER);
    rank(sightings.into_causes(&MATCHER), &GUIDES, None)
}

fn causes(text: &str) -> Vec<&'static str> {
    diagnose(text).causes.iter().map(|cause| cause.id).collect()
}

fn evidence(text: &str) -> Evidence {
    diagnose(text).causes.remove(0).evidence
}

fn files(directory: &str) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(format!("{ROOT}/{directory}")).into_iter();
    let entries = entries.map(|entry| entry.expect("the directory is readable"));
    (entries.filter(|entry| entry.file_type().is_file()))
        .map(|entry| fs::read_to_string(entry.path()).expect("the file is text"))
}

fn quoted_lines(guide: &Guide) -> impl Iterator<Item = &'static str> {
    let blocks = guide.body.split("```text\n").skip(1);
    blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"))
}

fn signatures_in(text: &str) -> Vec<usize> {
    let hits = Records::new(text).flat_map(|record| MATCHER.hits(&record));
    let matches = hits.filter(|hit| hit.role == Role::Match);
    matches.map(|hit| hit.signature).collect()
}

#[test]
fn every_page_is_compiled_in_and_parses() {
    let runtime = files("rules/runtime").count();
    assert_eq!(GUIDES.len(), rules::ids().count() + runtime);
    for guide in GUIDES.iter().filter(|guide| guide.is_runtime) {
        assert!(guide.body.starts_with(&format!("# {}\n", guide.id)));
        assert!(guide.body.contains("\n## Fix\n"), "{}", guide.id);
        assert!(!guide.signatures.is_empty(), "{}", guide.id);
        for rule in &guide.rules {
            assert!(rules::page(rule).is_some(), "{}: {rule}", guide.id);
        }
    }
}

#[test]
fn every_signature_says_what_to_do() {
    for (guide, signature) in &MATCHER.signatures {
        let name = format!("{}: {}", guide.id, signature.says);
        assert!(!signature.next.is_empty(), "{name}");
        assert_eq!(signature.or.is_empty(), signature.help.is_some(), "{name}");
        assert_eq!(
            signature.or.is_empty(),
            signature.settle.is_none(),
            "{name}"
        );
        for id in &signature.or {
            assert!(GUIDES.iter().any(|page| page.id == id), "{name}: {id}");
        }
        let lists = [&signature.with, &signature.until, &signature.unless];
        for phrase in lists.into_iter().flatten().chain(&signature.phrases) {
            let mut pieces = phrase.split('*');
            assert!(pieces.all(|piece| piece.trim().len() > 1), "{phrase}");
        }
    }
}

#[test]
fn every_signature_matches_a_fixture_or_a_line_of_its_page() {
    let fixtures = files("testdata/logs").flat_map(|text| signatures_in(&text));
    let in_fixtures: BTreeSet<usize> = fixtures.collect();
    let unmatched: Vec<_> = (MATCHER.signatures.iter().enumerate())
        .filter(|(index, _)| !in_fixtures.contains(index))
        .filter(|(index, (guide, _))| {
            !quoted_lines(guide).any(|line| signatures_in(line).contains(index))
        })
        .map(|(_, (guide, signature))| format!("{}: {}", guide.id, signature.says))
        .collect();
    assert!(unmatched.is_empty(), "{unmatched:#?}");
}

#[test]
fn each_listed_line_gives_its_cause() {
    for row in include_str!("../../testdata/logs/lines.tsv").lines() {
        let (id, line) = row.split_once('\t').expect("two columns");
        assert_eq!(causes(line), [id], "{line}");
    }
}

#[test]
fn real_etcds_reasons_for_not_starting_are_known() {
    // Printing the help or the version is no failure, and the other lines name no reason.
    const NO_REASON: [&str; 6] = [
        "Usage:",
        "etcd Version:",
        "discovery-insecure-skip",
        "panic: runtime error",
        "panic: interface conversion",
        "panic: non-positive interval",
    ];
    let records = fs::read_to_string(format!("{ROOT}/testdata/start-ups.jsonl"));
    let mut reasons = BTreeSet::new();
    for line in records.expect("the records are readable").lines() {
        let record: Value = serde_json::from_str(line).expect("a record");
        let results = record["results"].as_object().expect("results").values();
        let failures = results.filter(|result| result["starts"] == false);
        reasons.extend(failures.filter_map(|result| result["log"].as_str().map(str::to_owned)));
    }
    reasons.retain(|log| !log.is_empty() && !NO_REASON.iter().any(|start| log.starts_with(start)));
    assert!(reasons.len() > 100);
    reasons.retain(|log| causes(log).len() != 1);
    assert!(reasons.is_empty(), "{reasons:#?}");
}

const FATAL: &str = r#"{"level":"fatal","ts":"2025-02-03T09:12:03Z","caller":"etcdmain/etcd.go:204","msg":"discovery failed","error":"member 6ec5b83a08746514 has already been bootstrapped"}"#;
const NO_HOST: &str = r#"{"level":"warn","msg":"prober detected unhealthy status","error":"dial tcp: lookup etcd-1.etcd: no such host"}"#;
const ACTIVE: &str = r#"{"level":"info","msg":"peer became active"}"#;

#[test]
fn a_line_is_known_however_it_was_wrapped() {
    for width in 30..FATAL.len() {
        let rows = FATAL.as_bytes().chunks(width).map(String::from_utf8_lossy);
        let quoted: String = rows.map(|row| format!("> > {row}\r\n")).collect();
        assert_eq!(causes(&quoted), ["member-data-lost"], "{quoted}");
    }
}

#[test]
fn a_line_is_known_however_it_was_carried() {
    let docker = serde_json::json!({ "log": FATAL }).to_string();
    for line in [
        format!("[pod/store-0/main] 2025-02-03T09:12:03.1Z {FATAL}"),
        format!("2025-02-03T09:12:03.1Z stderr F {FATAL}"),
        format!("Feb 03 09:12:03 cp-1 etcd[812]: {FATAL}"),
        FATAL.replace('"', "&quot;"),
        FATAL.replace(' ', "\u{a0}"),
        FATAL.replace("already", "\x1b[1;31malready\x1b[0m"),
        docker,
    ] {
        assert_eq!(causes(&line), ["member-data-lost"], "{line}");
    }
    assert_eq!(evidence(&format!("{ACTIVE}\r{FATAL}\r")).line, 2);
}

#[test]
fn a_phrase_does_not_span_the_rows_of_a_table() {
    let table = "etcd-0 1/1 Running 0 3h 10.244.0.7 node-1\nweb-0 0/1 Pending 0 3h\n";
    assert!(causes(table).is_empty());
}

#[test]
fn trouble_that_ended_is_no_cause_unless_it_goes_on() {
    let log = |after: usize| {
        format!(
            "{NO_HOST}\n{ACTIVE}\n{}",
            format!("{NO_HOST}\n").repeat(after)
        )
    };
    assert_eq!(causes(NO_HOST), ["peer-name-unresolvable"]);
    assert!(causes(&log(1)).is_empty());
    assert_eq!(evidence(&log(9)).line, 3);
    let other_pod = format!("[pod/etcd-0/etcd] {NO_HOST}\n[pod/etcd-2/etcd] {ACTIVE}\n");
    assert_eq!(causes(&other_pod), ["peer-name-unresolvable"]);
}

#[test]
fn one_slow_request_counts_only_in_an_excerpt() {
    let slow = "{\"level\":\"warn\",\"msg\":\"apply request took too long\"}\n";
    let quiet = format!("{ACTIVE}\n").repeat(50);
    assert_eq!(causes(slow), ["slow-disk"]);
    assert!(causes(&format!("{quiet}{slow}")).is_empty());
    assert_eq!(
        causes(&format!("{quiet}{}", slow.repeat(10))),
        ["slow-disk"]
    );
}

#[test]
fn secrets_are_masked_even_across_a_wrap() {
    for text in [
        "etcdctl --user root:hunter2 get a: etcdserver: no leader",
        "etcdserver: no leader, said https://root:hunter2@etcd:2379",
        r#"{"msg":"etcdserver: no leader","body":"{\"password\":\"hunter2\"}"}"#,
        r#"invalid value "hunter2" for ETCD_ROOT_PASSWORD: parse error"#,
        "the client was started with ETCD_ROOT_PASSWORD=hun\nter2 and got etcdserver: no leader",
        "the client was started as etcdctl --password\nhunter2 and got etcdserver: no leader",
    ] {
        let shown = evidence(text).text;
        assert!(shown.contains("***") && !shown.contains("ter2"), "{shown}");
    }
}

proptest! {
    #[test]
    fn any_text_gives_short_evidence_on_a_real_line(
        parts in prop::collection::vec(
            prop_oneof![
                "\\PC{0,300}",
                "[ \n\r\x1b\\[;m>\"\\\\:=界]{0,20}",
                "(token=|--password |Name: |Namespace: |Node: |kubectl logs |://|@)",
                "(probe failed|connection refused|OOMKilled|invalid value|for flag -a-token:)",
            ],
            0..20,
        ),
    ) {
        let text = parts.concat();
        let diagnosis = diagnose(&text);
        for cause in diagnosis.causes.iter().chain(&diagnosis.also_seen) {
            let Evidence { line, text: shown, mark, .. } = &cause.evidence;
            prop_assert!((1..=text.split(['\n', '\r']).count()).contains(line));
            prop_assert!(shown.chars().count() < 350);
            prop_assert!(shown.get(mark.clone()).is_some_and(|marked| !marked.is_empty()));
        }
    }
}
