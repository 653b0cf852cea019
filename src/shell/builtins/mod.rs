//! The commands that act on the shell itself, and those that change files.

mod conditions;
mod declarations;
mod file_commands;
mod read;
mod settings;

use std::rc::Rc;

use super::File;
use super::limits::Outcome;
use super::machine::{Jump, Machine, Status, Variable};
use super::partial::{Words, integer, line, runtime, undecided};
use super::syntax::{Declared, Part};
use crate::value::Text;

impl Machine<'_> {
    /// Runs a command that is not a function.
    pub(super) fn command(&mut self, mut argv: Words) -> Outcome {
        let is_prefix = |word: &&Text| matches!(word.raw(), "command" | "builtin");
        let prefixes = argv.items.iter().take_while(is_prefix).count();
        if prefixes > 0
            && argv
                .items
                .get(prefixes)
                .is_none_or(|next| !next.raw().starts_with('-'))
        {
            argv = argv.from(prefixes);
        }
        match argv.items.first().map_or("", Text::raw) {
            "." | "source" => self.source(&argv),
            "eval" => self.evaluate(&Text::join(&argv.items[1..], " "), false),
            "exec" => self.exec(argv),
            name @ ("export" | "local" | "declare" | "typeset" | "readonly") => {
                let quoted = |word: &Text| Declared::Word(vec![Part::Quoted(word.clone())]);
                self.declaration(
                    name,
                    &argv.items[1..].iter().map(quoted).collect::<Vec<_>>(),
                )
            }
            _ if self.leave(&argv) => Ok(()),
            _ => match self.builtin(&argv)? {
                Some(status) => {
                    self.state.status = status;
                    Ok(())
                }
                None => self.spawn(argv, false),
            },
        }
    }

    fn exec(&mut self, argv: Words) -> Outcome {
        self.spawn(argv, true)?;
        self.jump(if self.state.status.success() == Some(false) {
            Jump::Fail
        } else {
            Jump::HandOver
        });
        Ok(())
    }

    /// `exit`, `return`, `break` and `continue`.
    fn leave(&mut self, argv: &Words) -> bool {
        let operand = argv.items.get(1).map(integer);
        let status = match operand {
            None => self.state.status,
            Some(Some(code)) => Status::Code(code.rem_euclid(256) as i32),
            Some(None) => Status::Unknown,
        };
        let levels = (operand.flatten().unwrap_or(1).max(1) as usize).min(self.context.loops);
        let (jump, status) = match argv.items.first().map_or("", Text::raw) {
            "exit" => {
                self.exit(status);
                return true;
            }
            "return" => (Some(Jump::Return), status),
            "break" => ((levels > 0).then_some(Jump::Break(levels)), Status::OK),
            "continue" => ((levels > 0).then_some(Jump::Continue(levels)), Status::OK),
            _ => return false,
        };
        self.state.status = status;
        jump.into_iter().for_each(|jump| self.jump(jump));
        true
    }

    fn builtin(&mut self, argv: &Words) -> Outcome<Option<Status>> {
        let Some((name, arguments)) = argv.items.split_first() else {
            return Ok(Some(Status::OK));
        };
        Ok(Some(match name.raw() {
            ":" | "trap" | "umask" | "alias" | "unalias" | "hash" | "disown" => Status::OK,
            "ulimit" | "jobs" | "type" | "command" | "times" => {
                self.print(&runtime()).map(|()| Status::Unknown)?
            }
            "shopt" => {
                if arguments.iter().any(|option| option.raw() == "nullglob") {
                    self.state.options.null_glob = arguments[0].raw() == "-s";
                }
                Status::OK
            }
            "set" => self.set_builtin(argv)?,
            "shift" => self.shift(arguments),
            "unset" => self.unset(arguments)?,
            "read" => self.read(arguments)?,
            "mapfile" | "readarray" => self.read_array(arguments)?,
            "getopts" => self.getopts(arguments),
            "let" => {
                let results = arguments
                    .iter()
                    .map(|expression| self.calculate(expression))
                    .collect::<Outcome<Vec<_>>>()?;
                results
                    .last()
                    .and_then(integer)
                    .map(|number| number != 0)
                    .into()
            }
            "cd" | "pushd" | "popd" => {
                let directory = arguments
                    .iter()
                    .find(|word| !matches!(word.raw(), "--" | "-P" | "-L"));
                self.change_directory(&directory.cloned().unwrap_or_else(runtime))
            }
            "pwd" => self
                .print(&line(Text::clone(&self.state.cwd)))
                .map(|()| Status::OK)?,
            "kill" | "wait" => self.signal_or_wait(name.raw() == "wait", arguments),
            "pkill" | "killall" => {
                self.state.jobs = Rc::default();
                return Ok(None);
            }
            "echo" | "printf" | "true" | "false" | "test" | "[" => {
                return Ok(self.utility(name.raw(), argv)?.then_some(self.state.status));
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn change_directory(&mut self, directory: &Text) -> Status {
        let resolved = self.resolve(directory).filter(|_| directory.raw() != "-");
        let cwd = resolved.map_or_else(|| undecided(directory), |path| directory.derive(&path));
        let status = match self.file(&cwd) {
            File::Directory | File::EmptyDirectory => Status::OK,
            _ => Status::Unknown,
        };
        self.state.cwd = Rc::new(cwd);
        status
    }

    fn signal_or_wait(&mut self, wait: bool, arguments: &[Text]) -> Status {
        if !wait && arguments.iter().any(|argument| argument.raw() == "-0") {
            // `while kill -0 $pid; do sleep 1; done` is a way to wait.
            return if self.context.loops > 0 {
                self.signal_or_wait(true, &arguments[1..])
            } else {
                Status::Unknown
            };
        }
        self.budget
            .owe(8 * self.state.jobs.len() * (1 + arguments.len()));
        let jobs = self.state.jobs.iter().cloned();
        let (mut named, mut others): (Vec<_>, Vec<_>) =
            jobs.partition(|job| arguments.iter().any(|id| id.span() == job.span));
        if named.is_empty()
            && arguments
                .iter()
                .all(|id| id.span().is_none() || !self.is_job_id(id))
        {
            std::mem::swap(&mut named, &mut others);
        }
        if wait {
            for job in named {
                self.budget.owe(job.commands.len());
                self.trace.commands[job.commands]
                    .iter_mut()
                    .for_each(|command| command.waited = true);
            }
        } else {
            self.state.jobs = Rc::new(others);
        }
        if wait && arguments.is_empty() {
            Status::OK
        } else {
            Status::Unknown
        }
    }

    /// Whether `id` is the last `$!`, even of a job that started no command.
    fn is_job_id(&self, id: &Text) -> bool {
        self.state
            .value("!")
            .is_some_and(|last| last.span() == id.span())
    }

    fn shift(&mut self, arguments: &[Text]) -> Status {
        let words = self.state.arguments.words();
        self.budget.owe(self.state.arguments.weight());
        let count = arguments
            .first()
            .map_or(Some(1), integer)
            .and_then(|count| usize::try_from(count).ok());
        let (shifted, status) = match count {
            Some(count)
                if !(words.vague && words.items.iter().take(count).any(Text::is_opaque)) =>
            {
                if count > words.items.len() {
                    return Status::Code(1);
                }
                (Variable::list(words.from(count)), Status::OK)
            }
            _ => (Variable::unknown(runtime()), Status::Unknown),
        };
        self.state.arguments = Rc::new(shifted);
        status
    }
}
