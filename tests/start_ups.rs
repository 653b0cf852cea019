//! etcdlint predicts the start-ups recorded from real etcd. The conformance suite keeps the records true.

use std::collections::BTreeMap;

use etcdlint::{Input, Settings, Severity, check};
use serde::Deserialize;
use serde_json::{Value, json};

/// These fail on DNS, key material, a volume's content or the Go release that built etcd.
const UNDECIDABLE: [&str; 5] = [
    "advertise-ipv4-bracketed",
    "dns-unresolvable-different",
    "https-key-of-other-cert",
    "log-outputs-missing-dir",
    "srv-no-records",
];

#[derive(Deserialize)]
struct Record {
    id: String,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    config_file: Option<String>,
    /// By release.
    results: BTreeMap<String, Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    starts: bool,
    log: String,
}

impl Record {
    /// A Pod with the files that the real server had.
    fn manifest(&self, release: &str) -> Value {
        let object = |kind: &str, name: &str, field: &str, content: Value| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, field: content});
        let keys = ["ca.crt", "server.crt", "server.key", "peer.crt", "peer.key"];
        let keys = keys.iter().map(|key| (*key, "placeholder")).collect();
        let mut objects = vec![object("Secret", "tls", "stringData", keys)];
        let mut volumes = vec![
            json!({"name": "data", "hostPath": {"path": "/var/lib/etcd"}}),
            json!({"name": "tls", "secret": {"secretName": "tls"}}),
        ];
        let mut mounts = vec![
            json!({"name": "data", "mountPath": "/var/lib/etcd"}),
            json!({"name": "tls", "mountPath": "/etc/etcd/tls"}),
        ];
        if let Some(file) = &self.config_file {
            objects.push(object("ConfigMap", "config", "data", json!({"file": file})));
            volumes.push(json!({"name": "config", "configMap": {"name": "config"}}));
            mounts.push(
                json!({"name": "config", "mountPath": "/etc/etcd/etcd.yaml", "subPath": "file"}),
            );
        }
        let env = self
            .env
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}));
        let container = json!({
            "name": "etcd",
            "image": format!("quay.io/coreos/etcd:v{release}"),
            "command": ["etcd"],
            "args": self.args,
            "env": env.collect::<Value>(),
            "volumeMounts": mounts,
        });
        objects.push(object(
            "Pod",
            "etcd",
            "spec",
            json!({"containers": [container], "volumes": volumes}),
        ));
        json!({"apiVersion": "v1", "kind": "List", "items": objects})
    }

    fn start_up_errors(&self, release: &str) -> Vec<String> {
        let mut settings = Settings::default();
        settings.facts.fresh_install = true;
        let input = Input::new("pod.json", self.manifest(release).to_string());
        // A member that starts can still lose its data, or advertise the name of a variable.
        let hurts_later = |rule: &str| {
            rule == "data-not-persistent"
                || (rule == "unexpanded-variable" && self.id.starts_with("advertise-unexpanded"))
        };
        let report = check(vec![input], Vec::new(), &settings);
        assert!(report.errors.is_empty(), "{}: {:?}", self.id, report.errors);
        report
            .findings
            .into_iter()
            .filter(|finding| finding.severity == Severity::Error && !hurts_later(finding.rule))
            .map(|finding| finding.message)
            .collect()
    }
}

#[test]
fn there_is_an_error_exactly_when_etcd_exits() {
    let (mut compared, mut wrong) = (0, Vec::new());
    for line in include_str!("../testdata/start-ups.jsonl").lines() {
        let record: Record = serde_json::from_str(line).unwrap();
        for (release, Outcome { starts, log }) in &record.results {
            let errors = record.start_up_errors(release);
            if errors.is_empty() != (*starts || UNDECIDABLE.contains(&record.id.as_str())) {
                wrong.push(format!(
                    "{} on {release}: etcd: {log}; etcdlint: {errors:?}",
                    record.id
                ));
            }
            compared += 1;
        }
    }
    assert!(compared > 1000);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
