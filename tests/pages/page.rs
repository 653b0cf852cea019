//! Reads the pages from disk, apart from the copies that are compiled in.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use etcdlint::Severity;
use serde::Deserialize;

use crate::example::{self, Example};

/// Each family's name in the front matter, and its title in the index.
pub(crate) const FAMILIES: [(&str, &str); 9] = [
    ("membership", "Membership"),
    ("names", "Names and addresses"),
    ("probes", "Probes"),
    ("settings", "Settings"),
    ("tls", "TLS and files"),
    ("storage", "Storage"),
    ("scheduling", "Scheduling and lifecycle"),
    ("images", "Images and operators"),
    ("changes", "Changes"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Evidence {
    Reproduced,
    Source,
    Reports,
}

#[derive(Deserialize)]
pub(crate) struct Page {
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) family: String,
    pub(crate) severity: Severity,
    #[serde(default)]
    pub(crate) opt_in: bool,
    pub(crate) summary: String,
    pub(crate) evidence: Evidence,
    #[serde(skip)]
    pub(crate) body: String,
    #[serde(skip)]
    pub(crate) examples: Vec<Example>,
}

/// Every page, by id.
pub(crate) static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let mut pages: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules"))
        .expect("rules/ is readable")
        .map(|entry| entry.expect("rules/ is readable").path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| read(&path).unwrap_or_else(|fault| panic!("{}: {fault}", path.display())))
        .collect();
    pages.sort_by(|a, b| a.id.cmp(&b.id));
    pages
});

fn read(path: &Path) -> Result<Page, Box<dyn std::error::Error>> {
    let text = fs::read_to_string(path)?;
    let (front_matter, body) = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
        .ok_or("no front matter")?;
    Ok(Page {
        id: path.file_stem().ok_or("no name")?.display().to_string(),
        body: body.trim_start().to_owned(),
        examples: example::parse(&text)?,
        ..yaml_serde::from_str(front_matter)?
    })
}
