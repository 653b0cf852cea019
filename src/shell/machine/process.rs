//! Starting a program: a shell, a mounted script, or something that we can only record.

use std::rc::Rc;

use super::state::Options;
use super::{Dialect, Machine, Status, Variable};
use crate::shell::File;
use crate::shell::limits::{Outcome, weight};
use crate::shell::partial::{Words, is_empty, is_opaque};
use crate::value::{Text, base_name};

pub(super) fn program_name(path: &Text) -> &str {
    base_name(path.raw())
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
}
