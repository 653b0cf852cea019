//! Starting a program: a shell, a mounted script, or something that we can only record.

use std::rc::Rc;

use super::state::Options;
use super::{Dialect, Entry, Machine, Status, Variable};
use crate::shell::limits::{Outcome, weight};
use crate::shell::partial::{Words, is_empty, is_opaque, runtime};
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

pub(super) fn program_name(path: &Text) -> &str {
    path.raw().rsplit('/').next().unwrap_or_default()
}

fn dialect(program: &str) -> Option<Dialect> {
    match program {
        "bash" | "bash-static" => Some(Dialect::Bash),
        "dash" => Some(Dialect::Dash),
        "sh" | "ash" => Some(Dialect::Sh),
        _ => None,
    }
}

impl Machine<'_> {
    /// Runs a program, in place of the current process if `replace`.
    pub(in crate::shell) fn spawn(&mut self, argv: Words, replace: bool) -> Outcome {
        self.descend()?;
        self.isolated(|machine| {
            machine.context.forked |= !replace;
            machine.start(argv)
        })?;
        self.ascend();
        Ok(())
    }

    fn start(&mut self, mut argv: Words) -> Outcome {
        while let Some(inner) = self.unwrap(&argv)? {
            argv = inner;
        }
        let Some(program) = argv.items.first() else {
            return Ok(());
        };
        if let Some(dialect) = dialect(program_name(program)) {
            return self.shell(dialect, &argv, None);
        }
        match self.script_at(program) {
            Some(script) => self.script_file(&script, &argv),
            // The container's own program is reported even if we could evaluate it.
            None if self.trace.scripted && self.utility(program_name(program), &argv)? => Ok(()),
            None => self.external(&argv),
        }
    }

    /// The text of the script that a command name stands for.
    fn script_at(&mut self, program: &Text) -> Option<Text> {
        let mut candidates = vec![program.clone()];
        if !program.raw().contains('/') {
            let path = self.state.value("PATH").unwrap_or_default();
            self.budget.owe(weight(&path));
            candidates = path
                .split(':')
                .take(32)
                .map(|directory| Text::join([&directory, program], "/"))
                .collect();
        }
        // Looking for a program is not waiting for it.
        let slept = std::mem::take(&mut self.context.slept);
        let script = candidates.iter().find_map(|path| match self.file(path) {
            File::Content(script) if !script.raw().starts_with(is_opaque) => Some(script),
            _ => None,
        });
        self.context.slept = slept;
        script
    }

    fn script_file(&mut self, script: &Text, argv: &Words) -> Outcome {
        let first_line = script.raw().lines().next().unwrap_or_default();
        let interpreter = first_line
            .strip_prefix("#!")
            .unwrap_or("sh")
            .split_whitespace()
            .map(Text::from);
        let mut items: Vec<Text> = interpreter
            .skip_while(|word| matches!(program_name(word), "env" | "busybox" | "-S"))
            .collect();
        let Some(dialect) = items
            .first()
            .and_then(|program| dialect(program_name(program)))
        else {
            return self.external(argv);
        };
        items.extend(argv.items.iter().cloned());
        self.shell(dialect, &Words { items, ..*argv }, Some(script))
    }

    fn shell(&mut self, dialect: Dialect, argv: &Words, found: Option<&Text>) -> Outcome {
        self.state.options = Options::default();
        let (count, letters) = self.set_options(&argv.items[1..]);
        let operands = argv.from(1 + count);
        let (script, name, first_argument) = match operands.items.first() {
            Some(script) if letters.contains('c') => {
                (Some(script.clone()), operands.items.get(1), 2)
            }
            Some(path) if !letters.contains('s') => {
                (found.cloned().or(self.read_file(path)?), Some(path), 1)
            }
            _ => (Some(self.read_input()?), None, 0),
        };
        let is_seen = |script: &Text| is_empty(&script.trim()).is_some();
        let Some(script) = script.filter(|script| is_seen(script) && !letters.contains('n')) else {
            return self.external(argv);
        };
        self.context.script_name = Rc::new(name.unwrap_or(&argv.items[0]).clone());
        self.state.arguments = Rc::new(Variable::list(operands.from(first_argument)));
        self.enter_shell(dialect);
        self.evaluate(&script, true)
    }

    fn enter_shell(&mut self, dialect: Dialect) {
        self.trace.scripted = true;
        (self.context.dialect, self.context.tested) = (dialect, false);
        self.state.status = Status::OK;
        (self.state.hidden, self.context.in_function) = Default::default();
        self.budget
            .owe(32 * (self.state.variables.len() + self.state.functions.len()));
        let variables = Rc::clone(&self.state.variables);
        // `export -f` leaves its mark in the environment.
        Rc::make_mut(&mut self.state.functions)
            .retain(|name, _| variables.contains_key(&format!("{name}%%")));
        Rc::make_mut(&mut self.state.variables)
            .retain(|_, variable| variable.exported && !variable.array);
        self.state
            .restore("IFS", Some(Rc::new(Variable::scalar(" \t\n".into()))));
        self.state
            .restore("OPTIND", Some(Rc::new(Variable::scalar("1".into()))));
    }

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
            // A tool such as `yq -i` may rewrite what the script wrote.
            if let Some(path) = self.resolve(&path).filter(|_| !is_etcd)
                && matches!(
                    self.state.files.get(&path).map(Rc::as_ref),
                    Some(Entry::Content(_))
                )
            {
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
