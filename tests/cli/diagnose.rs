//! `diagnose`, on real etcd's logs and on text as people paste it.

use std::fs;
use std::path::PathBuf;

use crate::project::{DOMAIN, HEALTHY, MALFORMED, MISSING, Project, Run, failing};

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/logs");
const NAME_MISSING: &str = "couldn't find local name \"etcd-3\" in the initial cluster\n";

fn logs(directory: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(format!("{LOGS}/{directory}")).unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths
}

fn pasted(name: &str) -> String {
    fs::read_to_string(format!("{LOGS}/pasted/{name}.txt")).unwrap()
}

fn text(input: &str) -> Run {
    Project::new(&[]).pipe("diagnose", input)
}

fn json(input: &str) -> Run {
    Project::new(&[]).pipe("diagnose --format json", input)
}

#[test]
fn healthy_etcd_gives_no_cause() {
    for path in logs("healthy") {
        let run = text(&fs::read_to_string(path).unwrap()).exits(0);
        run.prints("No known cause matches").prints("--previous");
    }
}

#[test]
fn each_real_failure_gives_its_cause_alone() {
    for path in logs("failing") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let run = json(&fs::read_to_string(&path).unwrap()).exits(1);
        let (id, _) = name.split_once('.').unwrap();
        assert_eq!(run.column("causes", "id"), [id], "{name}");
    }
}

#[test]
fn member_not_found_is_stale_data_and_names_the_hook() {
    text(&pasted("member-not-found"))
        .exits(1)
        .prints("cause[stale-volume-state]")
        .prints("<stdin>:5, and 1 more like it")
        .prints("next: etcdctl member list")
        .prints("rules that prevent it: prestop-removes-member")
        .prints("Found 1 likely cause")
        .never_says("Pending");
}

#[test]
fn an_open_symptom_is_said_once_with_what_settles_it() {
    let run = text(&pasted("ip-per-member").repeat(3)).exits(1);
    assert_eq!(run.stdout.matches("does not have an IP").count(), 1);
    run.prints("does not settle")
        .prints(DOMAIN)
        .prints("anti-affinity-exceeds-nodes")
        .prints("to settle:")
        .prints("kubectl -n storage get pods");
}

#[test]
fn a_second_clue_narrows_the_cause() {
    let run = text(&pasted("ip-per-member-pending")).exits(1);
    run.prints("one is Pending").never_says(DOMAIN);
}

#[test]
fn a_waiting_operator_points_to_dns_and_the_kubernetes_version() {
    text(&pasted("operator"))
        .exits(1)
        .prints("operator-obsolete")
        .prints("cluster-network-down")
        .prints("next: kubectl version");
}

#[test]
fn refused_probes_and_exit_137_are_not_taken_for_lack_of_memory() {
    let input = pasted("probes-refused");
    assert_eq!(
        json(&input).column("causes", "id"),
        ["data-dir-not-writable"]
    );
    text(&input)
        .prints("next: kubectl -n data logs kv-0 --previous")
        .prints("Exit Code: 137")
        .never_says("out-of-memory")
        .never_says("storage-class-unusable")
        .never_says("hunter2");
    let killed = json(&input.replace("Reason:       Error", "Reason:       OOMKilled"));
    assert_eq!(killed.column("causes", "id"), ["out-of-memory"]);
}

#[test]
fn a_stuck_static_pod_is_blamed_on_its_node() {
    text(&pasted("static-pod-stopping"))
        .exits(1)
        .prints("cause[node-not-ready]")
        .prints("next: kubectl describe node cp-3")
        .prints("Stopping container etcd");
}

#[test]
fn a_fatal_line_comes_before_earlier_symptoms() {
    let input = format!("etcd-3   0/1   CrashLoopBackOff\netcdserver: no leader\n{NAME_MISSING}");
    let run = json(&input).exits(1);
    assert_eq!(run.column("causes", "id"), [MISSING]);
    assert_eq!(run.column("also_seen", "id"), ["no-leader", "crash-loop"]);
    let json = run.json();
    assert_eq!(json["version"], 1);
    assert_eq!(json["causes"][0]["evidence"]["line"], 3);
    assert_eq!(json["causes"][0]["rules"][0], MISSING);
}

#[test]
fn files_directories_and_utf_16_are_read() {
    let project = Project::new(&[("logs/a/0.log", NAME_MISSING)]);
    let utf16 = format!("\u{feff}start\r\n{NAME_MISSING}");
    let bytes = utf16.encode_utf16().flat_map(u16::to_le_bytes);
    project.write("windows.txt", bytes.collect::<Vec<_>>());
    let run = project.run("diagnose windows.txt logs").exits(1);
    run.prints("windows.txt:2, and 1 more like it");
}

