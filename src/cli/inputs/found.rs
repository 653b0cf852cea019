use std::path::PathBuf;

use super::{Renderer, display_name, real};
use crate::engine::{InputError, Role};
use crate::report::{shell_word, some_of};

/// A file to read.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) role: Role,
    /// Read only because it lies beside a file that was named.
    pub(crate) is_sibling: bool,
}

/// What a scan found.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub(crate) has_stdin: bool,
    /// Sorted by path.
    pub(crate) files: Vec<Source>,
    /// The charts and overlays to render: those named, and those met that are `configured`.
    pub(crate) to_render: Vec<PathBuf>,
    /// The charts and overlays that were met and not rendered.
    pub(crate) passed_over: Vec<(PathBuf, Renderer)>,
    pub(crate) excluded: Vec<PathBuf>,
    pub(crate) errors: Vec<InputError>,
}

impl Found {
    /// Says what was left out.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let excluded: Vec<String> = self
            .excluded
            .iter()
            .map(|path| display_name(path))
            .collect();
        if !excluded.is_empty() {
            notes.push(format!(
                "excluded by the config file: {}",
                some_of(&excluded)
            ));
        }
        let rendered: Vec<PathBuf> = self.to_render.iter().map(|path| real(path)).collect();
        for (renderer, what, kind) in [
            (Renderer::Helm, "passed over", "Helm chart"),
            (
                Renderer::Kustomize,
                "read, but did not build,",
                "kustomize overlay",
            ),
        ] {
            let names: Vec<String> = (self.passed_over.iter())
                .filter(|(path, by)| *by == renderer && !rendered.contains(&real(path)))
                .map(|(path, _)| display_name(path))
                .collect();
            notes.extend(match names.as_slice() {
                [] => None,
                [name] => Some(format!(
                    "{what} the {kind} {name}; `etcdlint check {}` renders it",
                    shell_word(name)
                )),
                names => Some(format!(
                    "{what} the {kind}s {}; name them, or list them under `charts` in the config file",
                    some_of(names)
                )),
            });
        }
        notes
    }
}
