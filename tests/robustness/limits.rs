//! Each limit gives a refusal or an unchecked entry that names it, within the caps.

use serde_json::json;

use crate::manifest::{Manifest, capped, check_capped};
use crate::project::{HEALTHY, MISSING, Project, Run, failing, with};

const COUNTING: &str = "while :; do i=$((i + 1)); done";

#[track_caller]
pub(crate) fn leaves_unchecked(run: &Run, limit: &str) {
    let reasons = run.column("unchecked", "reason");
    assert!(reasons.iter().any(|why| why.contains(limit)), "{run:?}");
}

/// Ten aliases of the level before, `levels` times.
fn alias_bomb(levels: usize) -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
    "a0: &a0 [x]\n".to_owned() + &(1..=levels).map(level).collect::<String>()
}

#[test]
fn an_alias_bomb_is_refused_and_hides_no_other_document() {
    let merge = |n: usize| format!("m{n}: &m{n} {{<<: [*m{0}, *m{0}]}}\n", n - 1);
    let merges = "m0: &m0 {a: b}\n".to_owned() + &(1..60).map(merge).collect::<String>();
    for bomb in [alias_bomb(12), merges] {
        let run = check_capped(format!("{bomb}{HEALTHY}---\n{}", failing()));
        let run = run.exits(2).complains("limit of 1,000,000 nodes");
        assert_eq!(run.rules(), [MISSING]);
    }
}

#[test]
fn an_alias_bomb_in_a_config_file_is_unchecked() {
    for levels in [5, 12] {
        let manifest = Manifest::new().config_file(&alias_bomb(levels));
        leaves_unchecked(&manifest.replicas(64).check(), "limit");
    }
}

#[test]
fn deep_yaml_and_json_are_refused() {
    let deep = |open: &str, close: &str| open.repeat(200_000) + "1" + &close.repeat(200_000);
    let indented: String = (0..500).map(|n| format!("{:n$}a:\n", "")).collect();
    for document in [
        format!("x: {}\n{HEALTHY}", deep("[", "]")),
        format!("x:\n{}\n{HEALTHY}", deep("- ", "")),
        format!("{indented}{HEALTHY}"),
        format!(r#"{{"kind":"Pod","etcd":{}}}"#, deep(r#"{"a":"#, "}")),
        deep("[", "]"),
    ] {
        check_capped(document).exits(2).complains("limit of 128");
    }
}

#[test]
fn a_script_that_nests_loops_or_grows_without_end_is_unchecked() {
    let deep = |open: &str, close: &str| open.repeat(20_000) + ":" + &close.repeat(20_000);
    for (script, limit) in [
        (deep("( ", " )").as_str(), "128 deep"),
        (&deep("echo \"$(", ")\""), "128 deep"),
        (&deep("if :; then ", "; fi"), "128 deep"),
        ("f() { f; }; f", "128 deep"),
        ("f() { f | f; }; f", "128 deep"),
        (COUNTING, "script"),
        ("while :; do sleep 1; done", "script"),
        ("for i in $(seq 2000000000); do :; done", "100,000 steps"),
        ("a=(x); while :; do a+=(\"${a[@]}\"); done", "32 MiB"),
    ] {
        leaves_unchecked(&Manifest::new().script(script).check().exits(0), limit);
    }
}

#[test]
fn a_variable_that_doubles_itself_is_unchecked() {
    let named = || Manifest::new().args(["--name=$(A)"]).variable("A", "ab");
    let by_kubelet = (0..100).fold(named(), |manifest, _| manifest.variable("A", "$(A)$(A)"));
    leaves_unchecked(&by_kubelet.check().exits(0), "1 MiB");
    let by_shell = Manifest::new().args(["--name=$a"]);
    let by_shell = by_shell.script(&format!("a=x\n{}", "a=$a$a\n".repeat(100)));
    leaves_unchecked(&by_shell.check().exits(0), "MiB");
}

#[test]
fn two_billion_replicas_are_judged_by_the_first_64() {
    for replicas in [2_000_000_000, i64::MAX as u64] {
        let run = Manifest::new().replicas(replicas).check().exits(1);
        leaves_unchecked(&run, "only the first 64");
        assert!(run.rules().contains(&MISSING.to_owned()));
    }
}

#[test]
fn replicas_containers_probes_and_steps_do_not_multiply() {
    let command = json!(["sh", "-c", COUNTING]);
    let probe = json!({ "exec": { "command": command } });
    let container = json!({ "name": "more", "image": "etcd", "command": command });
    let probed = || {
        let manifest = Manifest::new().replicas(64);
        manifest.set("livenessProbe", probe.clone())
    };
    let crowded = probed()
        .pod("containers", vec![container.clone(); 31])
        .pod("initContainers", vec![container.clone(); 31]);
    for manifest in [probed(), crowded] {
        leaves_unchecked(&manifest.check(), "limit of 256 MiB of work");
    }
    let template = json!({ "spec": { "containers": vec![container; 5000] } });
    let job = json!({ "apiVersion": "batch/v1", "kind": "Job", "spec": { "template": template } });
    let run = check_capped(job.to_string()).exits(0);
    leaves_unchecked(&run, "limit of 256 MiB of work");
}

#[test]
fn a_pod_with_huge_values_is_not_kept_for_its_peers() {
    let grow = format!("x=ab\n{}", "x=$x$x\n".repeat(16));
    let pod = |n: usize| {
        let set = |name| format!("export ETCD_{name}=\"{name}$x\"\n");
        let names = ["DATA_DIR", "WAL_DIR", "CORS", "LOG_OUTPUTS"]
            .map(set)
            .concat();
        let script =
            format!("{grow}{names}exec etcd --name=a --initial-cluster=a=http://a:1,b=http://b:1");
        let container =
            json!({ "name": "etcd", "image": "etcd", "command": ["bash", "-c", script] });
        let (metadata, spec) = (
            json!({ "name": format!("p{n}") }),
            json!({ "containers": [container] }),
        );
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec }).to_string()
    };
    let run = check_capped((0..8).map(pod).collect::<String>());
    assert_eq!(run.checked().len(), 8);
    leaves_unchecked(&run, "4 MiB of work");
}

