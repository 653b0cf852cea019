//! Parses a start script and evaluates it on partly known values. It never runs anything.
//!
//! Where a condition cannot be decided both sides are followed and their states are joined, so
//! whatever differs between them becomes unknown.

mod builtins;
mod character_set;
mod expand;
mod filters;
mod limits;
mod machine;
mod partial;
mod pattern;
mod regex;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::value::{Environment, Span, Text};

/// What a container finds at a path when it first starts.
#[derive(Clone, Debug)]
pub(crate) enum File {
    Content(Text),
    /// A file whose content is unknown.
    Exists,
    Directory,
    EmptyDirectory,
    Absent,
    Unknown,
}

/// The container that a script runs in.
pub(crate) trait Host {
    fn hostname(&self) -> Text;
    /// What `hostname -f` prints.
    fn fqdn(&self) -> Text;
    /// What `hostname -i` prints.
    fn address(&self) -> Text;
    fn file(&self, absolute_path: &str) -> File;
}

#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub(crate) argv: Vec<Text>,
    pub(crate) env: Environment,
    pub(crate) cwd: Text,
}

/// Everything that a process may do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// The external commands on any path, in order, without the filters that were evaluated. A
    /// command that a waiting loop repeats unchanged is listed once.
    pub(crate) commands: Vec<Command>,
    /// Whether a script was evaluated.
    pub(crate) scripted: bool,
    /// What was written by the end, by absolute path.
    pub(crate) files: BTreeMap<String, Text>,
    pub(crate) writes_unknown_paths: bool,
    /// The exit status, if it is the same whatever the external commands return.
    pub(crate) status: Option<i32>,
    /// The text of each script evaluated.
    pub(crate) sources: Vec<Text>,
    pub(crate) gave_up: Option<GaveUp>,
    /// What the evaluation cost, in bytes handled.
    pub(crate) work: usize,
}

/// Syntax that cannot be parsed, or a limit that was passed.
#[derive(Clone, Debug)]
pub(crate) struct GaveUp {
    /// Holds no script text.
    pub(crate) reason: String,
    pub(crate) span: Option<Span>,
}

/// An external command that a process may start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    /// An opaque word may stand for any number of words.
    pub(crate) argv: Vec<Text>,
    pub(crate) env: Environment,
    pub(crate) cwd: Text,
    /// What was written on the way here, by absolute path.
    pub(crate) files: BTreeMap<String, Text>,
    /// Reached on every path that does not fail or quit. A path that ends in `exec` goes on, so a
    /// command after an undecided `exec` is not certain.
    pub(crate) certain: bool,
    /// It replaces the container's first process, or is that process.
    pub(crate) exec: bool,
    /// Started with `&`.
    pub(crate) background: bool,
    /// In the background, and the script later waits for it without having killed it.
    pub(crate) waited: bool,
    /// Inside `$(...)`.
    pub(crate) captured: bool,
    /// In a loop that waits on an undecided condition.
    pub(crate) retried: bool,
}

/// Works out what a container's or a probe's process does, through wrappers and nested shells.
pub(crate) fn run(process: &Process, host: &dyn Host) -> Trace {
    machine::Machine::new(process, host).trace(&process.argv)
}
