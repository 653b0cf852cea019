//! One configuration resolves to the same settings however it is written.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{inspected, seeded};
use crate::etcd::variable_name;

/// Each flag with its value. `@` stands for the pod's name.
type Configuration = BTreeMap<&'static str, Value>;

fn configurations() -> impl Strategy<Value = Configuration> {
    let url = |host: &'static str| {
        ("https?", 1024..9999u16)
            .prop_map(move |(scheme, port)| json!(format!("{scheme}://{host}:{port}")))
            .boxed()
    };
    let text = |pattern: &'static str| pattern.prop_map(Value::from).boxed();
    let optional = [
        ("data-dir", text("/[a-z]{1,8}(/[a-zé *;'\"#=-]{0,8}[a-z])?")),
        ("listen-peer-urls", url("0.0.0.0")),
        ("listen-metrics-urls", url("127.0.0.1")),
        ("initial-advertise-peer-urls", url("@.etcd.db.svc")),
        ("advertise-client-urls", url("@.etcd")),
        (
            "initial-cluster",
            text(
                "etcd-0=http://etcd-0\\.etcd:2380(,etcd-[1-4]=https://[a-z]{1,9}:23[0-9]{2}){0,3}",
            ),
        ),
        ("initial-cluster-state", text("new|existing")),
        ("log-level", text("debug|info|warn")),
        (
            "quota-backend-bytes",
            (1..u64::MAX >> 1).prop_map(Value::from).boxed(),
        ),
        (
            "election-timeout",
            (500..5000u32).prop_map(Value::from).boxed(),
        ),
        ("pre-vote", any::<bool>().prop_map(Value::from).boxed()),
    ];
    let chosen: Vec<_> = optional
        .into_iter()
        .map(|(flag, value)| prop::option::of(value.prop_map(move |value| (flag, value))))
        .collect();
    chosen.prop_map(|chosen| {
        chosen
            .into_iter()
            .flatten()
            .chain([("name", json!("@"))])
            .collect()
    })
}

fn spelled(value: &Value, pod: &str) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.replace('@', pod))
}

fn quoted(value: &Value) -> String {
    format!(
        "'{}'",
        spelled(value, "@")
            .replace('\'', r"'\''")
            .replace('@', "'\"$(hostname)\"'")
    )
}

/// The container's fields, and the data of the ConfigMap that is mounted at `/config`.
fn styles(configuration: &Configuration) -> Vec<(&'static str, Value, Value)> {
    let each = |spell: &dyn Fn(&str, &Value) -> String| {
        configuration
            .iter()
            .map(|(flag, value)| spell(flag, value))
            .collect::<Vec<_>>()
    };
    let pod_name =
        json!({"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    let variables = configuration.iter().map(
        |(flag, value)| json!({"name": variable_name(flag), "value": spelled(value, "$(POD)")}),
    );
    let variables: Vec<_> = [pod_name.clone()].into_iter().chain(variables).collect();
    let literal: BTreeMap<_, _> = configuration
        .iter()
        .map(|(flag, value)| (variable_name(flag), spelled(value, "etcd-0")))
        .collect();
    let file = |pod: &str| {
        each(&|flag, value| format!("{flag}: {}\n", value.to_string().replace('@', pod))).concat()
    };
    let separate: Vec<_> = configuration
        .iter()
        .flat_map(|(flag, value)| match value {
            Value::Bool(_) => vec![format!("-{flag}={value}")],
            _ => vec![format!("--{flag}"), spelled(value, "$(POD)")],
        })
        .collect();
    let inline = format!(
        "exec etcd \\\n{}",
        each(&|flag, value| format!("--{flag}={}", quoted(value))).join(" \\\n")
    );
    let exports = format!(
        "#!/bin/sh\n{}etcd\n",
        each(&|flag, value| format!("export {}={}\n", variable_name(flag), quoted(value))).concat()
    );
    let here_document = format!(
        "cat >/tmp/etcd.yml <<EOF\n{}EOF\nexec etcd --config-file /tmp/etcd.yml",
        file("${HOSTNAME}")
    );
    let none = json!({"unused": ""});
    vec![
        (
            "flags",
            json!({"command": ["etcd"], "env": [pod_name], "args": each(&|flag, value| format!("--{flag}={}", spelled(value, "$(POD)")))}),
            none.clone(),
        ),
        (
            "separate values",
            json!({"command": ["etcd"], "env": [pod_name], "args": separate}),
            none.clone(),
        ),
        ("variables", json!({"env": variables}), none.clone()),
        (
            "a ConfigMap",
            json!({"envFrom": [{"configMapRef": {"name": "config"}}]}),
            json!(literal),
        ),
        (
            "a config file",
            json!({"command": ["etcd", "--config-file=/config/etcd.yml"]}),
            json!({"etcd.yml": file("etcd-0")}),
        ),
        (
            "an inline script",
            json!({"command": ["sh", "-ec", inline]}),
            none.clone(),
        ),
        (
            "a mounted script",
            json!({"command": ["/config/start.sh"]}),
            json!({"start.sh": exports}),
        ),
        (
            "a here-document",
            json!({"command": ["bash", "-c"], "args": [here_document]}),
            none,
        ),
    ]
}

fn resolve(mut container: Value, data: &Value) -> BTreeMap<String, String> {
    container["name"] = json!("etcd");
    container["image"] = json!("registry.k8s.io/etcd:3.6.4-0");
    container["volumeMounts"] = json!([{"name": "config", "mountPath": "/config"}]);
    let pod = json!({"containers": [container], "volumes": [{"name": "config", "configMap": {"name": "config"}}]});
    let workload = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "etcd"}, "spec": {"selector": {}, "template": {"spec": pod}}});
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "config"}, "data": data});
    let manifest = format!("{}---\n{workload}", yaml_serde::to_string(&map).unwrap());
    let settings = inspected(&manifest).members.remove(0).settings.into_iter();
    settings
        .filter(|setting| setting.name != "config-file")
        .map(|setting| (setting.name, setting.value))
        .collect()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn every_style_resolves_to_the_same_settings(configuration in configurations()) {
        let mut resolved = styles(&configuration).into_iter().map(|(style, container, data)| (style, resolve(container, &data)));
        let (_, expected) = resolved.next().unwrap();
        for (flag, value) in &configuration {
            prop_assert_eq!(&expected[*flag], &spelled(value, "etcd-0"));
        }
        for (style, settings) in resolved {
            prop_assert_eq!(&settings, &expected, "as {}", style);
        }
    }
}
