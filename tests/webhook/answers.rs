//! What denials, warnings, log lines and metrics say.

use serde_json::json;

use crate::support::{Review, Server, edit};

const OTHER_DOMAIN: &str = "--cluster-domain=corp.example";
const MISMATCH: &str = "cluster-domain-mismatch";

#[test]
fn a_denial_names_rule_field_values_fix_and_override() {
    let server = Server::start(&[OTHER_DOMAIN]);
    let answer = server.review(&Review::recorded("statefulset-create"));
    let denial = answer.denied(MISMATCH);
    for part in [
        "StatefulSet db/etcd",
        "field: spec.template.spec.containers[0].args[",
        "cluster.local",
        "corp.example",
        "fix: ",
    ] {
        assert!(denial.contains(part), "no {part} in {denial}");
    }
    assert!(!denial.contains("helm"));
    assert_eq!(
        denial.lines().last().unwrap(),
        "To override, annotate the StatefulSet with `etcdlint/ignore: cluster-domain-mismatch`, \
         or run `kubectl label namespace db etcdlint/mode=warn`."
    );

    let line = server.event("decision");
    assert_eq!(line["decision"], "denied");
    assert_eq!(line["user"], "admin");
    assert_eq!(line["findings"][0]["rule"], MISMATCH);
    let metrics = server.connect().get("/metrics").body;
    for series in [
        r#"etcdlint_decisions_total{decision="denied",reason="judged"} 1"#,
        r#"etcdlint_findings_total{rule="cluster-domain-mismatch",severity="error"} 1"#,
        "etcdlint_review_duration_seconds_count 1",
    ] {
        assert!(metrics.lines().any(|line| line == series), "{metrics}");
    }

    let fixed = edit(&Review::etcd(3), "cluster.local", "corp.example");
    server.review(&Review::create(&fixed)).silent();
}

#[test]
fn only_a_helm_create_is_told_to_uninstall() {
    let server = Server::start(&[]);
    let mut faulty = Review::with_args(Review::etcd(3), &["--bogus"]);
    faulty["metadata"]["annotations"] =
        json!({ "meta.helm.sh/release-name": "store", "meta.helm.sh/release-namespace": "db" });
    let install = server.review(&Review::create(&faulty));
    let advice = "`helm uninstall store -n db`";
    assert!(install.denied("unknown-flag").contains(advice));
    let upgrade = server.review(&Review::update(&Review::etcd(3), &faulty));
    assert!(!upgrade.denied("unknown-flag").contains("uninstall"));
}

#[test]
fn warn_mode_the_warn_path_and_an_owner_turn_denials_into_warnings() {
    let review = Review::create(&Review::etcd(3));
    let warning = Server::start(&[OTHER_DOMAIN, "--mode=warn"]).review(&review);
    warning.warned(MISMATCH);

    let server = Server::start(&[OTHER_DOMAIN]);
    let response = server.connect().post("/validate/warn", review.body());
    review.answered_by(&response).warned(MISMATCH);

    let mut owned = Review::etcd(3);
    owned["metadata"]["ownerReferences"] = json!([{ "kind": "Etcd", "name": "main" }]);
    server.review(&Review::create(&owned)).warned(MISMATCH);
}

#[test]
fn the_ignore_annotation_works_unless_it_is_switched_off() {
    let mut object = Review::etcd(5);
    object["metadata"]["annotations"]["etcdlint/ignore"] =
        "local-member-missing, cluster-domain-mismatch".into();
    let review = Review::create(&object);
    Server::start(&[OTHER_DOMAIN]).review(&review).silent();
    let answer = Server::start(&[OTHER_DOMAIN, "--no-ignore-annotation"]).review(&review);
    assert!(!answer.denied(MISMATCH).contains("etcdlint/ignore"));
}

#[test]
fn the_config_file_counts_except_for_fresh_install() {
    let config = "facts: {cluster-domain: corp.example, fresh-install: true}";
    let server = Server::start_with(&[], &[(".etcdlint.yaml", config)]);
    let wrong = Review::etcd(3);
    server.review(&Review::create(&wrong)).denied(MISMATCH);
    let right = edit(&wrong, "cluster.local", "corp.example");
    let existing = edit(&right, "state=new", "state=existing");
    let answer = server.review(&Review::create(&existing));
    answer.warned("state-existing-on-fresh-install");
}

#[test]
fn many_long_findings_stay_within_the_warning_budget() {
    let mut object = Review::etcd(3);
    let mut containers = Vec::new();
    for number in 0..30 {
        let flag = format!("--bogus-{number}\n\t\u{1b}{}", "é".repeat(300));
        let mut container = object["spec"]["template"]["spec"]["containers"][0].clone();
        container["name"] = format!("etcd-{number}").into();
        container["args"].as_array_mut().unwrap().push(flag.into());
        containers.push(container);
    }
    object["spec"]["template"]["spec"]["containers"] = containers.into();
    let answer = Server::start(&["--mode=warn"]).review(&Review::create(&object));
    answer.warned("more findings");
}

#[test]
fn a_review_padded_to_megabytes_is_still_judged() {
    let mut object = Review::etcd(5);
    object["metadata"]["annotations"]["padding"] = "<".repeat(250_000).into();
    let review = Review::create(&object);
    let body = review.body().replace('<', r"\u003c");
    let response = Server::start(&[]).connect().post("/validate", body);
    review.answered_by(&response).denied("local-member-missing");
}

#[test]
fn secrets_reach_neither_the_answer_nor_the_log() {
    let server = Server::start(&[]);
    let args = ["--discovery-password=hunter2", "--bogus"];
    let mut object = Review::with_args(Review::etcd(3), &args);
    let env = &mut object["spec"]["template"]["spec"]["containers"][0]["env"];
    let password = json!({ "name": "ETCD_ROOT_PASSWORD", "value": "hunter2" });
    env.as_array_mut().unwrap().push(password);
    let answer = server.review(&Review::create(&object));
    answer.denied("unknown-flag");
    server.event("decision");
    assert!(!format!("{answer:?}{}", server.log()).contains("hunter2"));
}
