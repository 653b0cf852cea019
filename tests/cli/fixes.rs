//! `--fix` and `--diff`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::project::{DOMAIN, HEALTHY, Project, Run, with};

/// Fixed, it is the healthy cluster again.
fn fixable() -> String {
    with("=2147483648", "=2Gi").replace(
        "publishNotReadyAddresses: true",
        "publishNotReadyAddresses: false",
    )
}

fn files_under(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let named = |path: &Path| {
        (
            path.strip_prefix(root).unwrap().to_owned(),
            fs::read(path).unwrap(),
        )
    };
    files.map(|entry| named(entry.path())).collect()
}

#[test]
fn only_the_bytes_concerned_change_in_every_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| [b"# Latin-1: \xe9\xe8\n", text.as_bytes()].concat(),
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}# é😀\n{text}").into(),
        |text| {
            format!("\u{feff}# é😀\n{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        let project = Project::new(&[]);
        project.write("etcd.yaml", encode(&fixable()));
        project.run("check").exits(1).prints("(`--fix`)");
        project
            .run("check --fix")
            .exits(0)
            .prints("fixed etcd.yaml: ");
        let expected = BTreeMap::from([("etcd.yaml".into(), encode(HEALTHY))]);
        assert!(files_under(&project.path("")) == expected);
    }
}

#[test]
fn the_mode_and_links_stay_and_the_file_is_replaced_in_one_step() {
    let project = Project::new(&[("real/etcd.yaml", &fixable())]);
    project.chmod("real/etcd.yaml", 0o640);
    symlink("real/etcd.yaml", project.path("link.yaml")).unwrap();
    let before = project.path("link.yaml").metadata().unwrap();
    project.run("check --fix .").exits(0);
    let after = project.path("link.yaml").metadata().unwrap();
    assert!(project.path("link.yaml").is_symlink());
    assert_eq!(project.read("real/etcd.yaml"), HEALTHY);
    assert_eq!(after.mode(), before.mode());
    assert_ne!(after.ino(), before.ino());
}

#[test]
fn a_read_only_file_is_left_and_its_findings_stay() {
    let project = Project::of(&fixable());
    project.chmod("etcd.yaml", 0o444);
    project
        .run("check --fix")
        .exits(2)
        .complains("read-only")
        .prints("error[invalid-flag-value]");
    assert_eq!(project.read("etcd.yaml"), fixable());
}

#[test]
fn a_peers_domain_is_identity_once_the_member_has_data() {
    let claims = (0..3).map(|ordinal| {
        format!(
            "---\napiVersion: v1\nkind: PersistentVolumeClaim\n\
             metadata: {{name: data-etcd-{ordinal}, namespace: db}}\nstatus: {{phase: Bound}}\n"
        )
    });
    let running = with("---\n", "status: {readyReplicas: 3}\n---\n") + &claims.collect::<String>();
    for (manifest, flag, is_fixed) in [
        (HEALTHY, "", true),
        (&running, "", false),
        (&running, "--unsafe-fixes", true),
    ] {
        let project = Project::of(manifest);
        let run = project.check(&format!("--fix --cluster-domain corp.example {flag}"));
        let domain = if is_fixed {
            "corp.example"
        } else {
            "cluster.local"
        };
        assert_eq!(
            project.read("etcd.yaml"),
            manifest.replace("cluster.local", domain)
        );
        assert_eq!(run.rules().contains(&DOMAIN.to_owned()), !is_fixed);
    }
}

#[test]
fn a_fix_that_uncovers_an_error_is_left_out_and_the_others_are_made() {
    let hiding = with("Addresses: true", "Addresses: false");
    let old_flag = "--experimental-compact-hash-check-time=soon";
    let broken = |manifest: &str| {
        manifest
            .replace("v3.5.21", "v3.7.0")
            .replace("--quota-backend-bytes=2147483648", old_flag)
    };
    let project = Project::of(&broken(&hiding));
    for flags in ["", "--disable invalid-flag-value"] {
        project
            .run(&format!("check --fix {flags}"))
            .exits(1)
            .prints("note: not applied");
        assert_eq!(project.read("etcd.yaml"), broken(HEALTHY));
    }
}

