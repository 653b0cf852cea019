//! Servers, look-alikes, and the ways in which a server is started.

use super::{findings, report, setting};

fn pod(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: etcd-0, labels: {{zone: a}}}}\nspec:\n  containers:\n  - {{name: main, {container}}}\n"
    )
}

fn script(text: &str) -> String {
    pod(&format!(
        "image: 'quay.io/coreos/etcd:v3.5.6', command: [sh, -c, {}]",
        serde_json::Value::from(text)
    ))
}

fn launch(manifest: &str) -> Option<&'static str> {
    report(&[("pod.yaml", manifest)])
        .workloads
        .first()
        .map(|workload| workload.launch)
}

#[test]
fn servers_are_told_from_look_alikes() {
    for (container, expected) in [
        ("image: 'quay.io/coreos/etcd:v3.5.21'", Some("direct")),
        (
            "image: example.com/store, command: [/usr/bin/etcd]",
            Some("direct"),
        ),
        (
            "image: example.com/store, args: ['--listen-peer-urls=http://0.0.0.0:2380']",
            Some("direct"),
        ),
        (
            "image: 'mirror.example/kv:3.5.9', env: [{name: ETCD_ON_K8S, value: 'yes'}]",
            Some("bitnami"),
        ),
        (
            "image: 'example.com/etcd:1', command: [/start.sh]",
            Some("unknown"),
        ),
        (
            "image: 'quay.io/coreos/etcd:v3.5.21', command: [etcd, grpc-proxy, start]",
            None,
        ),
        (
            "image: 'quay.io/coreos/etcd:v3.4.9', command: [etcd, --proxy=on]",
            None,
        ),
        (
            "image: 'quay.io/coreos/etcd:v3.5.21', command: [/usr/local/bin/etcdctl, defrag]",
            None,
        ),
        (
            "image: 'bitnami/etcd:3.5', command: [sleep, infinity]",
            None,
        ),
        (
            "image: example.com/app, args: ['--etcd-servers=http://etcd:2379'], env: [{name: ETCD_NAME, value: a}]",
            None,
        ),
    ] {
        assert_eq!(launch(&pod(container)), expected, "{container}");
    }
    assert_eq!(launch(&script("etcd --version; etcdctl member list")), None);
    assert_eq!(launch(&script("etcd --name a &\nwait")), Some("script"));
}

#[test]
fn branches_that_cannot_be_decided_keep_only_what_they_share() {
    let manifest = script(
        "if etcdctl member list; then exec etcd --name a --bogus --initial-cluster-state existing; fi; exec etcd --name a",
    );
    assert_eq!(setting(&manifest, "name"), "a");
    assert_eq!(
        setting(&manifest, "initial-cluster-state"),
        "<set at run time>"
    );
    assert!(!findings(&manifest).contains(&"error unknown-flag".to_owned()));
}

#[test]
fn an_init_container_may_write_the_config_file() {
    let manifest = pod(
        "image: 'quay.io/coreos/etcd:v3.5.21', command: [etcd, --config-file=/etc/etcd/c.yml], volumeMounts: [{name: c, mountPath: /etc/etcd}]",
    ) + "  volumes: [{name: c, emptyDir: {}}]\n  initContainers:\n"
        + "  - {name: init, image: busybox, command: [sh, -c, 'echo \"name: $HOSTNAME\" > /out/c.yml'], volumeMounts: [{name: c, mountPath: /out}]}\n";
    assert_eq!(setting(&manifest, "name"), "etcd-0");
    assert_eq!(
        setting(&manifest.replace("c.yml'", "c.yml; edit-config'"), "name"),
        "<not in the input>"
    );
}

#[test]
fn items_and_sub_paths_lead_to_the_right_key() {
    let manifest = pod(
        "image: 'quay.io/coreos/etcd:v3.5.21', command: [etcd, --config-file=/c.yml], volumeMounts: [{name: c, mountPath: /c.yml, subPath: x/y}]",
    ) + "  volumes: [{name: c, configMap: {name: c, items: [{key: two, path: x/y}]}}]\n"
        + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {y: 'name: one', two: 'name: two'}}\n";
    assert_eq!(setting(&manifest, "name"), "two");
}

#[test]
fn field_references_are_known_or_named() {
    let field = |path: &str| {
        let env = format!(
            "env: [{{name: ETCD_NAME, valueFrom: {{fieldRef: {{fieldPath: \"{path}\"}}}}}}]"
        );
        setting(
            &pod(&format!("image: 'quay.io/coreos/etcd:v3.5.21', {env}")),
            "name",
        )
    };
    assert_eq!(
        [
            "metadata.name",
            "metadata.labels['zone']",
            "metadata.namespace",
            "status.podIP"
        ]
        .map(field),
        ["etcd-0", "a", "<namespace>", "<pod IP>"]
    );
}

#[test]
fn bitnami_has_defaults_of_its_own_and_drops_them_for_a_config_file() {
    let bitnami = |env: &str| {
        pod(&format!(
            "image: 'bitnamilegacy/etcd:3.5.21', env: [{{name: ETCD_NAME, value: a}}, {env}]"
        ))
    };
    let plain = bitnami("{name: ETCD_DATA_DIR, value: /data}");
    assert_eq!(setting(&plain, "data-dir"), "/bitnami/etcd/data");
    assert_eq!(setting(&plain, "listen-client-urls"), "http://0.0.0.0:2379");
    let with_file = bitnami("{name: ETCD_CFG_QUOTA_BACKEND_BYTES, value: '9'}");
    assert_eq!(
        [
            setting(&with_file, "quota-backend-bytes"),
            setting(&with_file, "name")
        ],
        ["9", "default"]
    );
}

#[test]
fn without_a_version_only_what_every_release_refuses_is_an_error() {
    let errors = |tag: &str, flag: &str| {
        findings(&pod(&format!(
            "image: 'quay.io/coreos/etcd:{tag}', command: [etcd, {flag}]"
        )))
        .contains(&"error unknown-flag".to_owned())
    };
    assert!(
        errors("v3.6.0", "--enable-v2")
            && errors("v3.6", "--enable-v2")
            && errors("latest", "--bogus")
    );
    assert!(
        !errors("latest", "--enable-v2")
            && !errors("v3.5", "--tls-min-version=TLS1.2")
            && !errors("v3.9.0", "--bogus")
    );
}

#[test]
fn the_hint_follows_the_charts_path() {
    let manifest = format!(
        "# Source: openebs/charts/mayastor/charts/etcd/templates/statefulset.yaml\n{}",
        include_str!("../../../testdata/cases/bitnami-custom-domain/bad.yaml")
            .rsplit("---\n")
            .next()
            .unwrap()
    );
    let mut settings = crate::Settings::default();
    settings.facts.cluster_domains = vec!["corp.example".to_owned()];
    let run = crate::check(
        vec![crate::Input::new("-", manifest)],
        Vec::new(),
        &settings,
    );
    assert!(
        run.findings[0]
            .help
            .contains("`--set mayastor.etcd.clusterDomain=corp.example`"),
        "{:?}",
        run.findings
    );
}
