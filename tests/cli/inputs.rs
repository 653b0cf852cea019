//! Which files a path stands for.

use std::fs::File;
use std::os::unix::fs::symlink;

use crate::project::{HEALTHY, MALFORMED, MISSING, Project, STATIC_POD, failing, with};

#[test]
fn with_no_path_a_pipe_is_read_or_else_the_directory() {
    let project = Project::of(HEALTHY);
    assert_eq!(project.check("").exits(0).checked(), ["etcd.yaml"]);
    let piped = project.pipe("check --format json", &failing()).exits(1);
    assert_eq!(piped.checked(), ["<stdin>"]);
    let named = project.pipe("check --format json - --stdin-filename a/b.yaml", HEALTHY);
    assert_eq!(named.checked(), ["a/b.yaml"]);
}

#[test]
fn a_stream_without_objects_does_not_pass() {
    let project = Project::of(HEALTHY);
    project.pipe("check", "").exits(2).complains("<stdin>");
    project.pipe("check", "Error: no such chart\n").exits(2);
    project.shell(r#"true | "$0" check /dev/stdin"#).exits(2);
}

#[test]
fn a_named_pipe_is_read() {
    let script = r#"cat etcd.yaml | "$0" check --format json /dev/stdin"#;
    assert_eq!(
        Project::of(&failing()).shell(script).exits(1).rules(),
        [MISSING]
    );
}

#[test]
fn a_scan_reads_manifests_in_order_and_nothing_else() {
    let names = [
        "z.yaml",
        "b/with space.YML",
        "a/etcd.Yaml",
        "notes.txt",
        ".git/etcd.yaml",
    ];
    let project = Project::new(&names.map(|name| (name, HEALTHY)));
    project.write("values.yaml", "etcd:\n  replicas: 3\n");
    let run = project.check(".").exits(0);
    assert_eq!(run.checked(), ["a/etcd.Yaml", "b/with space.YML", "z.yaml"]);
}

#[test]
fn many_files_keep_their_order() {
    let project = Project::new(&[]);
    let names: Vec<String> = (0..100).map(|n| format!("{n:03}.yaml")).collect();
    for (index, name) in names.iter().enumerate() {
        project.write(name, HEALTHY.replace("db", &format!("db{index}")));
    }
    assert_eq!(project.check(".").exits(0).checked(), names);
}

#[test]
fn a_file_named_twice_is_read_once() {
    let project = Project::new(&[("a/etcd.yaml", &failing())]);
    symlink("etcd.yaml", project.path("a/link.yaml")).unwrap();
    let run = project.check("a/etcd.yaml ./a/../a/etcd.yaml a");
    assert_eq!(run.checked(), ["a/etcd.yaml"]);
}

#[test]
fn loops_dead_links_and_fifos_do_not_stop_a_scan() {
    let project = Project::new(&[("a/etcd.yaml", HEALTHY)]);
    symlink("..", project.path("a/up")).unwrap();
    symlink("a", project.path("b")).unwrap();
    symlink("nowhere", project.path("dead")).unwrap();
    project.shell("mkfifo fifo.yaml a/fifo.yaml.bak").exits(0);
    assert_eq!(project.check(".").exits(0).checked(), ["a/etcd.yaml"]);
    project.check("a/etcd.yaml").exits(0);

    symlink("nowhere", project.path("dead.yaml")).unwrap();
    assert_eq!(
        project.check(".").exits(2).column("errors", "file"),
        ["dead.yaml"]
    );
}

#[test]
fn input_that_cannot_be_read_is_status_2_and_hides_nothing_else() {
    let project = Project::new(&[("etcd.yaml", &failing()), ("broken.yaml", MALFORMED)]);
    let run = project.check("absent.yaml broken.yaml etcd.yaml --fail-on never");
    let run = run
        .exits(2)
        .complains("absent.yaml: cannot be read")
        .complains("broken.yaml:");
    assert_eq!(run.column("errors", "file"), ["absent.yaml", "broken.yaml"]);
    assert_eq!(run.rules(), [MISSING]);
}

#[test]
fn an_input_over_the_limit_is_refused_unread() {
    let project = Project::new(&[]);
    let sparse = File::create(project.path("huge.yaml")).unwrap();
    sparse.set_len(1 << 40).unwrap();
    project.run("check huge.yaml").exits(2).complains("512 MiB");
    project
        .shell(r#""$0" check < huge.yaml"#)
        .exits(2)
        .complains("512 MiB");
}

#[test]
fn a_backup_beside_a_static_pod_is_found_however_the_pod_is_named() {
    for backup in ["etcd.yaml.bak", "etcd.yaml~"] {
        let project = Project::new(&[("etcd.yaml", STATIC_POD), (backup, STATIC_POD)]);
        let both = format!("etcd.yaml {backup}");
        for paths in [
            ".",
            "etcd.yaml",
            &both,
            &format!("{backup} --with-siblings"),
        ] {
            let run = project.check(paths).exits(1);
            assert_eq!(run.rules(), ["static-pod-duplicate"], "{paths}");
            assert_eq!(run.checked(), ["etcd.yaml"]);
        }
        assert_eq!(project.check(backup).checked(), [backup]);
    }
    let hidden = Project::new(&[("etcd.yaml", STATIC_POD), (".etcd.yaml.swp", STATIC_POD)]);
    hidden.check(".").exits(0);
}

#[test]
fn a_listed_patch_is_unchecked() {
    for list in [
        "patches:\n- path: p/etcd.yaml",
        "patchesStrategicMerge: [./p/etcd.yaml]",
    ] {
        let files = [
            ("app/kustomization.yaml", list),
            ("app/p/etcd.yaml", &failing()),
        ];
        for path in [".", "app/p/etcd.yaml"] {
            let run = Project::new(&files).check(path).exits(0);
            assert_eq!(run.column("unchecked", "file"), ["app/p/etcd.yaml"]);
        }
    }
}

#[test]
fn siblings_are_read_but_only_faults_of_named_files_are_reported() {
    let hiding = with("  publishNotReadyAddresses: true\n", "");
    let (workload, service) = hiding.split_once("---\n").unwrap();
    let project = Project::new(&[
        ("workload.yaml", workload),
        ("service.yaml", service),
        ("unrelated.yaml", "a: 1\n"),
        ("broken.yaml", MALFORMED),
    ]);
    project.check("service.yaml").exits(0);
    for named in ["service.yaml", "workload.yaml"] {
        let run = project.check(&format!("--with-siblings {named}")).exits(1);
        assert_eq!(run.rules(), ["headless-hides-unready-pods"]);
    }
    let run = project.run("check --with-siblings unrelated.yaml");
    run.exits(0).prints("not shown: 1 finding");
}

#[test]
fn an_older_checkout_is_compared_path_by_path_and_not_linted() {
    let moved = with("--data-dir=/data/etcd", "--data-dir=/data/new");
    let unplaced = |manifest: &str| manifest.replace("  namespace: db\n", "");
    let config = "exclude: ./broken.yaml\noverrides: [{paths: ./prod, facts: {namespace: db}}]";
    let project = Project::new(&[
        (".etcdlint.yaml", config),
        ("prod/etcd.yaml", &unplaced(&moved)),
        ("old/.etcdlint.yaml", config),
        ("old/broken.yaml", MALFORMED),
        ("old/prod/etcd.yaml", &unplaced(HEALTHY)),
    ]);
    let run = project.check(". --previous old").exits(1);
    assert_eq!(run.rules(), ["data-dir-changed"]);
    assert_eq!(run.checked(), ["prod/etcd.yaml"]);

    project.write("old/dev/etcd.yaml", &moved);
    project.write("dev/etcd.yaml", &moved);
    assert_eq!(
        project.check("prod --previous old").rules(),
        ["data-dir-changed"]
    );
    project.check("dev --previous old").exits(0);
}
