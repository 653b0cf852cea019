//! Finds the files, charts and overlays that some paths stand for.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{
    Found, Renderer, STDIN, Source, directory_of, display_name, kustomization, real, unreadable,
};
use crate::engine::{Paths, Role};

const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];

pub(crate) struct Scan<'a> {
    pub(crate) exclude: &'a Paths,
    /// The real paths of the config file's charts and overlays.
    pub(crate) configured: &'a [PathBuf],
    /// The real paths of what runs now, which may lie in a directory that is scanned.
    pub(crate) previous: &'a [PathBuf],
    pub(crate) render: bool,
    pub(crate) with_siblings: bool,
}

impl Scan<'_> {
    pub(crate) fn run(&self, paths: &[PathBuf]) -> Found {
        let mut walk = Walk {
            scan: self,
            found: Found::default(),
            files: Vec::new(),
            seen: HashSet::new(),
            real_directories: HashMap::new(),
            visited: HashSet::new(),
        };
        let named: Vec<&Path> = paths.iter().filter_map(|path| walk.named(path)).collect();
        for file in named {
            walk.siblings(directory_of(file));
        }
        walk.finish()
    }
}

/// A file's real directory and real path. A link from another directory counts again, since its
/// neighbours and facts differ there.
type Identity = (OsString, OsString);

struct Walk<'a> {
    scan: &'a Scan<'a>,
    found: Found,
    files: Vec<(Identity, Source)>,
    seen: HashSet<Identity>,
    real_directories: HashMap<OsString, PathBuf>,
    visited: HashSet<PathBuf>,
}

impl Walk<'_> {
    /// Gives the path back if it is a regular file.
    fn named<'p>(&mut self, path: &'p Path) -> Option<&'p Path> {
        if path.as_os_str() == STDIN {
            self.found.has_stdin = true;
            return None;
        }
        let metadata = fs::metadata(path)
            .map_err(|error| {
                self.found
                    .errors
                    .push(unreadable(display_name(path), &error))
            })
            .ok()?;
        if self.scan.exclude.contains(path) {
            self.found.excluded.push(path.to_owned());
        } else if self.scan.render && Renderer::of(path).is_some() {
            self.found.to_render.push(path.to_owned());
        } else if metadata.is_dir() {
            self.directory(path);
        } else if metadata.is_file() {
            self.add(path, path.is_symlink(), Role::File, false);
            return Some(path);
        } else {
            // A pipe, as in `<(helm template ...)`.
            self.add(path, false, Role::Stream, false);
        }
        None
    }

    fn directory(&mut self, root: &Path) {
        let walk = WalkDir::new(root).follow_links(true);
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let mut entries = walk.sort_by(by_name).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if !self.enter(&entry) {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) => self.met(&entry, false),
                Err(error) => self.stumbled(&error),
            }
        }
    }

    fn enter(&mut self, entry: &DirEntry) -> bool {
        let path = entry.path();
        if entry.file_name() == ".git" || self.scan.exclude.contains(path) {
            return false;
        }
        let real = self.real_directory(path);
        let is_previous = entry.depth() > 0 && self.scan.previous.contains(&real);
        if is_previous || !self.visited.insert(real.clone()) {
            return false;
        }
        let Some(renderer) = Renderer::of(path) else {
            return true;
        };
        if self.scan.render && self.scan.configured.contains(&real) {
            self.found.to_render.push(path.to_owned());
            return false;
        }
        self.found.passed_over.push((path.to_owned(), renderer));
        // An overlay's files are manifests in their own right. A chart's are templates.
        renderer == Renderer::Kustomize
    }

    fn met(&mut self, entry: &DirEntry, is_sibling: bool) {
        let wanted = |role: &Role| *role == Role::Backup || !is_sibling || self.scan.with_siblings;
        let role = role_by_name(entry.path()).filter(wanted);
        // Opening a FIFO would wait for ever.
        if let Some(role) = role.filter(|_| entry.file_type().is_file())
            && !self.scan.exclude.contains(entry.path())
            && (self.scan.previous.is_empty() || !self.scan.previous.contains(&real(entry.path())))
        {
            self.add(entry.path(), entry.path_is_symlink(), role, is_sibling);
        }
    }

    /// A loop leads only to files that are read anyway, and a dead link matters only if it is
    /// named like a manifest.
    fn stumbled(&mut self, error: &walkdir::Error) {
        if let (Some(path), Some(cause)) = (error.path(), error.io_error())
            && (role_by_name(path) == Some(Role::File) || path.is_dir() || !path.is_symlink())
            && !self.scan.exclude.contains(path)
        {
            self.found
                .errors
                .push(unreadable(display_name(path), cause));
        }
    }

    fn siblings(&mut self, directory: &Path) {
        let real = self.real_directory(directory);
        if self.visited.insert(real) {
            let walk = WalkDir::new(directory).follow_links(true);
            for entry in walk.min_depth(1).max_depth(1).into_iter().flatten() {
                self.met(&entry, true);
            }
        }
    }

    fn add(&mut self, path: &Path, is_link: bool, role: Role, is_sibling: bool) {
        let directory = self.real_directory(directory_of(path));
        // The kubelet would read a link named like a backup as a second file.
        let target = (is_link && role != Role::Backup).then(|| path.canonicalize().ok());
        let real = target.flatten();
        let real = real.unwrap_or_else(|| directory.join(path.file_name().unwrap_or_default()));
        let identity = (directory.into(), real.into());
        if self.seen.insert(Identity::clone(&identity)) {
            let path = path.strip_prefix(".").unwrap_or(path).to_owned();
            self.files.push((
                identity,
                Source {
                    path,
                    role,
                    is_sibling,
                },
            ));
        }
    }

    fn real_directory(&mut self, directory: &Path) -> PathBuf {
        if let Some(real) = self.real_directories.get(directory.as_os_str()) {
            return real.clone();
        }
        let real = real(directory);
        self.real_directories.insert(directory.into(), real.clone());
        real
    }

    fn finish(mut self) -> Found {
        let patches = kustomization::patches(self.real_directories.values().map(PathBuf::as_path));
        let with_manifests: HashSet<OsString> = (self.files.iter())
            .filter(|(_, source)| role_by_name(&source.path) == Some(Role::File))
            .map(|((directory, _), _)| directory.clone())
            .collect();
        for ((directory, real), mut source) in self.files {
            if source.role == Role::File && patches.contains(Path::new(&real)) {
                source.role = Role::Patch;
            } else if source.role == Role::File
                && (self.scan.with_siblings || with_manifests.contains(&directory))
            {
                // `check dir/*` names the backups too, and means the same as `check dir`.
                source.role = role_by_name(&source.path).unwrap_or(Role::File);
            }
            self.found.files.push(source);
        }
        self.found.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.found
    }
}

/// The kubelet reads every file of its manifest directory whose name does not start with a dot.
fn role_by_name(path: &Path) -> Option<Role> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    if EXTENSIONS.iter().any(|extension| name.ends_with(extension)) {
        Some(Role::File)
    } else if !name.starts_with('.') && EXTENSIONS.iter().any(|part| name.contains(part)) {
        Some(Role::Backup)
    } else {
        None
    }
}
