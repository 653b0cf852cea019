//! Follows every path through a script at once.

mod calls;
mod control;
mod external;
mod files;
mod loops;
mod process;
mod state;
mod streams;
mod subshells;
mod variables;
mod wrappers;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::limits::{Budget, MAX_DEPTH, Outcome, Stop, TOO_DEEP, give_up, weight};
use super::partial::{Words, runtime};
use super::{Host, Process, Trace};
use crate::value::{Text, is_secret_name};
pub(super) use files::Entry;
use state::State;
pub(super) use state::Status;
use streams::Stream;
pub(super) use variables::{Key, Variable};

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Dialect {
    Bash,
    Dash,
    /// Any of bash, dash and BusyBox.
    #[default]
    Sh,
}

/// A way to leave a command other than by reaching its end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    Break(usize),
    Continue(usize),
    Return,
    /// `exec`, a loop without end, or `exit` with a command's status.
    HandOver,
    /// `exit 0`.
    Quit,
    Fail,
}

/// What surrounds the command being evaluated. Unlike the state it is the same on every path.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub(super) dialect: Dialect,
    /// `$0`.
    pub(super) script_name: Rc<Text>,
    pub(super) loops: usize,
    pub(super) in_function: bool,
    descriptors: Rc<BTreeMap<u32, Stream>>,
    /// In a child of the container's first process.
    forked: bool,
    background: bool,
    captured: bool,
    /// Its status is being tested, so `set -e` does not apply.
    tested: bool,
    /// In a later round of a loop that started at this command, whose repeats are left out.
    repeating_since: Option<usize>,
    /// In a loop that has slept, so that another process may have made a file.
    slept: bool,
}

pub(super) struct Machine<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) state: Box<State>,
    pub(super) context: Context,
    pub(super) budget: Budget,
    pub(super) trace: Trace,
    /// The status of the last `$(...)` of the current command.
    pub(super) substitution_status: Status,
    /// The paths that have left by a jump and not yet landed.
    jumps: Vec<(Jump, Box<State>)>,
    /// For each command's number, the last command that always runs before it.
    earlier: Vec<usize>,
    calls: Vec<calls::Call>,
    depth: usize,
    streams_opened: usize,
    sleeps: usize,
}

impl<'a> Machine<'a> {
    pub(super) fn new(process: &Process, host: &'a dyn Host) -> Self {
        let mut unseen = process.env.clone();
        let mut variables = BTreeMap::new();
        let mut trace = Trace {
            work: process.argv.iter().map(weight).sum(),
            ..Trace::default()
        };
        for (name, value) in process.env.iter() {
            trace.work += 256 + name.len() + weight(value);
            let place = process.env.place(name);
            let variable = Variable {
                exported: true,
                place,
                ..Variable::scalar(value.clone())
            };
            variables.insert(name.to_owned(), Rc::new(variable));
            unseen.unset(name);
        }
        Self {
            host,
            state: Box::new(State {
                reached: true,
                variables: Rc::new(variables),
                unseen: Rc::new(unseen),
                cwd: Rc::new(process.cwd.clone()),
                ..State::default()
            }),
            context: Context::default(),
            budget: Budget::default(),
            trace,
            substitution_status: Status::OK,
            jumps: Vec::new(),
            earlier: vec![0],
            calls: Vec::new(),
            depth: 0,
            streams_opened: 0,
            sleeps: 0,
        }
    }

    pub(super) fn trace(mut self, argv: &[Text]) -> Trace {
        let words = Words {
            items: argv.to_vec(),
            vague: argv.iter().any(Text::is_opaque),
        };
        let outcome = self.spawn(words, true);
        self.trace.files = self.written();
        self.trace.work += self.budget.total();
        match (outcome, self.state.status) {
            (Err(Stop::GaveUp(gave_up)), _) => {
                self.trace.gave_up = Some(*gave_up);
                self.trace.writes_unknown_paths = true;
                self.trace
                    .files
                    .values_mut()
                    .for_each(|file| *file = runtime());
                // The paths that were not followed may pass any command by.
                return self.trace;
            }
            // A wait may never end.
            _ if self.trace.commands.iter().any(|command| command.retried) => {}
            (_, Status::Code(code)) => self.trace.status = Some(code),
            _ => {}
        }
        let mut number = self.state.last;
        while number > 0 {
            self.trace.commands[number - 1].certain = true;
            number = self.earlier[number];
        }
        self.trace
    }

    pub(super) fn descend(&mut self) -> Outcome {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(give_up(TOO_DEEP, None))
        } else {
            Ok(())
        }
    }

    /// Only a [`Stop`] may leave a level without this.
    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    fn join_into(&mut self, target: &mut State, other: &State) {
        target.join(other, &self.earlier, &mut self.budget);
    }

    fn join(&mut self, other: &State) {
        self.state.join(other, &self.earlier, &mut self.budget);
    }

    /// Evaluates something that may or may not happen.
    pub(super) fn perhaps(&mut self, evaluate: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (skipped, depth) = (self.state.clone(), self.depth);
        match evaluate(self) {
            Err(Stop::ShellError) => {
                self.depth = depth;
                self.exit(Status::Failure);
            }
            outcome => outcome?,
        }
        self.join(&skipped);
        Ok(())
    }

    /// Ends the current path, to go on where the jump lands.
    pub(super) fn jump(&mut self, jump: Jump) {
        let state = self.state.take();
        self.add_jump(jump, state);
    }

    pub(super) fn exit(&mut self, status: Status) {
        self.state.status = status;
        self.jump(match status.success() {
            Some(true) => Jump::Quit,
            Some(false) => Jump::Fail,
            None => Jump::HandOver,
        });
    }

    fn add_jump(&mut self, jump: Jump, state: Box<State>) {
        match self.jumps.iter_mut().find(|(kind, _)| *kind == jump) {
            Some((_, pending)) => pending.join(&state, &self.earlier, &mut self.budget),
            None if state.reached => self.jumps.push((jump, state)),
            None => {}
        }
    }

    fn land(&mut self, jump: Jump) -> Box<State> {
        let at = self.jumps.iter().position(|(kind, _)| *kind == jump);
        at.map_or_else(Box::default, |at| self.jumps.swap_remove(at).1)
    }

    /// Changes a variable, whose name was written as `name`.
    pub(super) fn update(&mut self, name: &Text, change: impl FnOnce(&mut Variable)) {
        let mut variable = self.state.variable(name.raw());
        if Rc::strong_count(&self.state.variables) > 1 {
            self.budget.owe(32 * self.state.variables.len());
        }
        let variables = Rc::make_mut(&mut self.state.variables);
        variables.remove(name.raw());
        if Rc::strong_count(&variable) > 1 {
            self.budget.owe(variable.weight());
        }
        let changed = Rc::make_mut(&mut variable);
        changed.exported |= self.state.options.export_all;
        change(changed);
        variables.insert(name.raw().to_owned(), variable);
    }

    pub(super) fn forget_variables(&mut self) {
        self.budget.owe(256 * self.state.variables.len());
        self.state.forget_variables();
    }

    pub(super) fn set(&mut self, name: &Text, value: Text) {
        let value = if is_secret_name(name.raw()) {
            value.into_secret()
        } else {
            value
        };
        self.update(name, |variable| {
            variable.items.insert(Key::Index(0), value);
            variable.vague &= variable.array;
            variable.place = name.span().or(variable.place);
        });
    }
}
