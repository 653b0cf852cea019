//! `docs/rules.md` is made from the pages.

use std::{env, fs};

use crate::page::{Evidence, FAMILIES, PAGES, Page};

const INDEX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
const REWRITE: &str = "ETCDLINT_WRITE_DOCS";

#[test]
fn the_index_is_current() {
    if env::var_os(REWRITE).is_some() {
        fs::write(INDEX, index()).expect("the index is written");
    }
    assert!(
        fs::read_to_string(INDEX).is_ok_and(|text| text == index()),
        "docs/rules.md is stale: run `{REWRITE}=1 cargo test --test pages index`"
    );
}

fn index() -> String {
    let reproduced = (PAGES.iter()).filter(|page| page.evidence == Evidence::Reproduced);
    let mut text = format!(
        "\
<!-- Made from rules/*.md by `{REWRITE}=1 cargo test --test pages index`. -->
# Rules

`etcdlint explain RULE` prints a rule's page: what breaks, an example, its fix, and what is not flagged.

- **Severity** is the worst that the rule gives. An error predicts that etcd will not start, form a
  cluster, stay up or keep its data. A warning is a hazard that may never strike. An opt-in rule is
  off until `--enable RULE`, and then gives a warning.
- **Evidence** is `reproduced` for the {} of {} rules whose examples the [cluster test](cluster-test.md)
  runs on real etcd. The others rest on source code or on public reports.
- The rules under Changes need the manifests that run now: `--previous`, or the webhook's old object.
",
        reproduced.count(),
        PAGES.len()
    );
    for (family, title) in FAMILIES {
        text += &format!("\n## {title}\n\n| Rule | Severity | Flags | Evidence |\n");
        text += "|---|---|---|---|\n";
        text.extend(PAGES.iter().filter(|page| page.family == family).map(row));
    }
    text
}

fn row(page: &Page) -> String {
    let Page { id, summary, .. } = page;
    let severity = match page.opt_in {
        true => "opt-in".to_owned(),
        false => page.severity.to_string(),
    };
    let evidence = format!("{:?}", page.evidence).to_lowercase();
    format!("| [`{id}`](../rules/{id}.md) | {severity} | {summary} | {evidence} |\n")
}
