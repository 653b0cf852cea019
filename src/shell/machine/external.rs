//! Programs that are recorded, not evaluated.

use std::rc::Rc;

use super::process::program_name;
use super::{Entry, Machine, Status};
use crate::shell::limits::{Outcome, weight};
use crate::shell::partial::{Words, runtime};
use crate::shell::{Command, File};
use crate::value::Text;

/// How many earlier commands of a loop are searched for a repeat.
const REPEAT_WINDOW: usize = 64;

/// Programs that create no file named in their arguments.
const READERS: [&str; 20] = [
    "ls",
    "stat",
    "chmod",
    "chown",
    "chgrp",
    "du",
    "df",
    "sleep",
    "ping",
    "nslookup",
    "getent",
    "sync",
    "diff",
    "cmp",
    "md5sum",
    "sha256sum",
    "readlink",
    "realpath",
    "grep",
    "tail",
];

impl Machine<'_> {
    /// Records a program whose status and output are unknown.
    pub(in crate::shell) fn external(&mut self, argv: &Words) -> Outcome {
        self.record(argv)?;
        let program = argv.items.first().map_or("", program_name);
        self.sleeps += usize::from(matches!(program, "sleep" | "usleep" | "inotifywait"));
        if !self.change_files(program, argv.items.get(1..).unwrap_or_default())? {
            if self.trace.scripted && !READERS.contains(&program) {
                self.expose_arguments(program, argv);
            }
            self.print(&runtime())?;
            self.print_to(2, &runtime())?;
        }
        self.state.status = Status::Unknown;
        Ok(())
    }

    fn expose_arguments(&mut self, program: &str, argv: &Words) {
        let in_place = argv
            .items
            .iter()
            .any(|word| matches!(word.raw(), "-i" | "-pi" | "--inplace" | "inplace"));
        let is_etcd = program.starts_with("etcd");
        let data_directory = self
            .state
            .value("ETCD_DATA_DIR")
            .filter(|_| program == "etcd");
        for argument in argv.items.iter().skip(1).chain(&data_directory) {
            let path = argument
                .split_once('=')
                .map_or_else(|| argument.clone(), |(_, value)| value);
            let is_local = path.raw().contains('.') && !path.raw().contains([':', ' ', '\n']);
            if !path.raw().starts_with('/') && !is_local {
                continue;
            }
            self.expose(&path);
            let Some(path) = self.resolve(&path).filter(|_| !is_etcd) else {
                continue;
            };
            // A tool may rewrite what the script wrote, and one like `yq -i` any file.
            let is_written = matches!(
                self.state.files.get(&path).map(Rc::as_ref),
                Some(Entry::Content(_))
            );
            if is_written || in_place && matches!(self.lookup(&path), File::Content(_)) {
                self.write(&path, runtime());
            }
        }
    }

    fn record(&mut self, argv: &Words) -> Outcome {
        let command = Command {
            argv: argv.items.clone(),
            env: self.state.environment(),
            cwd: Text::clone(&self.state.cwd),
            files: self.written(),
            certain: false,
            exec: !self.context.forked,
            background: self.context.background,
            waited: false,
            captured: self.context.captured,
            retried: false,
        };
        let named = command.env.iter().chain(
            command
                .files
                .iter()
                .map(|(path, text)| (path.as_str(), text)),
        );
        let size = named
            .map(|(name, text)| name.len() + weight(text))
            .sum::<usize>()
            + argv.items.iter().map(weight).sum::<usize>();
        let since = self
            .context
            .repeating_since
            .unwrap_or(self.trace.commands.len());
        let mut recent = (since..self.trace.commands.len()).rev().take(REPEAT_WINDOW);
        if let Some(at) = recent.find(|&at| repeats(&self.trace.commands[at], &command)) {
            (self.state.last, self.state.last_if_ok) = (at + 1, None);
            return self.budget.bytes(size / 4);
        }
        self.trace.commands.push(command);
        self.earlier.push(self.state.last);
        (self.state.last, self.state.last_if_ok) = (self.trace.commands.len(), None);
        // The container's own command line is never too much.
        if self.trace.scripted {
            self.budget.bytes(1024 + size)
        } else {
            Ok(())
        }
    }
}

fn repeats(a: &Command, b: &Command) -> bool {
    fn variables(command: &Command) -> impl Iterator<Item = (&str, &str)> {
        command.env.iter().map(|(name, value)| (name, value.raw()))
    }
    (a.exec, a.background) == (b.exec, b.background)
        && a.argv
            .iter()
            .map(Text::raw)
            .eq(b.argv.iter().map(Text::raw))
        && a.argv.first().map(Text::span) == b.argv.first().map(Text::span)
        && variables(a).eq(variables(b))
}
