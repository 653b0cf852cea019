//! How helm and kustomize are called, seen by stand-ins. `tests/integrations` runs the real ones.

use crate::project::{HEALTHY, MISSING, Project, Run, failing};

/// Notes its arguments, and prints the `output` file in the directory that it is given last.
const STAND_IN: &str = r#"#!/bin/sh
(IFS='|'; echo "${0##*/}|$*") >> calls
for last; do :; done
[ -f "$last/output" ] || { printf 'Error: no output\n::error::second line\n' >&2; exit 1; }
while IFS= read -r line; do printf '%s\n' "$line"; done < "$last/output"
"#;

fn project(tools: &[&str], files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("stand-in", STAND_IN);
    // Copied by another process: a file that this one has had open for writing may be "busy".
    for tool in tools {
        let copy = format!("mkdir -p bin && cp stand-in bin/{tool} && chmod +x bin/{tool}");
        project.shell(&copy).exits(0);
    }
    project
}

fn with_chart(output: &str) -> Project {
    project(
        &["helm"],
        &[("chart/Chart.yaml", ""), ("chart/output", output)],
    )
}

/// The run, and the calls that it made.
fn check(project: &Project, arguments: &str) -> (Run, Vec<String>) {
    project.write("calls", "");
    let mut command = project.command(&format!("check --format json {arguments}"));
    let run = Run::of(command.env("PATH", project.path("bin")));
    (
        run,
        project.read("calls").lines().map(str::to_owned).collect(),
    )
}

#[test]
fn helm_gets_values_and_facts_as_separate_arguments() {
    let flags = "chart -f a.yaml --set k=$(id);x --set-string s=1 --release=-r -n db --kubernetes-version 1.34";
    let (run, calls) = check(&with_chart(&failing()), flags);
    let expected = "helm|template|--namespace=db|--kube-version=1.34|--values=a.yaml|--set=k=$(id);x|\
                    --set-string=s=1|--|-r|./chart";
    assert_eq!(calls, [expected]);
    assert_eq!(run.rules(), [MISSING]);
    assert_eq!(run.checked(), ["chart/(rendered with a.yaml)"]);
}

#[test]
fn a_failed_empty_or_impossible_render_is_status_2() {
    let failed = project(&["helm"], &[("chart/Chart.yaml", "")]);
    check(&failed, "chart")
        .0
        .exits(2)
        .complains("│ Error: no output\n  │ ::error::second line");
    check(&with_chart(""), "chart").0.exits(2);
    let no_helm = project(&[], &[("chart/Chart.yaml", "")]);
    check(&no_helm, "chart")
        .0
        .exits(2)
        .complains("needs `helm` on the PATH");
}

#[test]
fn kubectl_stands_in_for_kustomize() {
    let files = [("app/kustomization.yaml", ""), ("app/output", HEALTHY)];
    let both = project(&["kustomize", "kubectl"], &files);
    assert_eq!(check(&both, "app").1, ["kustomize|build|./app"]);
    assert_eq!(
        check(&project(&["kubectl"], &files), "app").1,
        ["kubectl|kustomize|./app"]
    );
    assert_eq!(check(&both, "app --no-render").1, [""; 0]);
}

#[test]
fn a_scan_says_that_it_passed_over_a_chart() {
    let project = with_chart(&failing());
    project.write("chart/templates/etcd.yaml", failing());
    let (run, calls) = check(&project, ".");
    run.exits(0).prints("`etcdlint check chart` renders it");
    assert_eq!(calls, [""; 0]);
}

#[test]
fn a_listed_chart_is_rendered_once_for_each_value_set() {
    let project = with_chart(HEALTHY);
    let config = "charts:
  - {path: chart, values: dev.yaml}
  - {path: chart, values: prod.yaml, release: shop, facts: {cluster-domain: corp.example}}";
    project.write(".etcdlint.yaml", config);
    for paths in ["--charts", ".", "chart", "--charts . chart"] {
        let (run, calls) = check(&project, paths);
        let expected = [
            "helm|template|--values=dev.yaml|--|./chart",
            "helm|template|--values=prod.yaml|--|shop|./chart",
        ];
        assert_eq!(calls, expected, "{paths}");
        assert_eq!(
            run.column("findings", "file"),
            ["chart/(rendered with prod.yaml)"]
        );
    }
    let replaced = check(&project, "chart -f other.yaml").1;
    assert_eq!(replaced, ["helm|template|--values=other.yaml|--|./chart"]);
}

#[test]
fn previous_makes_an_upgrade_of_whatever_was_there_before() {
    let project = with_chart(HEALTHY);
    for name in ["running.yaml", "old/chart/output"] {
        project.write(name, HEALTHY);
    }
    for name in [
        "old/.git",
        "old/chart/Chart.yaml",
        "old/prod.yaml",
        "prod.yaml",
        "new.yaml",
    ] {
        project.write(name, "");
    }
    let upgrade = "helm|template|--is-upgrade|--values=prod.yaml|--|./chart";
    for (previous, old_values) in [
        ("running.yaml", None),
        ("old/chart", Some("prod.yaml")),
        ("old/chart --previous-values new.yaml", Some("new.yaml")),
        ("old", Some("old/prod.yaml")),
    ] {
        let (run, calls) = check(
            &project,
            &format!("chart -f prod.yaml --previous {previous}"),
        );
        let old =
            old_values.map(|values| format!("helm|template|--values={values}|--|./old/chart"));
        assert_eq!(
            calls,
            Vec::from_iter([upgrade.to_owned()].into_iter().chain(old))
        );
        run.exits(0);
    }
    let (run, calls) = check(&project, "chart -f new.yaml --previous old");
    assert_eq!(calls, ["helm|template|--values=new.yaml|--|./chart"]);
    run.prints("rendered as an install");
}
