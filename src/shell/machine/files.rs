//! The files that a script writes, laid over those that the host has.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Machine;
use crate::shell::File;
use crate::shell::limits::{Budget, Outcome, weight};
use crate::shell::partial::{either, is_unknown, line, runtime};
use crate::value::{Text, Unknown, absolute};

const LONGEST_PATH: usize = 4096;

#[derive(Clone)]
pub(in crate::shell) enum Entry {
    Content(Text),
    /// A directory that the script made. It holds only what the script put there, if it is fresh.
    Directory {
        fresh: bool,
    },
    Removed,
    /// Written on some paths only, or as a tree of unknown shape.
    Unsure,
    /// Named to a program that may have created it, or something under it.
    Exposed,
}

impl Entry {
    pub(super) fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Content(a), Self::Content(b)) => a.raw() == b.raw(),
            (Self::Directory { fresh: a }, Self::Directory { fresh: b }) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub(super) fn either(a: Option<&Rc<Self>>, b: Option<&Rc<Self>>, budget: &mut Budget) -> Self {
        match (a.map(Rc::as_ref), b.map(Rc::as_ref)) {
            (Some(Self::Content(a)), Some(Self::Content(b))) => {
                budget.owe(weight(a) + weight(b));
                Self::Content(either(a, b))
            }
            (Some(a), Some(b)) if a.same(b) => a.clone(),
            (None | Some(Self::Exposed), None | Some(Self::Exposed)) => Self::Exposed,
            _ => Self::Unsure,
        }
    }
}

fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

