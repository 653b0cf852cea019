//! Every rule has a page, and every page has all its parts.

use etcdlint::Severity;
use serde::Deserialize;

use crate::example::Role;
use crate::page::{Evidence, FAMILIES, PAGES, Page};
use crate::{assert_none, etcdlint};

const SECTIONS: [&str; 5] = ["What breaks", "Example", "Fix", "Not flagged", "Evidence"];

#[track_caller]
fn assert_every_page(fault: &str, holds: impl Fn(&Page) -> bool) {
    let faulty = PAGES.iter().filter(|page| !holds(page));
    assert_none(faulty.map(|page| format!("rules/{}.md {fault}", page.id)));
}

/// `src/rules/registry.rs` tests that the compiled-in pages and the rules name each other.
#[test]
fn every_page_is_compiled_in() {
    #[derive(Deserialize)]
    struct Listed {
        id: String,
    }
    let output = etcdlint().args(["rules", "--format=json"]).output();
    let listed: Vec<Listed> =
        serde_json::from_slice(&output.expect("etcdlint runs").stdout).expect("a list of rules");
    assert_every_page("is missing from SOURCES in src/rules/page.rs", |page| {
        listed.iter().any(|rule| rule.id == page.id)
    });
}

#[test]
fn pages_have_a_family_and_a_one_line_summary() {
    assert_every_page("has an unknown family", |page| {
        FAMILIES.iter().any(|(name, _)| *name == page.family)
    });
    assert_every_page("needs a summary of one short line", |page| {
        (1..=90).contains(&page.summary.len()) && !page.summary.contains('\n')
    });
}

#[test]
fn pages_have_every_section_in_order() {
    assert_every_page(&format!("needs its title, then {SECTIONS:?}"), |page| {
        let parts = page.body.split("\n## ");
        let filled = parts.filter_map(|part| part.trim().split_once("\n\n"));
        let title = format!("# {}", page.id);
        let expected = [title.as_str()].into_iter().chain(SECTIONS);
        filled.map(|(heading, _)| heading).eq(expected)
    });
}

#[test]
fn pages_have_each_kind_of_example_in_its_section() {
    assert_every_page("lacks or misplaces an example", |page| {
        let mut sections = Vec::new();
        for example in &page.examples {
            let home = match example.role {
                Role::Previous | Role::Fails(_) => "Example",
                Role::Fixed => "Fix",
                Role::Silent => "Not flagged",
            };
            sections.push((example.section == home).then_some(home));
        }
        sections.dedup();
        sections == ["Example", "Fix", "Not flagged"].map(Some)
    });
}

#[test]
fn the_first_example_has_the_severity_of_its_page() {
    assert_every_page("starts with an example of another severity", |page| {
        page.examples.first().map(|first| first.role) == Some(Role::Fails(page.severity))
    });
    assert_every_page("is opt-in, so it must be a warning", |page| {
        !page.opt_in || page.severity == Severity::Warning
    });
}

#[test]
fn the_evidence_section_agrees_with_the_front_matter() {
    assert_every_page("contradicts its `evidence`", |page| {
        page.body.contains(match page.evidence {
            Evidence::Reproduced => "## Evidence\n\nReproduced on real etcd",
            Evidence::Source | Evidence::Reports => "## Evidence\n\nRests on",
        })
    });
}
