//! The commands that describe etcdlint, and `inspect`.

use crate::project::{HEALTHY, MALFORMED, Project};

#[test]
fn help_has_examples_and_the_version_is_the_crates() {
    let project = Project::new(&[]);
    for command in ["--help", "check --help", "inspect --help"] {
        project.run(command).exits(0).prints("Examples:");
    }
    project
        .run("--version")
        .exits(0)
        .prints(env!("CARGO_PKG_VERSION"));
    project.run("").exits(2).complains("Usage:");
}

#[test]
fn every_listed_rule_can_be_explained() {
    let project = Project::new(&[]);
    let (text, json) = (
        project.run("rules").stdout,
        project.run("rules --format json").json(),
    );
    let rules = json.as_array().unwrap();
    assert!(rules.len() > 50);
    for rule in rules {
        let id = rule["id"].as_str().unwrap();
        assert!(text.contains(id));
        assert!(rule["severity"] == "error" || rule["severity"] == "warning");
        project
            .run(&format!("explain {id}"))
            .exits(0)
            .prints(id)
            .prints("## Fix");
    }
}

#[test]
fn explain_suggests_the_nearest_rule() {
    let project = Project::new(&[]);
    for typed in [
        "cluster-domain-missmatch",
        "cluster-domain",
        "CLUSTER_DOMAIN_MISMATCH",
    ] {
        let run = project.run(&format!("explain {typed}")).exits(2);
        run.complains("did you mean `cluster-domain-mismatch`?");
    }
    project
        .run("explain zzz")
        .exits(2)
        .complains("`etcdlint rules`");
}

#[test]
fn inspect_shows_each_members_settings_and_their_source() {
    let project = Project::of(HEALTHY);
    let text = project
        .run("inspect")
        .exits(0)
        .prints("Found 3 etcd members")
        .stdout;
    let rows = text
        .lines()
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(
        rows.filter(|row| row == "name flag, line 22 etcd-2")
            .count(),
        1,
        "{text}"
    );

    let run = project.run("inspect --format json").exits(0);
    assert_eq!(run.column("members", "pod"), ["etcd-0", "etcd-1", "etcd-2"]);
    assert_eq!(run.json()["version"], 1);
    Project::of(MALFORMED)
        .run("inspect")
        .exits(2)
        .complains("etcd.yaml:");
}
