//! Which of several objects a name means.

use super::{EXAMPLE, example_with, found, report};
use crate::engine::Role;

const HIDES: &str = "error headless-hides-unready-pods";

/// A sound Service, one that hides unready pods, and the StatefulSet.
fn parts() -> (String, String, String) {
    let (service, workload) = EXAMPLE.split_once("---\n").unwrap();
    (
        service.to_owned(),
        service.replace("Addresses: true", "Addresses: false"),
        workload.to_owned(),
    )
}

#[test]
fn the_same_file_comes_before_the_same_directory_and_that_before_the_rest() {
    let (good, bad, workload) = parts();
    assert!(
        found(&report(&[
            ("dev/etcd.yaml", EXAMPLE),
            ("dev/service.yaml", &bad)
        ]))
        .is_empty()
    );
    let run = report(&[
        ("dev/etcd.yaml", &workload),
        ("dev/service.yaml", &good),
        ("prod/etcd.yaml", &workload),
        ("prod/service.yaml", &bad),
    ]);
    assert_eq!(found(&run), [HIDES]);
    assert_eq!(run.findings[0].location.file, "prod/service.yaml");
    assert_eq!(
        found(&report(&[
            ("a/etcd.yaml", &workload),
            ("b/service.yaml", &bad)
        ])),
        [HIDES]
    );
}

#[test]
fn equally_near_objects_that_differ_are_unknown() {
    let (good, bad, workload) = parts();
    let run = report(&[
        ("etcd.yaml", &workload),
        ("a.yaml", &bad),
        ("b.yaml", &good),
    ]);
    assert!(run.findings.is_empty());
    assert!(run.unchecked.iter().any(|gap| gap.what == "peer names"));
    assert_eq!(
        found(&report(&[
            ("etcd.yaml", &workload),
            ("a.yaml", &bad),
            ("b.yaml", &bad)
        ])),
        [HIDES]
    );
}

#[test]
fn an_object_of_another_namespace_is_not_meant() {
    let (_, bad, workload) = parts();
    assert!(
        report(&[
            ("etcd.yaml", &workload),
            (
                "service.yaml",
                &bad.replace("namespace: db", "namespace: web")
            )
        ])
        .findings
        .is_empty()
    );
}

#[test]
fn an_unseen_source_leaves_what_it_may_set_unchecked() {
    let unnamed = example_with("            - --name=$(POD_NAME)\n", "");
    assert_eq!(super::findings(&unnamed), ["error duplicate-member"]);
    let run = report(&[(
        "etcd.yaml",
        &unnamed.replace(
            "          env:",
            "          envFrom: [{secretRef: {name: elsewhere}}]\n          env:",
        ),
    )]);
    assert!(run.findings.is_empty());
    assert!(
        run.unchecked
            .iter()
            .any(|gap| gap.reason.contains("`name`"))
    );
}

#[test]
fn a_broken_document_hides_no_other() {
    let stream = format!(
        "kind: Pod\nspec: [etcd\n---\n{}",
        example_with("replicas: 3", "replicas: 4")
    );
    let run = crate::check(
        vec![crate::Input::new("etcd.yaml", stream)],
        Vec::new(),
        &Default::default(),
    );
    assert_eq!((run.errors.len(), run.errors[0].line), (1, Some(2)));
    assert_eq!(found(&run), ["error local-member-missing"]);
}

#[test]
fn only_a_copy_of_a_static_pod_is_its_duplicate() {
    let pod = include_str!("../../../testdata/cases/static-name-prefix/good.yaml");
    let duplicates = |name: &str, role| {
        let inputs = vec![
            crate::Input::new("etcd-3.5.yaml", pod),
            crate::Input::new(name, pod).with_role(role),
        ];
        found(&crate::check(inputs, Vec::new(), &Default::default()))
            .contains(&"error static-pod-duplicate".to_owned())
    };
    assert!(
        duplicates("etcd-3.5.old.yaml", Role::File) && duplicates("etcd-3.5.yaml~", Role::Backup)
    );
    assert!(
        !duplicates("etcd-3.5-old-image.yaml", Role::File)
            && !duplicates("etcd-3.5.yaml.j2", Role::Backup)
    );
}
