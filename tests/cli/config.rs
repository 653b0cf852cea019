//! `.etcdlint.yaml`, apart from its ignores.

use std::fs;

use crate::project::{DOMAIN, HEALTHY, Project, Run, doubtful, failing, with};

const CORP: &str = "facts: {cluster-domain: corp.example}\n";

#[test]
fn the_file_is_found_upward_and_flags_win() {
    let project = Project::new(&[(".etcdlint.yaml", CORP), ("a/b/etcd.yaml", HEALTHY)]);
    let mut from_below = project.command("check --format json");
    assert_eq!(
        Run::of(from_below.current_dir(project.path("a/b"))).rules(),
        [DOMAIN]
    );
    project.check("--cluster-domain cluster.local").exits(0);
    project.check("--no-config").exits(0);

    fs::rename(project.path(".etcdlint.yaml"), project.path("other")).unwrap();
    project.check("").exits(0);
    project.check("--config other").exits(1);
    let utf16 = format!("\u{feff}{CORP}");
    project.write(
        "other",
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    project.check("--config other").exits(1);
    project
        .check("--config /dev/zero")
        .exits(2)
        .complains("4 MiB");
    project
        .check("--config absent")
        .exits(2)
        .complains("absent");
}

#[test]
fn overrides_give_each_path_its_facts() {
    let config = "facts: {cluster-domain: cluster.local}
overrides:
  - {paths: envs/prod, facts: {cluster-domain: corp.example}}
  - {paths: [envs], facts: {nodes: 9}}";
    let project = Project::new(&[
        (".etcdlint.yaml", config),
        ("envs/dev/etcd.yaml", HEALTHY),
        ("envs/prod/etcd.yaml", HEALTHY),
    ]);
    assert_eq!(
        project.check(".").column("findings", "file"),
        ["envs/prod/etcd.yaml"]
    );
    let mut from_below = project.command("check etcd.yaml");
    Run::of(from_below.current_dir(project.path("envs/prod"))).exits(1);
    project
        .pipe("check --stdin-filename envs/prod/x.yaml", HEALTHY)
        .exits(1);
    project.check(". --cluster-domain cluster.local").exits(0);
}

#[test]
fn rules_are_given_severities_and_switched() {
    let project = Project::of(&doubtful());
    let severities = |config: &str, flags: &str| {
        project.write(".etcdlint.yaml", format!("rules: {{{config}}}"));
        project.check(flags).column("findings", "severity")
    };
    assert_eq!(severities("known-bad-version: error", ""), ["error"]);
    assert_eq!(
        severities("known-bad-version: error", "--enable known-bad-version"),
        ["error"]
    );
    assert_eq!(severities("known-bad-version: off", ""), [""; 0]);
    assert_eq!(
        severities("known-bad-version: off", "--enable known-bad-version"),
        ["warning"]
    );
    assert_eq!(
        severities("known-bad-version: off, compaction-off: on", ""),
        ["warning"]
    );
}

#[test]
fn excluded_paths_are_not_read_even_when_named() {
    let files = [
        (".etcdlint.yaml", "exclude: vendor"),
        ("a/vendor/etcd.yaml", &failing()),
    ];
    let project = Project::new(&files);
    project.run("check .").exits(0);
    project
        .run("check a/vendor/etcd.yaml")
        .exits(0)
        .prints("excluded by the config file: a/vendor/etcd.yaml");
}

#[test]
fn placeholders_are_unknown() {
    let project = Project::of(&with("cluster.local", "${DOMAIN}"));
    assert_eq!(project.check("").rules()[0], "unexpanded-variable");
    project.write(".etcdlint.yaml", "placeholders: [DOMAIN]");
    project.check("").exits(0);
}

#[test]
fn a_version_is_read_as_written_not_as_a_number() {
    let project = Project::of(&with("v3.5.21", "latest"));
    project.write(".etcdlint.yaml", "facts: {etcd-version: 3.10}");
    assert_eq!(
        project.check("").column("workloads", "etcd_version"),
        ["3.10"]
    );
}

#[test]
fn an_empty_file_is_valid() {
    for config in [
        "",
        "# nothing yet\n",
        "\u{feff}version: 1\r\n",
        "facts:\nignore:\nexclude:\n",
    ] {
        Project::new(&[(".etcdlint.yaml", config)])
            .check("")
            .exits(0);
    }
}

#[test]
fn mistakes_are_refused_with_a_suggestion() {
    for (config, complaint) in [
        (
            "version: 1\nexlude: a",
            "`exlude` at line 2 column 1; did you mean `exclude`?",
        ),
        (
            "cluster-domain: a",
            "did you mean `cluster-domain` under `facts`?",
        ),
        (
            "facts: {clusterDomain: a}",
            "did you mean `cluster-domain`?",
        ),
        (
            "facts: {zzz: a}",
            "expected one of `cluster-domain`, `namespace`",
        ),
        ("facts: {cluster-domain: a b}", "not a DNS domain"),
        (
            "rules: {unknown-flags: off}",
            "did you mean `unknown-flag`?",
        ),
        (
            "rules: {unknown-flag: fatal}",
            "`off`, `on`, `warning`, `error`",
        ),
        (
            "ignore: [{rule: unknown-flag, reason: r}]",
            "did you mean `rules`?",
        ),
        (
            "ignore: [{rules: [unknwon-flag], reason: r}]",
            "did you mean `unknown-flag`?",
        ),
        ("ignore: [{rules: unknown-flag}]", "`reason`"),
        (
            "ignore: [{rules: unknown-flag, reason: ' '}]",
            "`reason` is empty",
        ),
        ("ignore: [{reason: r}]", "would silence everything"),
        ("exclude: 'a['", "not a path pattern"),
        ("placeholders: ['${A}']", "is not a name"),
        ("version: 2", "reads `version: 1`"),
        ("facts: [", "line"),
    ] {
        let run = Project::new(&[(".etcdlint.yaml", config)]).run("check");
        run.exits(2)
            .complains(".etcdlint.yaml: ")
            .complains(complaint);
    }
}

#[test]
fn the_schema_lists_every_rule() {
    let schema: serde_json::Value =
        serde_json::from_str(include_str!("../../etcdlint.schema.json")).unwrap();
    let rules = Project::new(&[]).run("rules --format json").json();
    let ids: Vec<_> = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule["id"].clone())
        .collect();
    assert_eq!(schema["$defs"]["rule"]["enum"], serde_json::json!(ids));
}