#[test]
fn a_large_input_is_read_to_its_end_however_it_comes() {
    let filler = format!(
        "kind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: {}\n---\n",
        "x".repeat(1 << 20)
    );
    let project = Project::of(&(filler.repeat(9) + &failing()));
    for command in [
        r#""$0" check etcd.yaml"#,
        r#""$0" check - <etcd.yaml"#,
        r#"cat etcd.yaml | "$0" check -"#,
    ] {
        project.shell(command).exits(1).prints(MISSING);
    }
}

#[test]
fn a_large_binary_file_is_not_copied() {
    let project = Project::new(&[]);
    let run = project.shell(
        r#"truncate -s 500M a.yaml && ulimit -v 1048576 && RAYON_NUM_THREADS=2 "$0" check a.yaml"#,
    );
    run.exits(0).prints("no etcd was found");
    let run = project.shell(r#"ulimit -v 409600 && "$0" check a.yaml"#);
    run.exits(2).complains("out of memory");
}

#[test]
fn etcd_behind_too_many_containers_is_unchecked() {
    let sidecar = json!({ "name": "idle", "image": "pause", "restartPolicy": "Always" });
    let manifest = Manifest::new().pod("initContainers", vec![sidecar; 40]);
    leaves_unchecked(&manifest.check(), "limit of 32 containers");
}

#[test]
fn a_huge_line_is_read_and_only_its_gist_is_shown() {
    let comment = format!(
        "--quota-backend-bytes=lots # {}",
        "token=é ".repeat(500_000)
    );
    let project = Project::of(&with("--quota-backend-bytes=2147483648", &comment));
    let run = capped(&project, "check").exits(1);
    assert!(run.prints("invalid-flag-value").stdout.len() < 5000);
    let name = format!("--name={}", "x".repeat(4 << 20));
    leaves_unchecked(&Manifest::new().args([name]).check().exits(0), "1 MiB");
}

#[test]
fn an_endless_stream_is_refused() {
    let run = Project::new(&[]).shell(r#"ulimit -v 2097152 && cat /dev/zero | "$0" check -"#);
    run.exits(2).complains("512 MiB");
}

#[test]
fn binary_files_are_no_manifests() {
    let noise: Vec<u8> = (0..1_u32 << 20)
        .map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8)
        .collect();
    for content in [&noise[..], &[0; 1 << 20], b"\xff\xfe\x00\xd8a", b"\x1f\x8b"] {
        let project = Project::of(&failing());
        project.write("blob.yaml", content);
        let run = capped(&project, "check --format json .").exits(1);
        assert_eq!(run.rules(), [MISSING]);
        let run = capped(&project, "check - < blob.yaml").exits(2);
        run.complains("no Kubernetes object");
    }
    let damaged = with("replicas: 3", "replicas: \0");
    check_capped(damaged).exits(2).complains("etcd.yaml:9");
}
