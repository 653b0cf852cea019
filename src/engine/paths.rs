//! Path patterns, as a config file writes them.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Where patterns and input names start from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roots {
    /// The directory of the config file.
    pub(crate) patterns: PathBuf,
    /// The working directory.
    pub(crate) names: PathBuf,
}

/// The inputs that some patterns select. As in `.gitignore`, a pattern without an inner slash
/// matches at any depth, and a directory stands for everything in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paths {
    globs: GlobSet,
    /// Each directory that the patterns start from.
    bases: Vec<PathBuf>,
    working_directory: PathBuf,
    everything: bool,
}

impl Paths {
    pub(crate) fn new(patterns: &[String], roots: &Roots) -> Result<Self, String> {
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns {
            let glob = GlobBuilder::new(&anchored(pattern))
                .literal_separator(true)
                .build()
                .map_err(|error| format!("`{pattern}` is not a path pattern: {}", error.kind()))?;
            globs.add(glob);
        }
        Ok(Self {
            globs: globs.build().map_err(|error| error.to_string())?,
            bases: vec![roots.patterns.clone()],
            working_directory: roots.names.clone(),
            everything: false,
        })
    }

    pub(super) fn everything() -> Self {
        Self {
            everything: true,
            ..Self::default()
        }
    }

    /// The same patterns, starting from other directories.
    pub(crate) fn moved_to(&self, bases: &[PathBuf]) -> Self {
        Self {
            bases: bases.to_vec(),
            ..self.clone()
        }
    }

    /// Whether the input of this name is selected.
    pub(crate) fn contains(&self, name: impl AsRef<Path>) -> bool {
        if self.globs.is_empty() {
            return self.everything;
        }
        let path = normalize(&self.working_directory.join(name));
        let mut relative = self.bases.iter().map(|base| relative_to(&path, base));
        relative.any(|path| self.matches(&path))
    }

    /// Whether a path that is not on disk, such as a Helm template's, is selected.
    pub(super) fn matches(&self, path: &Path) -> bool {
        path.ancestors()
            .take_while(|part| part.file_name().is_some())
            .any(|part| self.globs.is_match(part))
    }
}

fn anchored(pattern: &str) -> String {
    let pattern = pattern.trim_end_matches('/');
    match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if pattern == "." => "**".to_owned(),
        None if pattern.contains('/') => pattern.to_owned(),
        None => format!("**/{pattern}"),
    }
}

/// Removes `.` and `..` without asking the file system.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}

/// The way from `base` to `path`. Both are absolute and normal.
pub(crate) fn relative_to(path: &Path, base: &Path) -> PathBuf {
    let mut up = PathBuf::new();
    for ancestor in base.ancestors() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            return up.components().chain(rest.components()).collect();
        }
        up.push("..");
    }
    path.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_start_at_the_config_file_and_names_at_the_working_directory() {
        let roots = Roots {
            patterns: "/repo".into(),
            names: "/repo/envs".into(),
        };
        for (pattern, name, selected) in [
            ("envs/prod", "prod/etcd.yaml", true),
            ("envs/prod/", "./prod/db/etcd.yaml", true),
            ("envs/prod", "production/etcd.yaml", false),
            ("envs/prod", "/repo/envs/dev/../prod/etcd.yaml", true),
            ("prod/", "prod/etcd.yaml", true),
            ("./prod", "prod/etcd.yaml", false),
            ("/prod", "../prod/etcd.yaml", true),
            ("*.gen.yaml", "a/b/etcd.gen.yaml", true),
            ("envs/*.yaml", "prod/etcd.yaml", false),
            ("envs/**/*.yaml", "prod/etcd.yaml", true),
            ("../other", "/other/etcd.yaml", true),
            ("repo", "etcd.yaml", false),
            (".", "etcd.yaml", true),
        ] {
            let paths = Paths::new(&[pattern.to_owned()], &roots).unwrap();
            assert_eq!(paths.contains(name), selected, "{pattern} on {name}");
        }
    }
}
