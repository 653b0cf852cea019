//! A planted secret shows nowhere, and ordinary text is not masked.

use serde_json::json;

use crate::manifest::Manifest;
use crate::project::{Project, with};

const SECRET: &str = "hunter2";
const ENCODED: &str = "aHVudGVyMg==";
/// A fault that `--diff` corrects.
const FAULT: &str = "--quota-backend-bytes=2Gi";

#[track_caller]
fn assert_kept(text: &str, status: i32) {
    assert!(text.contains(SECRET) || text.contains(ENCODED));
    let project = Project::of(text);
    let formats = [
        "text", "concise", "json", "sarif", "github", "gitlab", "junit",
    ];
    let checks = formats.map(|format| format!("check --format {format}"));
    let others = [
        "check --diff --unsafe-fixes",
        "inspect",
        "inspect --format json",
    ];
    for command in checks.iter().map(String::as_str).chain(others) {
        let mut command = project.command(command);
        let run = crate::project::Run::of(command.env("COLUMNS", "240"));
        let output = format!("{}{}", run.stdout, run.stderr);
        // A line that is cut to fit may keep only one end of it.
        for piece in ["hunt", "ter2", &ENCODED[..6]] {
            assert!(!output.contains(piece), "{output}\nfrom:\n{text}");
        }
    }
    project.run("check").exits(status);
}

#[track_caller]
fn assert_kept_in_each_form(manifest: &Manifest) {
    assert_kept(&manifest.yaml(), 1);
    assert_kept(&manifest.json(), 1);
}

#[test]
fn a_secret_fed_into_a_flag_that_etcd_refuses() {
    let from = |kind: &str, name: &str| {
        [json!({ "name": name, "valueFrom": { kind: { "name": "extra", "key": "a" } } })]
    };
    for arg in [
        "--snapshot-count=$(V)",
        "--listen-peer-urls=http://$(V):2380",
        "--initial-cluster=$(V)",
        "--name=$(V)",
        "--cert-file=/$(V)",
        "--data-dir=/$(V)",
        "--$(V)",
        "$(V)",
    ] {
        let using = |name| Manifest::new().args([FAULT, &arg.replace('V', name)]);
        let in_secret = |field, value| {
            let manifest = using("V").add("env", from("secretKeyRef", "V"));
            manifest.object("Secret", field, json!({ "a": value }))
        };
        assert_kept_in_each_form(&in_secret("data", ENCODED));
        assert_kept(&in_secret("stringData", SECRET).yaml(), 1);
        assert_kept(&using("PASSWORD").variable("PASSWORD", SECRET).yaml(), 1);
    }
    let renamed = Manifest::new()
        .object("ConfigMap", "data", json!({ "a": SECRET }))
        .add("env", from("configMapKeyRef", "PASSWORD"))
        .args(["--snapshot-count=$(PASSWORD)"]);
    assert_kept_in_each_form(&renamed);
}

#[test]
fn a_secret_among_the_arguments() {
    let long = format!(
        "--discovery-proxy=root:x,http://{}:hunter2@h/",
        "u".repeat(130)
    );
    for args in [
        &["--initial-cluster-token=hunter2"][..],
        &["--initial-cluster-token", SECRET],
        &["--initial-cluster-token hunter2"],
        &["--password=hunter2"],
        &["--user", "root:hunter2"],
        &["--snapshot-count=1 --initial-cluster-token=hunter2"],
        &["--snapshot-count", "--initial-cluster-token=hunter2"],
        &["--advertise-client-urls=http://root:hunter2@etcd"],
        &["--advertise-client-urls=http://root:hunter2,x@etcd:2379"],
        &["--advertise-client-urls=http://root:hunter2/x@etcd:2379"],
        &["--listen-client-urls=http://root:hunter2@etcd:2379"],
        &["--discovery=https://discovery.example/hunter2"],
        &[&long],
    ] {
        assert_kept_in_each_form(&Manifest::new().args(args.iter().copied()).args([FAULT]));
    }
}

#[test]
fn a_secret_in_a_script() {
    for script in [
        "export ROOT_PASSWORD='a hunter2'; N=$ROOT_PASSWORD",
        "N=x; etcdctl --user root:hunter2 get x",
        "N=x; etcdctl --password \\\n  hunter2 get x",
        "N=${TOKEN:-x}; etcdctl user add root:hunter2",
        "N=x; curl -H 'Authorization: Bearer hunter2' http://root:hunter2@host",
    ] {
        let on_the_same_line = format!("{script}; exec etcd {FAULT} --snapshot-count=\"$N\"\n");
        let command = json!(["sh", "-c", on_the_same_line]);
        let manifest = Manifest::new().script("").set("command", command);
        assert_kept_in_each_form(&manifest);
    }
}

#[test]
fn a_secret_in_a_probe_a_config_file_or_an_annotation() {
    let command = [
        "etcdctl",
        "--user",
        "root:hunter2",
        "--endpoints=http://root:hunter2@localhost:1",
        "get",
        "x",
    ];
    let probed = Manifest::new().set("livenessProbe", json!({ "exec": { "command": command } }));
    assert_kept_in_each_form(&probed);
    for content in [
        "{initial-cluster-token: hunter2, snapshot-count: many}",
        "initial-cluster-token: [hunter2]\n",
        "initial-cluster-token: hunter2: x\n",
        "password: hunter2\nsnapshot-count: many\n",
    ] {
        assert_kept_in_each_form(&Manifest::new().config_file(content));
    }
    let mut applied = Manifest::new().replicas(5).variable("PASSWORD", SECRET);
    applied.0[0]["metadata"]["annotations"] =
        json!({ "kubectl.kubernetes.io/last-applied-configuration": applied.0[0].to_string() });
    assert_kept_in_each_form(&applied);
}

#[test]
fn a_secret_in_a_malformed_document() {
    for value in [
        "\"hunter2",
        "hunter2: x",
        "*hunter2",
        "!hunter2!x y",
        "[hunter2",
    ] {
        let head = "kind: Secret\nmetadata: {name: etcd}\nstringData:";
        assert_kept(&format!("{head}\n  a: {value}\n"), 2);
    }
}

#[test]
fn ordinary_text_is_shown_as_written() {
    for line in [
        "--snapshot-count=token # the token is no secret",
        "--initial-cluster=token-0=http://token:2380,secret-1=http://a.secret",
        "--snapshot-count=x # run as `id -u`, with --password=$(PW)",
    ] {
        let manifest = with(
            "          env:",
            &format!("            - {line}\n          env:"),
        );
        Project::of(&manifest).run("check").exits(1).prints(line);
    }
}
