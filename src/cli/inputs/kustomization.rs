//! Tells kustomize patches from whole manifests.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use yaml_serde::Value;

use crate::engine::normalize;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const PATCH_LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

pub(super) fn file_in(directory: &Path) -> Option<PathBuf> {
    let mut candidates = FILE_NAMES.iter().map(|name| directory.join(name));
    candidates.find(|path| path.is_file())
}

/// The files that the kustomizations in or above these real directories list as patches.
pub(super) fn patches<'a>(directories: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
    let mut seen = HashSet::new();
    let mut patches = HashSet::new();
    for directory in directories {
        for above in directory
            .ancestors()
            .take_while(|above| seen.insert(*above))
        {
            let listed = file_in(above).and_then(|file| listed_in(&file));
            let listed = listed.into_iter().flatten();
            patches.extend(listed.map(|patch| normalize(&above.join(patch))));
        }
    }
    patches
}

/// A kustomization that cannot be read lists nothing. Saying what is wrong is kustomize's job.
fn listed_in(file: &Path) -> Option<Vec<String>> {
    let kustomization: Value = yaml_serde::from_slice(&fs::read(file).ok()?).ok()?;
    let entries = PATCH_LISTS
        .iter()
        .filter_map(|key| kustomization.get(key)?.as_sequence())
        .flatten();
    let paths = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    Some(paths.map(str::to_owned).collect())
}
