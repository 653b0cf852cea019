//! From the paths on the command line to the engine's inputs.

mod found;
mod kustomization;
mod read;
mod render;
mod scan;

pub(super) use found::{Found, Source};
pub(super) use read::{read_files, read_stdin, stdin_is_piped};
pub(super) use render::{Renderer, entry_file, render};
pub(super) use scan::Scan;

use std::path::{Path, PathBuf};

use crate::engine::InputError;

/// The path that stands for standard input.
pub(super) const STDIN: &str = "-";

/// How a path is shown in findings.
pub(super) fn display_name(path: &Path) -> String {
    let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
    match name.as_ref() {
        "" => ".".to_owned(),
        name => name.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}

/// The file system does not take the empty path for the working directory.
pub(super) fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

/// The path without links, or as it is if it does not exist.
pub(super) fn real(path: &Path) -> PathBuf {
    let real = or_here(path).canonicalize();
    real.unwrap_or_else(|_| path.to_owned())
}

fn directory_of(file: &Path) -> &Path {
    or_here(file.parent().unwrap_or(file))
}

pub(super) fn input_error(file: impl Into<String>, message: impl Into<String>) -> InputError {
    InputError {
        file: file.into(),
        line: None,
        message: message.into(),
    }
}

fn unreadable(name: impl Into<String>, error: &std::io::Error) -> InputError {
    input_error(name, format!("cannot be read: {error}"))
}
