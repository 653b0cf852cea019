//! The formats for machines. `tests/integrations` checks them with independent readers.

use serde_json::{Value, json};

use crate::project::{HEALTHY, MALFORMED, MISSING, Project, doubtful, failing};

#[test]
fn json_keeps_its_contract() {
    let report = Project::of(&failing()).check("").exits(1).json();
    let object = json!({"kind": "StatefulSet", "namespace": "db", "name": "etcd"});
    let finding = &report["findings"][0];
    assert_eq!(report["version"], 1);
    for (field, value) in [
        ("rule", json!(MISSING)),
        ("severity", json!("error")),
        ("file", json!("etcd.yaml")),
        ("line", json!(29)),
        ("template", Value::Null),
        ("object", object.clone()),
        ("members", json!(["etcd-3", "etcd-4"])),
    ] {
        assert_eq!(finding.get(field), Some(&value), "{field}");
    }
    assert!(
        finding["column"].is_u64() && finding["message"].is_string() && finding["help"].is_string()
    );
    let workload = json!({
        "file": "etcd.yaml", "object": object, "members": 5, "etcd_version": "3.5.21", "launch": "direct",
    });
    assert_eq!(report["workloads"], json!([workload]));
}

#[test]
fn concise_is_one_line_a_finding() {
    let run = Project::of(&failing())
        .run("check --format concise")
        .exits(1);
    let run = run
        .prints(": error[local-member-missing]: ")
        .complains("1 error");
    assert!(run.stdout.starts_with("etcd.yaml:29:"));
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn github_annotations_escape_their_properties() {
    let project = Project::new(&[("a,b:100%.yaml", &failing()), ("broken.yaml", MALFORMED)]);
    let run = project.run("check --format github").exits(2);
    let run = run
        .prints("::error file=a%2Cb%3A100%25.yaml,line=29,col=")
        .prints("%0Ahelp: ");
    let run = run.prints("::error file=broken.yaml,line=");
    assert!(run.stdout.lines().all(|line| line.starts_with("::")));
}

#[test]
fn sarif_has_real_lines_and_rule_help() {
    let project = Project::new(&[("a b.yaml", &failing()), ("z/etcd.yaml", &doubtful())]);
    let sarif = project.run("check --format sarif").exits(1).json();
    let run = &sarif["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b.yaml");
    assert_eq!(place["region"]["startLine"], 29);
    let related = &run["results"][0]["relatedLocations"][0];
    assert_eq!(related["physicalLocation"]["region"]["startLine"], 9);
    for result in run["results"].as_array().unwrap() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(
            rule["help"]["markdown"]
                .as_str()
                .unwrap()
                .contains("## Fix")
        );
    }
}

#[test]
fn fingerprints_differ_between_findings_and_outlast_moved_lines() {
    let prints = |prefix: &str| {
        let manifest = format!("{prefix}{0}---\n{0}", failing());
        let project = Project::new(&[("a.yaml", &manifest), ("b/b.yaml", &doubtful())]);
        let issues = project.run("check --format gitlab").json();
        let issues = issues.as_array().unwrap().iter();
        issues
            .map(|issue| issue["fingerprint"].to_string())
            .collect::<Vec<_>>()
    };
    let original = prints("");
    assert_eq!(original, prints("# one\n# two\n"));
    let distinct: std::collections::HashSet<_> = original.iter().collect();
    assert!(original.len() > 1 && distinct.len() == original.len());
}

#[test]
fn gitlab_lists_findings_and_unreadable_input() {
    assert_eq!(
        Project::of(HEALTHY).run("check --format gitlab").json(),
        json!([])
    );
    let project = Project::new(&[("etcd.yaml", &failing()), ("broken.yaml", MALFORMED)]);
    let issues = project
        .run("check --format gitlab")
        .complains(MISSING)
        .json();
    assert_eq!(issues[0]["check_name"], MISSING);
    assert_eq!(
        issues[0]["location"],
        json!({"path": "etcd.yaml", "lines": {"begin": 29}})
    );
    assert_eq!(issues[1]["severity"], "blocker");
}

#[test]
fn a_warning_fails_a_junit_case_only_if_it_fails_the_run() {
    let project = Project::of(&doubtful());
    project
        .run("check --format junit")
        .prints(r#"failures="0""#)
        .prints("known-bad-version");
    project
        .run("check --format junit --fail-on warning")
        .prints(r#"failures="1""#);
}
