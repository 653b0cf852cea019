//! A `--previous` directory that is an older copy of the whole project.

use std::path::{Path, PathBuf};

use super::inputs::{Renderer, STDIN, or_here};
use crate::config::Config;
use crate::engine::{normalize, relative_to};

/// Two directories whose files correspond by their paths.
pub(super) struct Twins {
    pub(super) new: PathBuf,
    pub(super) old: PathBuf,
}

impl Twins {
    /// `old` is a checkout if it is the top of a Git work tree or holds a config file.
    pub(super) fn checkout(old: &Path, config: &Config) -> Option<Self> {
        let is_top = |directory: &&Path| directory.join(".git").exists();
        let here = absolute(Path::new(""));
        let new = match here.ancestors().find(is_top) {
            Some(top) if is_top(&old) => top.to_owned(),
            _ if is_top(&old) || Config::file_in(old).is_some() => config.directory.clone(),
            _ => return None,
        };
        let old = old.to_owned();
        Some(Self { new, old })
    }

    /// Where `path` was, if it lies in the new directory.
    pub(super) fn old_path(&self, path: &Path) -> Option<PathBuf> {
        let inside = relative_to(&absolute(path), &absolute(&self.new));
        let old = self.old.components().chain(inside.components());
        (!inside.starts_with("..")).then(|| old.collect())
    }

    /// The directories of a checkout that match `paths`, so that `prod` is not compared with `dev`.
    /// Charts and overlays are left to be rendered.
    pub(super) fn counterparts(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let everything = vec![self.old.clone()];
        if Renderer::of(&self.old).is_some() {
            return everything;
        }
        let mut counterparts = Vec::new();
        for path in paths.iter().filter(|path| Renderer::of(path).is_none()) {
            let directory = path.parent().filter(|_| path.is_file()).unwrap_or(path);
            match self.old_path(directory) {
                Some(old) if path.as_os_str() != STDIN && (path.is_dir() || path.is_file()) => {
                    counterparts.extend(old.is_dir().then_some(old));
                }
                _ => return everything,
            }
        }
        counterparts
    }
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    normalize(&std::path::absolute(or_here(path)).unwrap_or_default())
}
