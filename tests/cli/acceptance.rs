//! The cases and the YAML forms in `testdata/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::project::{BINARY, MISSING, Run};

/// kubectl reads these and libyaml does not, so they are refused with their line.
const REFUSED_FORMS: [&str; 3] = [
    "escape-single-quote",
    "flow-colon-before-comma",
    "flow-seq-colon-before-bracket",
];

fn entries(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(folder);
    let entries: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(entries.len() > 60);
    entries
}

fn check<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Run {
    Run::of(
        Command::new(BINARY)
            .current_dir(folder)
            .args(["check", "--format", "json"])
            .args(arguments),
    )
}

#[test]
fn each_fault_is_found_and_its_fixed_twin_passes() {
    for folder in entries("cases") {
        let case: Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let (rule, severity) = (
            case["rule"].as_str().unwrap(),
            case["severity"].as_str().unwrap(),
        );
        let run = |side: &str| {
            let target = [format!("{side}.yaml"), side.to_owned()]
                .into_iter()
                .find(|name| folder.join(name).exists())?;
            let arguments = case["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|argument| argument.as_str().unwrap());
            Some(check(
                &folder,
                [target.as_str()].into_iter().chain(arguments),
            ))
        };
        let (bad, good) = (run("bad"), run("good"));
        assert!(bad.is_some() || good.is_some(), "{folder:?}");
        if let Some(bad) = bad {
            let mut found = bad
                .rules()
                .into_iter()
                .zip(bad.column("findings", "severity"));
            assert!(
                found.any(|found| found.0 == rule && found.1 == severity),
                "{folder:?}: {bad:?}"
            );
        }
        if let Some(good) = good {
            assert!(
                good.status == 0 && !good.rules().contains(&rule.to_owned()),
                "{folder:?}: {good:?}"
            );
            assert!(!good.checked().is_empty(), "{folder:?}: {good:?}");
        }
    }
}

#[test]
fn the_fault_is_found_however_the_yaml_is_spelled() {
    for path in entries("yaml-forms") {
        let run = check(path.parent().unwrap(), path.to_str());
        if REFUSED_FORMS.contains(&path.file_stem().unwrap().to_str().unwrap()) {
            assert!(
                run.exits(2).json()["errors"][0]["line"].is_u64(),
                "{path:?}"
            );
        } else {
            assert!(
                run.rules().contains(&MISSING.to_owned()),
                "{path:?}: {run:?}"
            );
        }
    }
}

#[test]
fn the_readme_shows_what_its_example_prints() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let readme = fs::read_to_string(root.join("README.md")).unwrap();
    let arguments = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run -q -- "))
        .unwrap();
    let run = Run::of(
        Command::new(BINARY)
            .current_dir(root)
            .env("COLUMNS", "100")
            .args(arguments.split_whitespace()),
    )
    .exits(1);
    assert!(readme.contains(&run.stdout), "{}", run.stdout);
}
