//! The output of `kubectl get -o yaml`.

use super::{EXAMPLE, example_with, findings, inspected, report};

fn claims(count: usize) -> String {
    let claim = |ordinal| {
        format!(
            "---\n{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data-etcd-{ordinal}, namespace: db}}, status: {{phase: Bound}}}}\n"
        )
    };
    (0..count).map(claim).collect()
}

fn has_data(manifest: &str) -> Vec<Option<bool>> {
    inspected(manifest)
        .members
        .iter()
        .map(|member| member.has_data)
        .collect()
}

#[test]
fn a_member_has_data_with_a_bound_claim_and_a_ready_replica() {
    assert_eq!(has_data(EXAMPLE), [None; 3]);
    assert_eq!(
        has_data(&format!("{EXAMPLE}{}", claims(2))),
        [None, None, Some(false)]
    );
    assert_eq!(
        has_data(&format!(
            "{EXAMPLE}status: {{readyReplicas: 2}}\n{}",
            claims(2)
        )),
        [Some(true), Some(true), Some(false)]
    );
}

#[test]
fn a_bootstrap_fault_is_a_warning_once_there_is_data() {
    let faulty = example_with("replicas: 3", "replicas: 4");
    assert_eq!(
        findings(&format!(
            "{faulty}status: {{readyReplicas: 4}}\n{}",
            claims(4)
        )),
        ["warning local-member-missing"]
    );
}

#[test]
fn a_pod_is_judged_only_if_its_owner_is_absent() {
    let pod = |kind: &str, owner: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: p, namespace: db, ownerReferences: [{{kind: {kind}, name: {owner}}}]}}, \
             spec: {{containers: [{{name: etcd, image: 'quay.io/coreos/etcd:v3.6.4'}}]}}}}\n"
        )
    };
    let count = |manifest: String| report(&[("live.yaml", &manifest)]).workloads.len();
    assert_eq!(count(format!("{EXAMPLE}{}", pod("StatefulSet", "etcd"))), 1);
    assert_eq!(
        count(format!("{EXAMPLE}{}", pod("StatefulSet", "other"))),
        2
    );
    assert_eq!(
        count(
            example_with("kind: StatefulSet", "kind: Deployment") + &pod("ReplicaSet", "etcd-5d4f")
        ),
        1
    );
}

#[test]
fn a_mirror_pod_is_judged_as_the_static_pod_that_it_shows() {
    let mirror = include_str!("../../../testdata/cases/static-name-prefix/bad.yaml").replacen(
        "namespace: kube-system",
        "namespace: kube-system, annotations: {kubernetes.io/config.mirror: a}, ownerReferences: [{kind: Node, name: n}]",
        1,
    );
    let run = report(&[("live.yaml", &mirror)]);
    assert_eq!(
        (run.findings[0].rule, &run.findings[0].members[..]),
        ("local-member-missing", &["etcd-birch-1".to_owned()][..])
    );
}

#[test]
fn the_domain_is_read_from_coredns_or_kubeadm() {
    for (name, data) in [
        (
            "coredns",
            r#"{Corefile: ".:53 {\n  kubernetes corp.example in-addr.arpa {\n}\n}"}"#,
        ),
        (
            "kubeadm-config",
            "{ClusterConfiguration: 'networking: {dnsDomain: corp.example}'}",
        ),
    ] {
        let map = format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: kube-system}}, data: {data}}}\n"
        );
        assert_eq!(
            findings(&format!("{EXAMPLE}{map}")),
            ["error cluster-domain-mismatch"]
        );
        assert!(
            findings(&format!(
                "{EXAMPLE}{}",
                map.replace("corp.example", "corp.example cluster.local")
                    .replace("dnsDomain: corp.example", "dnsDomain:")
            ))
            .is_empty()
        );
    }
}
