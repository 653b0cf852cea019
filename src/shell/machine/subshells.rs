//! Background jobs, substitutions and other child processes.

use std::rc::Rc;

use super::state::Job;
use super::{Dialect, Jump, Machine, Status};
use crate::shell::limits::Outcome;
use crate::shell::partial::{runtime, undecided};
use crate::shell::syntax::{Block, Kind, Statement};
use crate::value::Text;

impl Machine<'_> {
    pub(super) fn background(&mut self, statement: &Statement, ampersand: &Text) -> Outcome {
        let (context, first) = (self.context.clone(), self.trace.commands.len());
        self.context.background = true;
        let before = self.state.clone();
        self.subshell(|machine| machine.statement(statement))?;
        self.context = context;
        // Its writes race with what follows.
        let last = self.state.last;
        self.join(&before);
        (self.state.last, self.state.last_if_ok, self.state.status) = (last, None, Status::OK);
        let job = Job {
            commands: first..self.trace.commands.len(),
            span: ampersand.span(),
        };
        if !job.commands.is_empty() {
            self.budget.owe(32 * self.state.jobs.len());
            Rc::make_mut(&mut self.state.jobs).push(job);
        }
        self.set(&"!".into(), undecided(ampersand));
        self.update(&"!".into(), |variable| variable.exported = false);
        Ok(())
    }

    /// What `$(...)` or `<(...)` prints.
    pub(in crate::shell) fn capture(&mut self, block: &Block) -> Outcome<Text> {
        let context = self.context.clone();
        self.context.captured = true;
        let (id, status) = (self.open(1, Text::default()), self.state.status);
        self.subshell(|machine| {
            machine.state.options.exit_on_error &= machine.context.dialect == Dialect::Dash;
            machine.block(block)?;
            machine.lone_redirect(block)
        })?;
        self.context = context;
        self.substitution_status = std::mem::replace(&mut self.state.status, status);
        Ok(self.close(id))
    }

    /// `$(<file)` stands for `$(cat file)`.
    fn lone_redirect(&mut self, block: &Block) -> Outcome {
        if let [Statement { first, .. }] = &block[..]
            && let [node] = &first.stages[..]
            && matches!(&*node.kind, Kind::Simple(assignments, words) if assignments.is_empty() && words.is_empty())
            && node
                .redirects
                .iter()
                .any(|redirect| redirect.descriptor == 0)
        {
            return self.redirected(&node.redirects, |machine| {
                let content = if machine.context.dialect == Dialect::Bash {
                    machine.read_input()?
                } else {
                    runtime()
                };
                machine.print(&content)
            });
        }
        Ok(())
    }

    pub(super) fn subshell(&mut self, evaluate: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let forked = std::mem::replace(&mut self.context.forked, true);
        let outcome = self.isolated(evaluate);
        self.context.forked = forked;
        outcome
    }

    /// Evaluates another process, of which only the files, output and status remain.
    pub(super) fn isolated(&mut self, evaluate: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if !self.state.reached {
            return Ok(());
        }
        let (parent, context) = (self.state.clone(), self.context.clone());
        let jumps = std::mem::take(&mut self.jumps);
        self.state.may_have_failed = false;
        self.state.jobs = Rc::default();
        self.context.loops = 0;
        evaluate(self)?;
        self.gather_ends();
        let child = std::mem::replace(&mut self.state, parent);
        (self.jumps, self.context) = (jumps, context);
        self.state.status = if child.may_have_failed {
            child.status.either(Status::Failure)
        } else {
            child.status
        };
        if child.reached {
            (self.state.files, self.state.streams) = (child.files, child.streams);
            (self.state.last, self.state.last_if_ok) = (child.last, None);
        }
        Ok(())
    }

    /// Joins all the ways that a process ends. Those that fail count only for status and output.
    fn gather_ends(&mut self) {
        for jump in [Jump::Return, Jump::HandOver] {
            let ended = self.land(jump);
            self.join(&ended);
        }
        let goes_on = self.state.reached && self.state.status.success() != Some(false);
        let last = self.state.last_if_ok.unwrap_or(self.state.last);
        let quit = self.land(Jump::Quit);
        self.join(&quit);
        let failed = self.land(Jump::Fail);
        if !self.state.reached {
            self.state = failed;
        } else if failed.reached {
            self.state.status = self.state.status.either(failed.status);
            self.state.join_streams(&failed, &mut self.budget);
        }
        if goes_on {
            self.state.last = last;
        }
    }
}