#[test]
fn what_cannot_be_read_is_status_2() {
    let project = Project::new(&[("a.log", NAME_MISSING)]);
    project.write("old.gz", b"\x1f\x8b\x08\x00");
    let run = project.run("diagnose a.log absent.log").exits(2);
    run.complains("absent.log: cannot be read").prints(MISSING);
    let run = project.run("diagnose old.gz").exits(2);
    run.complains("is compressed");
    let run = text(" \n").exits(2);
    run.complains("is empty").never_says("No known cause");
    let run = project.pipe("diagnose --manifests -", "x").exits(2);
    run.complains("stdin cannot be both");
}

#[test]
fn evidence_is_short_and_cannot_drive_a_terminal() {
    let filler = "x".repeat(300_000);
    let input = format!("{filler}\x1b]0;title\x07 etcdserver: no leader ##[error] {filler}");
    for run in [text(&input), json(&input)] {
        assert!(run.stdout.len() < 4000);
        run.exits(1).never_says("\x1b").never_says("\x07");
    }
    text(&input).never_says("##[");
}

#[test]
fn a_pods_name_cannot_add_to_a_command() {
    let run = text("$ kubectl logs etcd-0;reboot -n $(id)\nBack-off restarting failed container\n");
    run.prints("next: kubectl -n NAMESPACE logs POD --previous");
}

#[test]
fn manifests_confirm_a_cause_or_do_not() {
    let project = Project::new(&[("bad.yaml", &failing()), ("good.yaml", HEALTHY)]);
    let line = project.check("bad.yaml").json()["findings"][0]["line"].clone();
    project
        .pipe("diagnose --manifests bad.yaml", NAME_MISSING)
        .exits(1)
        .prints(&format!("confirmed: bad.yaml:{line}: error[{MISSING}]"));
    project
        .pipe("diagnose --manifests good.yaml", NAME_MISSING)
        .exits(1)
        .prints(&format!("not confirmed by the manifests: {MISSING}"));
    project
        .pipe("diagnose --manifests bad.yaml", "all is well\n")
        .exits(0)
        .prints("other errors in the manifests")
        .prints(MISSING);
}

#[test]
fn manifests_and_a_fact_settle_an_open_symptom() {
    let command = "diagnose --format json --manifests etcd.yaml --cluster-domain corp.example";
    let run = Project::of(HEALTHY).pipe(command, "lookup etcd-1.etcd: no such host\n");
    let cause = &run.exits(1).json()["causes"][0];
    assert_eq!(cause["id"], DOMAIN);
    assert_eq!(cause["explanations"].as_array().unwrap().len(), 1);
    assert_eq!(cause["manifests"]["confirmed"][0]["file"], "etcd.yaml");
}

#[test]
fn an_ignored_finding_still_confirms() {
    let project = Project::of(&failing());
    project.write(".etcdlint.yaml", format!("rules:\n  {MISSING}: off\n"));
    project.check("etcd.yaml").exits(0);
    let run = project.pipe("diagnose --manifests etcd.yaml", NAME_MISSING);
    run.prints("confirmed: etcd.yaml:");
}

#[test]
fn manifests_that_cannot_tell_say_so() {
    let project = Project::new(&[
        ("etcd.yaml", HEALTHY),
        ("broken.yaml", MALFORMED),
        ("other.yaml", "a: b\n"),
    ]);
    let diagnose = |path: &str| {
        let command = format!("diagnose --manifests {path}");
        project.pipe(&command, "member count is unequal\n")
    };
    diagnose("etcd.yaml").prints("needs `--previous`: unsafe-scale");
    diagnose("broken.yaml").exits(2).complains("broken.yaml:");
    diagnose("other.yaml")
        .prints("no etcd was found in the manifests")
        .never_says("not confirmed");
}

#[test]
fn run_time_causes_have_pages_and_are_not_rules() {
    let project = Project::of(HEALTHY);
    let run = project.run("explain stale-volume-state").exits(0);
    run.prints("## Fix").prints("prestop-removes-member");
    let run = project.run("explain slow-dsk").exits(2);
    run.complains("did you mean `slow-disk`?");
    project.run("rules").never_says("stale-volume-state");
    project.run("check --disable slow-disk").exits(2);
}