impl Machine<'_> {
    /// The absolute, normal form of a path. It may hold unknown pieces, but no opaque ones.
    pub(in crate::shell) fn resolve(&self, path: &Text) -> Option<String> {
        let base = if path.raw().starts_with('/') {
            ""
        } else {
            self.state.cwd.raw()
        };
        if path.is_empty()
            || path.len() + base.len() > LONGEST_PATH
            || path.is_opaque()
            || Unknown::within(base).any(Unknown::is_opaque)
        {
            return None;
        }
        Some(absolute(path.raw(), base))
    }

    /// The path to record a write under, or `None` for a device or a path that is not known.
    pub(in crate::shell) fn writable(&mut self, path: &Text) -> Option<String> {
        let resolved = self.resolve(path);
        let is_device = |path: &str| {
            (path.starts_with("/dev/") || path.starts_with("/proc/"))
                && !path.starts_with("/dev/shm/")
        };
        if is_device(resolved.as_deref().unwrap_or(path.raw())) {
            return None;
        }
        self.trace.writes_unknown_paths |= resolved
            .as_ref()
            .is_none_or(|path| path.contains(is_unknown));
        // The known directory at the start of the path may now hold anything.
        if resolved.is_none()
            && let Some((known, _)) = path
                .raw()
                .split(is_unknown)
                .next()
                .and_then(|start| start.rsplit_once('/'))
        {
            self.expose(&path.part(known));
        }
        resolved
    }

    pub(in crate::shell) fn put(&mut self, path: &str, entry: Entry) {
        if Rc::strong_count(&self.state.files) > 1 {
            self.budget
                .owe(self.state.files.keys().map(|path| 32 + path.len()).sum());
        }
        Rc::make_mut(&mut self.state.files).insert(path.to_owned(), Rc::new(entry));
    }

    pub(in crate::shell) fn write(&mut self, path: &str, content: Text) {
        self.put(path, Entry::Content(content));
    }

    pub(in crate::shell) fn append(&mut self, path: &str, text: &Text) -> Outcome {
        let mut content = match self.lookup(path) {
            File::Content(content) => content,
            File::Absent => Text::default(),
            _ => runtime(),
        };
        content.push(text);
        self.budget.text(&content)?;
        self.write(path, content);
        Ok(())
    }

    fn below(&self, path: &str) -> impl Iterator<Item = (&String, &Rc<Entry>)> {
        let directory = path.trim_end_matches('/');
        // `0` is the character after `/`.
        self.state
            .files
            .range(format!("{directory}/")..format!("{directory}0"))
    }

    /// Replaces a path and everything that was written under it.
    pub(in crate::shell) fn replace_tree(&mut self, path: &str, entry: Entry) {
        let inside: Vec<String> = self.below(path).map(|(path, _)| path.clone()).collect();
        self.put(path, entry);
        for inner in inside.iter().filter(|inner| *inner != path) {
            Rc::make_mut(&mut self.state.files).remove(inner);
        }
    }

    /// Notes that something we cannot see may have written at or under a path.
    pub(super) fn expose(&mut self, path: &Text) {
        let Some(path) = self.resolve(path) else {
            return;
        };
        match self.state.files.get(&path).map(Rc::as_ref) {
            None | Some(Entry::Removed) => self.put(&path, Entry::Exposed),
            Some(Entry::Directory { .. }) => self.put(&path, Entry::Unsure),
            Some(_) => {}
        }
    }

    pub(in crate::shell) fn lookup(&mut self, path: &str) -> File {
        self.budget
            .owe(64 + self.state.files.len() + path.len() * ancestors(path).count());
        let own = self.state.files.get(path).map(Rc::as_ref);
        let above = || {
            ancestors(path)
                .filter_map(|path| self.state.files.get(path))
                .map(Rc::as_ref)
        };
        let hidden_by = above().find(|entry| {
            matches!(
                entry,
                Entry::Removed | Entry::Unsure | Entry::Directory { fresh: true }
            )
        });
        let found = match (own, hidden_by) {
            (Some(Entry::Content(content)), _) => return File::Content(content.clone()),
            (Some(Entry::Directory { fresh: true }), _) => File::EmptyDirectory,
            (Some(Entry::Directory { fresh: false }), _) => File::Directory,
            (Some(Entry::Removed), _) => File::Absent,
            (Some(Entry::Unsure), _) | (_, Some(Entry::Unsure)) => File::Unknown,
            (_, Some(_)) => File::Absent,
            (_, None) if path == "/dev/null" => File::Content(Text::default()),
            (_, None) if path == "/etc/hostname" || path == "/proc/sys/kernel/hostname" => {
                File::Content(line(self.host.hostname()))
            }
            (_, None) => self.host.file(path),
        };
        let inside = || self.below(path).map(|(_, entry)| entry.as_ref());
        if inside().any(|entry| matches!(entry, Entry::Content(_) | Entry::Directory { .. })) {
            return File::Directory;
        }
        let exposed = own
            .into_iter()
            .chain(above())
            .chain(inside())
            .any(|entry| matches!(entry, Entry::Exposed | Entry::Unsure));
        match found {
            File::Absent if exposed => File::Unknown,
            File::EmptyDirectory if exposed => File::Directory,
            File::Absent | File::EmptyDirectory if self.context.slept => {
                self.expose(&path.into());
                File::Unknown
            }
            found => found,
        }
    }

    pub(in crate::shell) fn file(&mut self, path: &Text) -> File {
        match self.resolve(path) {
            Some(path) => self.lookup(&path),
            None if path.is_empty() => File::Absent,
            None => File::Unknown,
        }
    }

    /// The content of a file, or `None` if reading it fails.
    pub(in crate::shell) fn read_file(&mut self, path: &Text) -> Outcome<Option<Text>> {
        if path.raw() == "/dev/stdin" {
            return self.read_input().map(Some);
        }
        Ok(match self.file(path) {
            File::Content(content) => self.budget.text(&content).map(|()| Some(content))?,
            File::Exists | File::Unknown => Some(Text::unknown(Unknown::Unseen, path.span())),
            File::Absent | File::Directory | File::EmptyDirectory => None,
        })
    }

    /// A path that reads as `content`, for `<(...)`.
    pub(in crate::shell) fn pipe_path(&mut self, content: Text) -> Text {
        let path = format!("/dev/fd/{}", 63 - self.streams_opened % 32);
        self.write(&path, content);
        path.as_str().into()
    }

    pub(super) fn written(&self) -> BTreeMap<String, Text> {
        let contents = self
            .state
            .files
            .iter()
            .filter_map(|(path, entry)| match entry.as_ref() {
                Entry::Content(content) => Some((path.clone(), content.clone())),
                Entry::Directory { .. } | Entry::Unsure => Some((path.clone(), runtime())),
                Entry::Exposed
                    if matches!(self.host.file(path), File::Absent | File::EmptyDirectory) =>
                {
                    Some((path.clone(), runtime()))
                }
                Entry::Removed | Entry::Exposed => None,
            });
        contents.collect()
    }
}
