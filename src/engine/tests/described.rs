//! Resources that describe etcd without a pod.

use super::{findings, report};

const BAD_QUOTA: [&str; 1] = ["error invalid-flag-value"];

fn kubeadm(rest: &str) -> String {
    format!("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n{rest}\n")
}

#[test]
fn both_forms_of_extra_args_go_through_the_settings_rules() {
    assert_eq!(
        findings(&kubeadm(
            "etcd: {local: {extraArgs: {quota-backend-bytes: 8Gi}}}"
        )),
        BAD_QUOTA
    );
    assert_eq!(
        findings(&kubeadm(
            "etcd: {local: {extraArgs: [{name: quota-backend-bytes, value: 8Gi}]}}"
        )),
        BAD_QUOTA
    );
    assert_eq!(
        findings(&kubeadm(
            "etcd: {local: {extraArgs: {heartbeat-interval: '500'}}}"
        )),
        ["error conflicting-flags"]
    );
    assert!(findings(&kubeadm("etcd: {local: {extraArgs: {listen-client-urls: 'https://0.0.0.0:2379', listen-metrics-urls: 'http://0.0.0.0:2381'}}}")).is_empty());
}

#[test]
fn the_version_follows_the_image_tag_or_else_kubernetes() {
    let with = |version: &str, tag: &str| {
        findings(&kubeadm(&format!(
            "kubernetesVersion: {version}\netcd: {{local: {{imageTag: '{tag}', extraArgs: {{enable-v2: 'true'}}}}}}"
        )))
    };
    assert_eq!(with("v1.34.1", ""), ["error unknown-flag"]);
    assert!(with("v1.33.1", "").is_empty() && with("v1.34.1", "3.5.21-0").is_empty());
}

#[test]
fn cluster_api_and_kind_carry_the_same_configuration() {
    let configuration = "etcd: {local: {extraArgs: {quota-backend-bytes: 8Gi, name: '{{ ds.meta_data.hostname }}'}}}";
    let control_plane = format!(
        "{{apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, metadata: {{name: a}}, spec: {{kubeadmConfigSpec: {{clusterConfiguration: {{{configuration}}}}}}}}}"
    );
    assert_eq!(findings(&control_plane), BAD_QUOTA);
    let kind = format!(
        "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nkubeadmConfigPatches:\n- |\n  kind: ClusterConfiguration\n  {configuration}\n"
    );
    let run = report(&[("kind.yaml", &kind)]);
    assert_eq!(
        (run.findings[0].rule, run.findings[0].location.line),
        ("invalid-flag-value", 6)
    );
}

#[test]
fn each_operators_options_are_judged_and_its_pods_are_unchecked() {
    for (group, spec) in [
        ("etcd.aenix.io", "options: {quota-backend-bytes: 8Gi}"),
        (
            "operator.etcd.io",
            "storageSpec: {}, etcdOptions: ['--quota-backend-bytes 8Gi']",
        ),
        (
            "etcd.database.coreos.com",
            "pod: {persistentVolumeClaimSpec: {}, etcdEnv: [{name: ETCD_QUOTA_BACKEND_BYTES, value: 8Gi}]}",
        ),
    ] {
        let run = report(&[(
            "etcd.yaml",
            &format!(
                "{{apiVersion: {group}/v1, kind: EtcdCluster, metadata: {{name: a}}, spec: {{{spec}}}}}"
            ),
        )]);
        assert!(
            super::found(&run).contains(&BAD_QUOTA[0].to_owned()),
            "{group}"
        );
        assert!(
            run.unchecked.iter().any(|gap| gap.what == "the pods"),
            "{group}"
        );
    }
}
