//! Files as people save them, and streams as tools print them, give the same findings.

use serde_json::Value;

use crate::manifest::Manifest;
use crate::project::{MISSING, Project, failing};

fn findings(content: impl AsRef<[u8]>) -> Value {
    let project = Project::new(&[]);
    project.write("my etcd.YML", content);
    project.check(".").exits(1).json()["findings"].take()
}

#[test]
fn line_ends_and_encodings_change_neither_findings_nor_places() {
    let scripted = Manifest::new().replicas(5).script("cd \\\n  /tmp # é😀");
    let indented = serde_json::from_str::<Value>(&scripted.json()).unwrap();
    for text in [failing(), scripted.yaml(), format!("{indented:#}\n")] {
        let expected = findings(&text);
        assert_eq!(expected[0]["rule"], MISSING);
        let windows = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(unit).collect()
        };
        for (form, content) in [
            ("CRLF", windows.clone().into_bytes()),
            ("BOM", marked.clone().into()),
            ("no last line end", text.trim_end().into()),
            ("UTF-16 LE", utf16(&marked, u16::to_le_bytes)),
            ("UTF-16 BE", utf16(&marked, u16::to_be_bytes)),
            ("UTF-16 without BOM", utf16(&windows, u16::to_le_bytes)),
        ] {
            assert_eq!(findings(content), expected, "{form}");
        }
    }
}

const WARNINGS: &str = "\
WARNING: Kubernetes configuration file is group-readable. This is insecure. Location: /etcd/kind
walk.go:75: found symbolic link in path: /charts/etcd resolves to /kind/etcd
level=WARN msg=\"skipped value for etcd.containers: Not a table.\"
";

/// What `helm install --dry-run --debug` prints before the manifest.
const RELEASE: &str = "\
NAME: etcd
LAST DEPLOYED: Fri Dec 25 05:59:47 2026
NAMESPACE: db
STATUS: pending-install
REVISION: 1
USER-SUPPLIED VALUES:
{}

COMPUTED VALUES:
etcd:
  kind: StatefulSet

HOOKS:
---
# Source: shop/templates/hook.yaml
apiVersion: v1
kind: Pod
metadata: {name: etcd-test}
spec:
  containers: [{name: test, image: busybox, command: [wget, \"etcd:2379\"]}]

MANIFEST:
";

const NOTES: &str = "\nNOTES:\nTo reach etcd: run this\n---\nkind: Pod: etcd\n";

#[test]
fn what_tools_print_around_a_stream_is_passed_over() {
    let marker = "---\n# Source: shop/templates/etcd.yaml\n";
    let manifest = marker.to_owned() + &failing().replace("---\n", marker);
    for stream in [
        manifest.clone(),
        format!("{RELEASE}{manifest}{NOTES}"),
        format!("Release \"etcd\" has been upgraded. Happy Helming!\n{RELEASE}{manifest}"),
        format!("Pulled: example.org/etcd:1\nDigest: sha256:00\n{manifest}"),
        format!("{WARNINGS}{manifest}{WARNINGS}"),
        format!("{WARNINGS}{}", failing()),
        format!(
            "{WARNINGS}{}\n{WARNINGS}",
            Manifest::new().replicas(5).json()
        ),
    ] {
        for stream in [stream.replace('\n', "\r\n"), stream] {
            let run = Project::new(&[]).pipe("check --format json", &stream);
            assert_eq!(run.exits(1).rules(), [MISSING], "{stream}");
        }
    }
}

#[test]
fn warnings_alone_do_not_pass() {
    let run = Project::new(&[]).pipe("check", WARNINGS);
    run.exits(2).complains("no Kubernetes object");
}

#[test]
fn stray_text_before_an_object_is_named() {
    for (text, line) in [
        (format!("Saving 1 charts\n{}", failing()), "etcd.yaml:1"),
        (
            failing().replacen("Version: ", "Version:\u{a0}", 1),
            "etcd.yaml:2",
        ),
    ] {
        Project::of(&text).run("check").exits(2).complains(line);
    }
}
