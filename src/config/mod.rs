//! The config file, `.etcdlint.yaml`. `docs/configuration.md` describes the format.

mod facts;
mod file;
mod values;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) use facts::{parse_domain, parse_ip_family, parse_namespace};

use crate::engine::{FactLayer, Ignore, ObjectPattern, Paths, Roots, Settings};
use crate::engine::{normalize, relative_to};
use file::{ChartEntry, File, IgnoreEntry};

const MAX_BYTES: usize = 4 << 20;
const FILE_NAMES: [&str; 2] = [".etcdlint.yaml", ".etcdlint.yml"];

#[derive(Debug, Default)]
pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) exclude: Paths,
    pub(crate) releases: Vec<Release>,
    /// The directory of the file, from the working directory.
    pub(crate) directory: PathBuf,
}

/// A chart or an overlay, and how to render it. Paths start at the working directory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Release {
    pub(crate) path: PathBuf,
    pub(crate) name: Option<String>,
    pub(crate) values: Vec<PathBuf>,
    pub(crate) set: Vec<String>,
    pub(crate) set_string: Vec<String>,
    pub(crate) facts: FactLayer,
}

impl Config {
    /// The nearest config file in the working directory or above it.
    pub(crate) fn find() -> Option<PathBuf> {
        let start = env::current_dir().ok()?;
        let found = start.ancestors().find_map(Self::file_in)?;
        Some(relative_to(&found, &start))
    }

    pub(crate) fn file_in(directory: &Path) -> Option<PathBuf> {
        let mut candidates = FILE_NAMES.iter().map(|name| directory.join(name));
        candidates.find(|path| path.symlink_metadata().is_ok())
    }

    /// Reads a config file. The error names the file and, where it can, the line. The webhook needs
    /// only the `settings`.
    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        let name = path.display().to_string();
        let unreadable = |error| format!("cannot read the config file {name}: {error}");
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        if bytes.len() > MAX_BYTES {
            return Err(format!(
                "{name}: a config file may hold {} MiB",
                MAX_BYTES >> 20
            ));
        }
        let text = crate::yaml::decode(bytes);
        let names = env::current_dir().map_err(unreadable)?;
        let mut patterns = normalize(&names.join(path));
        patterns.pop();
        File::parse(&text)
            .and_then(|file| Self::new(file, &name, &Roots { patterns, names }))
            .map_err(|problem| format!("{name}: {problem}"))
    }

    fn new(file: File, name: &str, roots: &Roots) -> Result<Self, String> {
        let mut settings = Settings::default();
        settings.prefer(&file.facts.into());
        for entry in file.overrides {
            let paths = Paths::new(&entry.paths.0, roots)?;
            settings.overrides.push((paths, entry.facts.into()));
        }
        settings.placeholders = file.placeholders.0.into_iter().map(|p| p.0).collect();
        let policy = &mut settings.policy;
        policy.levels = file.rules.into_iter().map(|(id, l)| (id.0, l)).collect();
        policy.annotations_off = file.ignore_annotation == Some(false);
        for (index, entry) in file.ignore.into_iter().enumerate() {
            let description = format!("`ignore[{index}]` in {name} (\"{}\")", entry.reason);
            let ignore = ignore(entry, description, roots);
            let ignore = ignore.map_err(|problem| format!("ignore[{index}]: {problem}"))?;
            policy.ignores.push(ignore);
        }
        let directory = relative_to(&roots.patterns, &roots.names);
        let charts = file.charts.into_iter();
        Ok(Self {
            settings,
            exclude: Paths::new(&file.exclude.0, roots)?,
            releases: charts.map(|entry| release(entry, roots)).collect(),
            directory,
        })
    }
}

fn ignore(entry: IgnoreEntry, description: String, roots: &Roots) -> Result<Ignore, String> {
    if entry.reason.trim().is_empty() {
        return Err("`reason` is empty; say why the finding does not apply".into());
    }
    let paths = &entry.paths.0;
    if entry.rules.0.is_empty() && paths.is_empty() && entry.object == ObjectPattern::default() {
        return Err("this would silence everything; give `rules`, `object` or `paths`".into());
    }
    Ok(Ignore {
        rules: entry.rules.0.iter().map(|id| id.0).collect(),
        object: entry.object,
        paths: (!paths.is_empty())
            .then(|| Paths::new(paths, roots))
            .transpose()?,
        description,
    })
}

fn release(entry: ChartEntry, roots: &Roots) -> Release {
    let locate = |path: &PathBuf| relative_to(&normalize(&roots.patterns.join(path)), &roots.names);
    Release {
        path: locate(&entry.path),
        name: entry.release,
        values: entry.values.0.iter().map(locate).collect(),
        set: entry.set.0,
        set_string: entry.set_string.0,
        facts: entry.facts.into(),
    }
}
