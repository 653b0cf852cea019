//! Ignores in the config file and in annotations.

use crate::project::{HEALTHY, MISSING, Project, failing};

const IDLE: &str = "matches nothing";

fn ignoring(conditions: &str) -> Project {
    let config = format!("ignore: [{{{conditions}, reason: known}}]");
    let rendered = format!(
        "# Source: app/charts/etcd/templates/etcd.yaml\n{}",
        failing()
    );
    Project::new(&[(".etcdlint.yaml", &config), ("db/etcd.yaml", &rendered)])
}

fn annotated(manifest: &str, ids: &str) -> [String; 2] {
    let annotations = format!("annotations: {{etcdlint/ignore: '{ids}'}}");
    [
        manifest.replacen(
            "  name: etcd\n",
            &format!("  name: etcd\n  {annotations}\n"),
            1,
        ),
        manifest.replace(
            "      labels:",
            &format!("      {annotations}\n      labels:"),
        ),
    ]
}

#[test]
fn an_ignore_that_matches_is_counted() {
    for conditions in [
        "rules: local-member-missing",
        "object: {kind: statefulset, namespace: db, name: etcd}",
        "paths: db",
        "paths: app/charts/etcd",
        "rules: [unknown-flag, local-member-missing], object: {name: etcd}, paths: '*.yaml'",
    ] {
        ignoring(conditions)
            .run("check")
            .exits(0)
            .prints("1 ignored")
            .never_says(IDLE);
    }
}

#[test]
fn an_ignore_that_misses_one_condition_is_pointed_out() {
    for conditions in [
        "rules: unknown-flag, object: {name: etcd}",
        "rules: local-member-missing, object: {name: other}",
        "rules: local-member-missing, object: {name: etcd, namespace: other}",
        "rules: local-member-missing, object: {kind: Pod}",
        "rules: local-member-missing, paths: other",
    ] {
        let run = ignoring(conditions).run("check").exits(1);
        run.prints("`ignore[0]` in .etcdlint.yaml (\"known\") matches nothing");
    }
}

#[test]
fn the_annotation_works_on_the_workload_and_on_its_pod_template() {
    for manifest in annotated(&failing(), MISSING) {
        let project = Project::of(&manifest);
        project
            .run("check")
            .exits(0)
            .prints("1 ignored")
            .never_says(IDLE);
        project.write(".etcdlint.yaml", "ignore-annotation: false");
        project
            .run("check")
            .exits(1)
            .prints("the annotation is turned off");
    }
}

#[test]
fn the_annotation_covers_only_its_own_workload() {
    let [silenced, _] = annotated(&failing(), MISSING);
    let other = failing().replace("db", "other");
    let project = Project::of(&format!("{silenced}---\n{other}"));
    let report = project.check("").exits(1).json();
    assert_eq!(report["findings"][0]["object"]["namespace"], "other");
    assert_eq!(report["ignored"], 1);
}

#[test]
fn an_idle_or_misspelt_annotation_is_pointed_out() {
    let [idle, _] = annotated(HEALTHY, "unknown-flag, local-member-missing");
    Project::of(&idle)
        .run("check")
        .exits(0)
        .prints("local-member-missing` matches nothing");
    let [misspelt, _] = annotated(HEALTHY, "local-member-mising");
    let run = Project::of(&misspelt).run("check").exits(2);
    run.complains("etcd.yaml:6")
        .complains("did you mean `local-member-missing`?");
}
