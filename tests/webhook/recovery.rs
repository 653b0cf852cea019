//! What is always allowed, and which errors an update is blamed for.

use serde_json::json;

use crate::support::{Review, Server, edit};

#[test]
fn recorded_requests_of_recovery_are_never_judged() {
    // Every recorded object has the wrong domain for this server.
    let server = Server::start(&["--cluster-domain=corp.example"]);
    let mut relabelled = Review::etcd(3);
    relabelled["metadata"]["labels"]["team"] = "storage".into();
    let mut deleting = Review::recorded("statefulset-finalizer-removal");
    deleting.0["object"]["spec"]["replicas"] = 9.into();
    let mut mirror = Review::recorded("pod-mirror-kubeadm");
    mirror.0["object"]["metadata"]["ownerReferences"].take();
    for (review, reason) in [
        (Review::recorded("statefulset-delete"), "delete"),
        (deleting, "being-deleted"),
        (Review::recorded("pod-from-statefulset"), "controller-made"),
        (mirror, "mirror-pod"),
        (
            Review::update(&Review::etcd(3), &relabelled),
            "unchanged-spec",
        ),
        (
            Review::update(&Review::etcd(3), &Review::etcd(0)),
            "scaled-to-zero",
        ),
        (Review::scale(3, 0), "scaled-to-zero"),
        (
            Review::create(&relabelled).with("subResource", "status"),
            "not-etcd",
        ),
    ] {
        let uid = format!("{}-{reason}", review.0["uid"]);
        server.review(&review.with("uid", &*uid)).silent();
        assert_eq!(server.line(|line| line["uid"] == uid)["reason"], reason);
    }
}

#[test]
fn an_old_fault_blocks_no_other_change() {
    let server = Server::start(&["--cluster-domain=corp.example"]);
    let old = Review::etcd(3);
    let new = edit(&old, "3.5.16", "3.5.21");
    let answer = server.review(&Review::update(&old, &new));
    answer.warned("[cluster-domain-mismatch] (allowed: not new)");

    let mut annotated = old.clone();
    annotated["metadata"]["annotations"] = json!({ "etcdlint/ignore": "cluster-domain-mismatch" });
    server.review(&Review::update(&annotated, &new)).allowed();
}

#[test]
fn an_install_that_never_formed_can_be_corrected() {
    let server = Server::start(&["--cluster-domain=corp.example"]);
    let old = Review::etcd(3);
    let fixed = edit(&old, "cluster.local", "corp.example");
    server.review(&Review::update(&old, &fixed)).silent();
}

#[test]
fn an_old_fault_excuses_no_new_one_of_its_rule() {
    let server = Server::start(&[]);
    let old = Review::with_args(Review::etcd(3), &["--quota-backend-bytes=8Gi"]);
    let new = Review::with_args(Review::etcd(3), &["--log-level=loud"]);
    let new = Review::with_args(new, &["--quota-backend-bytes=8Gi"]);
    let answer = server.review(&Review::update(&old, &new));
    let denial = answer.denied("invalid-flag-value");
    assert!(
        denial.contains("loud") && !denial.contains("`8Gi`"),
        "{denial}"
    );
}

#[test]
fn an_old_fault_may_shrink_but_not_spread() {
    let server = Server::start(&[]);
    let scale = |to| server.review(&Review::update(&Review::etcd(5), &Review::etcd(to)));
    assert!(scale(7).denial.is_some());
    scale(4).allowed();
    scale(3).silent();
}

#[test]
fn scaling_back_from_zero_is_allowed_unless_it_brings_a_new_fault() {
    let server = Server::start(&[]);
    let from_zero = |new| server.review(&Review::update(&Review::etcd(0), &new));
    from_zero(Review::etcd(3)).silent();
    from_zero(Review::etcd(5)).warned("local-member-missing");
    from_zero(Review::with_args(Review::etcd(3), &["--bogus"])).denied("unknown-flag");
}

#[test]
fn a_downgrade_is_denied() {
    let old = edit(&Review::etcd(3), "3.5.16", "3.6.4");
    let answer = Server::start(&[]).review(&Review::update(&old, &Review::etcd(3)));
    answer.denied("unsupported-version-change");
}