#[test]
fn diff_shows_no_secret_near_an_edit_or_on_its_line() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: hunter2}\n";
    let service = "{apiVersion: v1, kind: Service, metadata: {name: etcd, namespace: db}, \
                   spec: {clusterIP: None, selector: {app: etcd}}}\n";
    let workload = HEALTHY.split("---\n").next().unwrap();
    for (manifest, is_masked) in [
        (
            with(
                "=2147483648",
                "=2Gi\n            - --initial-cluster-token=hunter2",
            ),
            false,
        ),
        ([workload, secret, service].join("---\n"), false),
        (
            with(
                "=2147483648 # a comment to keep",
                "=2Gi # password: hunter2",
            ),
            true,
        ),
    ] {
        let run = Project::of(&manifest)
            .run("check --diff")
            .prints("\n+")
            .never_says("hunter2");
        assert_eq!(run.stderr.contains("hides a secret"), is_masked, "{run:?}");
    }
}

#[test]
fn rendered_output_ignored_findings_and_stdin_are_not_fixed() {
    let rendered = fixable().replace(
        "apiVersion:",
        "# Source: app/templates/etcd.yaml\napiVersion:",
    );
    let project = Project::of(&rendered);
    project.run("check --fix").exits(1).never_says("--fix");
    assert_eq!(project.read("etcd.yaml"), rendered);

    project.write("etcd.yaml", fixable());
    project
        .run("check --fix --disable invalid-flag-value,headless-hides-unready-pods")
        .exits(0);
    assert_eq!(project.read("etcd.yaml"), fixable());
    project
        .pipe("check --fix", &fixable())
        .exits(2)
        .complains("stdin");
}

#[test]
fn diff_shows_the_edits_and_writes_nothing() {
    let project = Project::of(&fixable());
    (project.run("check --diff").exits(1))
        .prints("--- a/etcd.yaml\n+++ b/etcd.yaml\n@@ ")
        .prints("\n-  publishNotReadyAddresses: false\n+  publishNotReadyAddresses: true\n")
        .complains("would change 1 file");
    assert_eq!(project.read("etcd.yaml"), fixable());
    assert_eq!(Project::of(HEALTHY).run("check --diff").exits(0).stdout, "");
}

#[test]
fn on_every_case_fixing_twice_is_fixing_once_and_adds_no_error() {
    let errors = |run: &Run| {
        let rules = run
            .rules()
            .into_iter()
            .zip(run.column("findings", "severity"));
        Vec::from_iter(rules.filter(|(_, severity)| severity == "error"))
    };
    let mut fixed = 0;
    for case in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/cases")).unwrap() {
        let case = case.unwrap().path();
        let original = files_under(&case);
        let spec: Value = serde_json::from_slice(&original[Path::new("case.json")]).unwrap();
        let facts = spec["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|arg| arg.as_str().unwrap());
        let facts = facts.collect::<Vec<_>>().join(" ");
        let targets = fs::read_dir(&case)
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        for target in targets.filter(|name| name != "case.json") {
            for flags in ["--fix --unsafe-fixes", "--fix"] {
                let project = Project::new(&[]);
                for (name, bytes) in &original {
                    project.write(name.to_str().unwrap(), bytes);
                }
                let lint = format!("{} {facts}", target.display());
                let context = format!("{}: {lint} {flags}", case.display());
                project.check(&format!("{lint} {flags}"));
                let once = files_under(&project.path(""));
                if once == original {
                    break;
                }
                fixed += 1;
                let mut untouched = project.command(&format!("check --format json {lint}"));
                let before = errors(&Run::of(untouched.current_dir(&case)));
                let after = errors(&project.check(&lint));
                assert!(
                    after.iter().all(|error| before.contains(error)),
                    "{context}"
                );
                project.check(&format!("{lint} {flags}"));
                assert!(files_under(&project.path("")) == once, "{context}");
            }
        }
    }
    assert!(fixed >= 5, "only {fixed} runs changed a file");
}
