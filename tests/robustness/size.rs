//! Long lists take time in step with their length: the fault is still found, or a limit is named.

use serde_json::{Value, json};

use crate::limits::leaves_unchecked;
use crate::manifest::{Manifest, capped, check_capped};
use crate::project::{MISSING, Project, with};

const MANY: usize = 50_000;

fn many<T>(item: impl Fn(usize) -> T) -> impl Iterator<Item = T> {
    (0..MANY).map(item)
}

fn keys() -> Value {
    many(|n| (format!("k{n}"), "x")).collect()
}

/// One member, which its list lacks.
fn faulty() -> Manifest {
    Manifest::new().replicas(1).args(["--name=stranger"])
}

#[track_caller]
fn finds(manifest: &Manifest, rule: &str) {
    let run = manifest.check().exits(1);
    assert!(run.rules().contains(&rule.to_owned()), "{run:?}");
    assert!(run.stdout.len() < 500_000);
}

#[test]
fn many_arguments() {
    finds(&faulty().args(many(|_| "--snapshot-count=1")), MISSING);
    let gates = faulty().args(many(|_| "--feature-gates=A=1"));
    finds(
        &gates.set("image", "etcd:v3.6.6".into()),
        "invalid-flag-value",
    );
    let misspelt = many(|n| format!("--snapshot-{n}=1"));
    finds(&faulty().args(misspelt), "unknown-flag");
}

#[test]
fn many_variables() {
    let misspelt = many(|n| json!({ "name": format!("ETCD_SNAPSHOT_{n}"), "value": "1" }));
    finds(&faulty().add("env", misspelt), MISSING);
    let from_keys = many(|n| {
        let key = json!({ "name": "extra", "key": format!("k{n}") });
        json!({ "name": format!("V{n}"), "valueFrom": { "configMapKeyRef": key } })
    });
    finds(&faulty().files(keys()).add("env", from_keys), MISSING);
}

#[test]
fn many_keys_in_a_config_file() {
    let content: String = many(|n| format!("snapshot-{n}: 1\n")).collect();
    let run = Manifest::new().replicas(1).config_file(&content).check();
    assert!(run.rules().contains(&"ignored-setting".to_owned()));
}

#[test]
fn a_member_list_of_a_mebibyte() {
    let list = |entry: fn(usize) -> String| {
        let entries: Vec<_> = many(entry).take(40_000).collect();
        [format!("--initial-cluster={}", entries.join(","))]
    };
    let strangers = list(|n| format!("m{n}=http://h{n}:1"));
    finds(&faulty().args(strangers.clone()), MISSING);
    let crowd = Manifest::new().replicas(64).args(strangers);
    leaves_unchecked(&crowd.check(), "limit of 256 MiB");
    let one_member = list(|n| format!("etcd-0=http://h{n}:1"));
    let one_member = Manifest::new().replicas(1).args(one_member);
    assert_eq!(one_member.check().checked(), ["etcd.yaml"]);
}

#[test]
fn many_urls() {
    let with_urls = |count| {
        let urls: Vec<_> = (1..count).map(|n| format!("https://h:{n}")).collect();
        let flags = [
            "listen-client",
            "advertise-client",
            "initial-advertise-peer",
        ];
        faulty().args(flags.map(|flag| format!("--{flag}-urls={}", urls.join(","))))
    };
    finds(&with_urls(100), "listen-url-not-ip");
    leaves_unchecked(&with_urls(MANY).check(), "limit of 256 MiB");
}

#[test]
fn lists_that_multiply_each_other_are_unchecked() {
    let volumes = many(|n| json!({ "name": format!("v{n}"), "emptyDir": {} }));
    let mounts = many(|n| json!({ "name": format!("v{n}"), "mountPath": format!("/m{n}") }));
    let sources =
        many(|n| json!({ "prefix": format!("P{n}"), "configMapRef": { "name": "extra" } }));
    let with_keys = || Manifest::new().files(keys());
    for manifest in [
        Manifest::new()
            .pod("volumes", volumes)
            .add("volumeMounts", mounts),
        with_keys().add("envFrom", sources),
        with_keys().script("for i in {1..9999}; do [ -f /extra/$i ]; done"),
    ] {
        leaves_unchecked(&manifest.check().exits(0), "limit of 256 MiB");
    }
}

#[test]
fn many_host_aliases_and_many_members() {
    let entries = (0..5000).map(|n| format!("etcd-{n}=http://etcd-{n}.etcd.db.svc.example:2380"));
    let list = format!(
        "--initial-cluster={}",
        entries.collect::<Vec<_>>().join(",")
    );
    let aliases = many(|n| json!({ "ip": "192.0.2.1", "hostnames": [format!("h{n}")] }));
    finds(&faulty().args([list]).pod("hostAliases", aliases), MISSING);
}

#[test]
fn a_script_that_looks_for_many_files_among_many() {
    let looking = || Manifest::new().script("for i in {1..9999}; do [ -f /data/x/$i ]; done");
    let mount = |name, path| json!({ "name": name, "mountPath": path });
    let command = ["sh", "-c", "for i in $(seq 4000); do echo >/data/$i; done"];
    let writer =
        json!({ "image": "busybox", "command": command, "volumeMounts": [mount("data", "/data")] });
    let sources = Vec::from_iter(many(|n| json!({ "secret": { "name": format!("s{n}") } })));
    let projected = json!({ "name": "x", "projected": { "sources": sources } });
    for manifest in [
        looking().pod("initContainers", [writer]),
        looking()
            .pod("volumes", [projected])
            .add("volumeMounts", [mount("x", "/data/x")]),
    ] {
        leaves_unchecked(&manifest.check(), "limit of 256 MiB");
    }
}

#[test]
fn many_secrets_on_a_line_that_a_fix_changes() {
    let line = format!("=2Gi # {}", "token=x ".repeat(4 * MANY));
    let run = capped(&Project::of(&with("=2147483648", &line)), "check --diff");
    run.exits(1).prints("token=*").never_says("token=x");
}

#[test]
fn many_findings_on_one_line() {
    let pod = |n| {
        let container =
            json!({ "image": "quay.io/coreos/etcd:v3.5.21", "command": ["etcd", "-x"] });
        let metadata = json!({ "name": format!("etcd-{n}") });
        json!({ "kind": "Pod", "metadata": metadata, "spec": { "containers": [container] } })
    };
    let run = check_capped(Manifest((0..2000).map(pod).collect()).json()).exits(1);
    let unknown = run
        .rules()
        .into_iter()
        .filter(|rule| rule == "unknown-flag");
    assert_eq!(unknown.count(), 2000);
}
