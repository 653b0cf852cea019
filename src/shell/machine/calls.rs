//! Simple commands, functions and sourced scripts.

use std::rc::Rc;

use super::state::State;
use super::{Jump, Machine, Status, Variable};
use crate::shell::limits::{Outcome, give_up};
use crate::shell::partial::Words;
use crate::shell::syntax::{self, Assignment, Node, Part, Redirect, Word};
use crate::value::{Text, Unknown};

/// Roughly the memory that the tree takes for each byte of a script.
const PARSE_COST: usize = 64;

/// A function that has been called and has not returned.
pub(super) struct Call {
    body: Rc<Node>,
    sleeps: usize,
    first_command: usize,
    entry: Box<State>,
}

impl Machine<'_> {
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
    ) -> Outcome {
        self.substitution_status = Status::OK;
        let argv = self.words(words)?;
        if argv.items.is_empty() {
            assignments
                .iter()
                .try_for_each(|assignment| self.assign(assignment))?;
            self.state.status = self.substitution_status;
            return self.redirected(redirects, |_| Ok(()));
        }
        if matches!(&argv.items[..], [only] if only.raw() == "exec") {
            self.state.status = self.redirect(redirects)?.into();
            return Ok(());
        }
        if matches!(words.first().and_then(|word| word.first()), Some(Part::Bare(text)) if text.is_opaque())
        {
            // A piece of the script itself is unknown, and may be any code.
            self.run_unseen_code();
        }
        self.redirected(redirects, |machine| {
            machine.with_assignments(assignments, argv)
        })
    }

    fn with_assignments(&mut self, assignments: &[Assignment], argv: Words) -> Outcome {
        let mut saved = Vec::new();
        for assignment in assignments {
            let name = assignment.name.raw();
            saved.push((name, self.state.variables.get(name).cloned()));
            self.assign(assignment)?;
            self.update(&assignment.name, |variable| variable.exported = true);
        }
        let function = argv
            .items
            .first()
            .and_then(|name| self.state.functions.get(name.raw()));
        match function.cloned() {
            Some(body) => self.call(&body, &argv),
            None => self.command(argv),
        }?;
        for (name, variable) in saved.into_iter().rev() {
            self.state.restore(name, variable);
        }
        Ok(())
    }

    fn call(&mut self, body: &Rc<Node>, argv: &Words) -> Outcome {
        if self.retries_itself(body) {
            return Ok(());
        }
        self.calls.push(Call {
            body: Rc::clone(body),
            sleeps: self.sleeps,
            first_command: self.trace.commands.len(),
            entry: self.state.clone(),
        });
        let arguments = std::mem::replace(
            &mut self.state.arguments,
            Rc::new(Variable::list(argv.from(1))),
        );
        let hidden = std::mem::take(&mut self.state.hidden);
        let loops = std::mem::take(&mut self.context.loops);
        let in_function = std::mem::replace(&mut self.context.in_function, true);
        self.descend()?;
        self.until_return(|machine| machine.node(body))?;
        self.ascend();
        self.context.in_function = in_function;
        self.calls.pop();
        (self.context.loops, self.state.arguments) = (loops, arguments);
        for (name, variable) in std::mem::replace(&mut self.state.hidden, hidden).iter() {
            self.state.restore(name, Option::clone(variable));
        }
        Ok(())
    }

    /// A function that sleeps and then calls itself is a waiting loop. The call is not followed:
    /// what has changed since the outer call becomes unknown.
    fn retries_itself(&mut self, body: &Rc<Node>) -> bool {
        let is_outer = |call: &&Call| Rc::ptr_eq(&call.body, body) && call.sleeps < self.sleeps;
        let Some(outer) = self.calls.iter().find(is_outer) else {
            return false;
        };
        let (entry, first_command) = (outer.entry.clone(), outer.first_command);
        self.join(&entry);
        self.state.status = Status::Unknown;
        self.mark_retried(first_command);
        true
    }

    fn until_return(&mut self, evaluate: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.land(Jump::Return);
        evaluate(self)?;
        let returned = self.land(Jump::Return);
        self.join(&returned);
        self.add_jump(Jump::Return, outer);
        Ok(())
    }

    /// `.` and `source`.
    pub(in crate::shell) fn source(&mut self, argv: &Words) -> Outcome {
        let path = argv.items.get(1).cloned().unwrap_or_default();
        // A file that seems absent is taken as unseen: a shell also searches its PATH.
        let script = self
            .read_file(&path)?
            .unwrap_or_else(|| Unknown::Unseen.into());
        let arguments = (argv.items.len() > 2).then(|| {
            std::mem::replace(
                &mut self.state.arguments,
                Rc::new(Variable::list(argv.from(2))),
            )
        });
        self.until_return(|machine| machine.evaluate(&script, true))?;
        if let Some(arguments) = arguments {
            self.state.arguments = arguments;
        }
        Ok(())
    }

    /// Evaluates text in the current shell. `listed` scripts go into the trace.
    pub(in crate::shell) fn evaluate(&mut self, script: &Text, listed: bool) -> Outcome {
        if script.has(Unknown::TooLarge) {
            return Err(give_up("the script is larger than 1 MiB", script.span()));
        }
        self.budget.bytes(PARSE_COST * script.len())?;
        if script.is_opaque()
            && script
                .raw()
                .chars()
                .all(|c| c.is_whitespace() || Unknown::from_char(c).is_some())
        {
            self.run_unseen_code();
            return Ok(());
        }
        if listed
            && !self
                .trace
                .sources
                .iter()
                .any(|seen| seen.raw() == script.raw())
        {
            self.budget.owe(8 * self.trace.sources.len());
            self.trace.sources.push(script.clone());
        }
        self.descend()?;
        let (block, error) = syntax::parse(script, self.depth);
        self.block(&block)?;
        self.ascend();
        match error.filter(|_| self.state.reached) {
            // The unknown pieces of an `eval` may hold the syntax that seems to be missing.
            Some(_) if !listed && script.is_opaque() => self.run_unseen_code(),
            Some(error) => return Err(error),
            None => {}
        }
        Ok(())
    }

    fn run_unseen_code(&mut self) {
        self.forget_variables();
        (self.state.status, self.state.may_have_failed) = (Status::Unknown, true);
    }
}
