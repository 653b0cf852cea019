//! Facts, policy flags and exit statuses.

use crate::project::{DOMAIN, HEALTHY, Project, doubtful, failing};

#[test]
fn fail_on_sets_the_threshold() {
    for (manifest, statuses) in [
        (HEALTHY, [0, 0, 0]),
        (&doubtful(), [0, 1, 0]),
        (&failing(), [1, 1, 0]),
    ] {
        let project = Project::of(manifest);
        for (flag, status) in ["", "--fail-on warning", "--fail-on never"]
            .iter()
            .zip(statuses)
        {
            project.check(flag).exits(status);
        }
    }
}

#[test]
fn rules_are_turned_on_and_off() {
    let project = Project::of(&failing());
    let run = project
        .check("--disable local-member-missing --enable compaction-off")
        .exits(0);
    assert_eq!(run.rules(), ["compaction-off"]);
    assert_eq!(run.column("findings", "severity"), ["warning"]);
    assert_eq!(run.json()["ignored"], 0);
}

#[test]
fn the_cluster_may_serve_several_domains() {
    let project = Project::of(HEALTHY);
    assert_eq!(
        project
            .check("--cluster-domain corp.example")
            .exits(1)
            .rules(),
        [DOMAIN]
    );
    project
        .check("--cluster-domain corp.example --cluster-domain Cluster.Local.")
        .exits(0);
}

#[test]
fn ci_can_refuse_to_pass_idly() {
    let empty = Project::of("a: 1\n");
    empty.run("check").exits(0).prints("no etcd was found");
    empty
        .run("check --require-etcd")
        .exits(2)
        .complains("--require-etcd");

    let project = Project::of(HEALTHY);
    project
        .run("check --fail-on-unchecked")
        .exits(1)
        .prints("--cluster-domain");
    project
        .run("check --fail-on-unchecked --require-etcd --cluster-domain cluster.local")
        .exits(0);
}

#[test]
fn bad_usage_is_status_2_and_says_why() {
    let project = Project::of(HEALTHY);
    for (arguments, complaint) in [
        ("--cluster-domian a", "--cluster-domain"),
        ("--cluster-domain a..b", "not a DNS domain"),
        ("-n Db", "not a namespace"),
        ("--nodes 0", "--nodes"),
        ("--ip-family ipv5", "neither `ipv4` nor `ipv6`"),
        ("--etcd-version three", "not a version"),
        (
            "--disable local-membr-missing",
            "did you mean `local-member-missing`?",
        ),
        ("--previous absent", "absent: cannot be read"),
        ("- --previous -", "stdin cannot be both"),
        ("etcd.yaml --set a=b", "no path is a chart"),
        ("--charts", "lists `charts`"),
    ] {
        project
            .run(&format!("check {arguments}"))
            .exits(2)
            .complains(complaint);
    }
}
