//! Passing over documents unparsed changes no result.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use walkdir::WalkDir;

use super::seeded;
use crate::engine::checking::check_parsing;
use crate::engine::{Input, Settings};

/// Its workload never says "etcd": only the script in the ConfigMap does.
const DISGUISED: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: scripts
data:
  run.sh: exec etcd --no-such-flag
---
apiVersion: v1
kind: Pod
metadata:
  name: store
spec:
  containers:
  - {name: store, image: 'example.com/store:1', command: [sh, /scripts/run.sh], volumeMounts: [{name: scripts, mountPath: /scripts}]}
  volumes:
  - {name: scripts, configMap: {name: scripts}}
";

static MANIFESTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/cases"))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let manifests = files.filter(|file| {
        file.path()
            .extension()
            .is_some_and(|extension| extension == "yaml")
    });
    manifests
        .map(|file| fs::read_to_string(file.path()).unwrap())
        .chain(vec![DISGUISED.to_owned(); 10])
        .collect()
});

/// The same objects, written so that the lazy path has to decide differently.
fn respell(document: &str, style: u8) -> String {
    let value: serde_json::Value = yaml_serde::from_str(document).unwrap();
    let block = yaml_serde::to_string(&value).unwrap();
    match style {
        0 => document.to_owned(),
        1 => format!("{}\n", value.to_string().replace("etcd", "\\u0065tcd")),
        2 => block.replace('\n', "\r\n"),
        3 => format!("{{\"kind\": \"List\", \"items\": [{value}]}}\n"),
        _ => block,
    }
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let placement = (
        0..8u8,
        select(vec!["a/one.yaml", "a/one.yaml", "a/two.yaml", "b/one.yaml"]),
    );
    prop::collection::vec((any::<Index>(), prop::collection::vec(placement, 8)), 1..5).prop_map(
        |picks| {
            let mut files = std::collections::BTreeMap::<_, String>::new();
            for (manifest, placements) in picks {
                for (document, (style, file)) in manifest
                    .get(&MANIFESTS)
                    .split("---\n")
                    .zip(placements.iter().cycle())
                {
                    files
                        .entry(*file)
                        .or_default()
                        .push_str(&format!("---\n{}", respell(document, *style)));
                }
            }
            files
                .into_iter()
                .map(|(name, text)| Input::new(name, text))
                .collect()
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_lazy_path_finds_what_the_full_path_finds(inputs in inputs()) {
        let [lazy, full] = [false, true].map(|eager| check_parsing(inputs.clone(), Vec::new(), &Settings::default(), eager));
        prop_assert_eq!(serde_json::to_value(lazy).unwrap(), serde_json::to_value(full).unwrap());
    }
}

#[test]
fn a_workload_is_found_through_its_script_alone() {
    assert!(super::findings(DISGUISED).contains(&"error unknown-flag".to_owned()));
}

#[test]
fn a_kind_that_the_header_misreads_hides_nothing() {
    let twice = DISGUISED.replace("kind: ConfigMap\n", "kind: Secret\n\"kind\": ConfigMap\n");
    assert!(super::findings(&twice).contains(&"error unknown-flag".to_owned()));
}
