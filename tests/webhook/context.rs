//! What the cluster's other objects add, and what they must not.

use serde_json::{Value, json};

use crate::support::{Api, Review, Server, edit};

const EXISTING: &str = "state-existing-on-fresh-install";

fn pod_spec(object: &mut Value) -> &mut Value {
    &mut object["spec"]["template"]["spec"]
}

fn with_config_map(name: &str) -> Value {
    let mut object = Review::etcd(3);
    pod_spec(&mut object)["containers"][0]["envFrom"] =
        json!([{ "configMapRef": { "name": name } }]);
    object
}

#[test]
fn other_workloads_cause_no_reads() {
    let (api, server) = Api::with_webhook();
    let mut nginx = Review::etcd(3);
    pod_spec(&mut nginx)["containers"] = json!([{ "name": "web", "image": "nginx" }]);
    server.review(&Review::create(&nginx)).silent();
    assert_eq!(api.paths(), [""; 0]);
}

#[test]
fn no_name_leads_to_a_secret() {
    let (api, server) = Api::with_webhook();
    let mut object = with_config_map("../secrets/tls");
    pod_spec(&mut object)["volumes"] =
        json!([{ "name": "tls", "secret": { "secretName": "tls" } }]);
    server.review(&Review::create(&object)).allowed();
    let sly = Review::create(&Review::etcd(3)).with("namespace", "db/secrets/tls?");
    server.review(&sly);
    let paths = api.paths().join(" ");
    assert!(paths.contains("/api/v1/namespaces/db/services"), "{paths}");
    assert!(!paths.contains("secrets"), "{paths}");
}

#[test]
fn only_a_whole_list_without_claims_proves_a_fresh_install() {
    let (api, server) = Api::with_webhook();
    let review = Review::create(&edit(&Review::etcd(3), "state=new", "state=existing"));
    let claims = "persistentvolumeclaims";
    api.list(claims, &[]);
    server.review(&review).denied(EXISTING);

    let kept = |n| json!({ "metadata": { "name": format!("data-etcd-{n}"), "namespace": "db" }, "status": { "phase": "Bound" } });
    api.list(claims, &[0, 1, 2].map(kept));
    server.review(&review).warned(EXISTING);
    api.set(
        claims,
        json!({ "metadata": { "continue": "more" }, "items": [] }),
    );
    server.review(&review).warned(EXISTING);
    api.set(claims, json!("not a list"));
    server.review(&review).warned(EXISTING);
    api.forbid(claims);
    server.review(&review).warned(EXISTING);
    api.stall(claims);
    server.review(&review).warned(EXISTING);

    server.line(|line| line["failed_reads"][0]["cause"] == "403 Forbidden");
    server.line(|line| line["failed_reads"][0]["cause"] == "no answer in time");
}

#[test]
fn a_fault_of_the_object_itself_is_denied_without_context() {
    let (api, server) = Api::with_webhook();
    api.stall("services");
    api.forbid("namespaces/db");
    let review = Review::create(&Review::etcd(5));
    server.review(&review).denied("local-member-missing");

    let labels = json!({ "etcdlint/mode": "warn" });
    api.set("namespaces/db", json!({ "metadata": { "labels": labels } }));
    server.review(&review).warned("local-member-missing");
}

#[test]
fn a_config_map_denies_only_once_it_is_settled() {
    let (api, server) = Api::with_webhook();
    let object = with_config_map("tuning");
    server.review(&Review::create(&object)).silent();

    let metadata = json!({ "name": "tuning", "namespace": "db" });
    let data = json!({ "ETCD_QUOTA_BACKEND_BYTES": "8Gi" });
    api.set(
        "configmaps/tuning",
        json!({ "metadata": metadata, "data": data }),
    );
    let rule = "invalid-flag-value";
    let answer = server.review(&Review::create(&object));
    assert!(answer.denied(rule).contains("the stored ConfigMap tuning"));
    let upgrade = Review::update(&Review::etcd(3), &object);
    server.review(&upgrade).denied(rule);

    let dry_run = Review::create(&object).with("dryRun", true);
    server.review(&dry_run).warned(rule);
    let apply = upgrade.with(
        "options",
        json!({ "fieldManager": "kubectl-client-side-apply" }),
    );
    server.review(&apply).warned(rule);
}

#[test]
fn a_stored_service_is_judged() {
    let (api, server) = Api::with_webhook();
    let spec = json!({ "clusterIP": "10.96.0.7", "selector": { "app": "etcd" } });
    let metadata = json!({ "name": "etcd", "namespace": "db" });
    api.list("services", &[json!({ "metadata": metadata, "spec": spec })]);
    let answer = server.review(&Review::create(&Review::etcd(3)));
    answer.denied("peer-name-unresolvable");
}

#[test]
fn too_few_nodes_only_warn() {
    let (api, server) = Api::with_webhook();
    let labels = json!({ "kubernetes.io/hostname": "a" });
    api.list(
        "nodes",
        &[json!({ "metadata": { "name": "a", "labels": labels } })],
    );
    let mut object = Review::etcd(3);
    pod_spec(&mut object)["affinity"]["podAntiAffinity"] = json!({
        "requiredDuringSchedulingIgnoredDuringExecution": [{
            "topologyKey": "kubernetes.io/hostname",
            "labelSelector": { "matchLabels": { "app": "etcd" } },
        }],
    });
    let answer = server.review(&Review::create(&object));
    answer.warned("error[anti-affinity-exceeds-nodes]");
}

#[test]
fn a_scale_is_judged_on_the_stored_workload() {
    let (api, server) = Api::with_webhook();
    let running = |replicas| {
        let mut object = Review::etcd(replicas);
        object["status"]["readyReplicas"] = replicas.into();
        api.set("statefulsets/etcd", object);
    };
    running(3);
    let answer = server.review(&Review::recorded("statefulset-scale-3-to-5"));
    assert!(answer.denial.unwrap().contains("StatefulSet db/etcd"));
    server.review(&Review::scale(3, 1)).denied("unsafe-scale");

    // Back to what the members' volumes know.
    for from in [0, 1, 2] {
        running(from);
        server.review(&Review::scale(from, 3)).allowed();
    }
}

#[test]
fn a_scale_that_cannot_be_judged_is_allowed() {
    let (api, server) = Api::with_webhook();
    api.forbid("statefulsets/etcd");
    server.review(&Review::scale(3, 5)).warned("did not check");
    let alone = Server::start(&[]);
    alone.review(&Review::scale(3, 5)).warned("--in-cluster");
    let other = Review(edit(&Review::scale(3, 5).0, "etcd", "web"));
    alone.review(&other).silent();
}

#[test]
fn an_unfinished_rollout_may_go_back_to_where_it_came_from() {
    let (api, server) = Api::with_webhook();
    let first = Review::with_args(Review::etcd(3), &["--bogus"]);
    let template = &first["spec"]["template"];
    let revision = json!({ "data": { "spec": { "template": template } } });
    api.set("controllerrevisions/etcd-1", revision);
    let rollout = |updated: u64| {
        let mut object = Review::etcd(3);
        object["status"] = json!({
            "currentRevision": "etcd-1", "updateRevision": "etcd-2",
            "replicas": 3, "readyReplicas": 3, "updatedReplicas": updated,
        });
        object
    };
    let update = |old, new| server.review(&Review::update(&old, new));
    update(rollout(1), &first).warned("a rollback");
    update(rollout(3), &first).denied("unknown-flag");
    let elsewhere = Review::with_args(Review::etcd(3), &["--other"]);
    update(rollout(1), &elsewhere).denied("unknown-flag");
}
