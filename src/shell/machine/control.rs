//! Sequences, pipelines and conditions.

use std::rc::Rc;

use super::state::State;
use super::{Jump, Machine, Status};
use crate::shell::limits::{Outcome, Stop};
use crate::shell::partial::{any_of, not};
use crate::shell::syntax::{Arm, ArmEnd, Block, Kind, Node, Pipeline, Statement, Word};
use crate::value::Text;

impl Machine<'_> {
    pub(in crate::shell) fn block(&mut self, block: &Block) -> Outcome {
        if !self.state.reached {
            return Ok(());
        }
        self.descend()?;
        if block.is_empty() {
            self.state.status = Status::OK;
        }
        for statement in block {
            match &statement.background {
                _ if !self.state.reached => break,
                Some(ampersand) => self.background(statement, ampersand),
                None => self.statement(statement),
            }?;
        }
        self.ascend();
        Ok(())
    }

    pub(super) fn condition(&mut self, block: &Block) -> Outcome {
        let tested = std::mem::replace(&mut self.context.tested, true);
        self.block(block)?;
        self.context.tested = tested;
        Ok(())
    }

    /// Keeps the paths on which the last command's success is `wanted`, and returns the others.
    pub(super) fn split(&mut self, wanted: bool) -> Box<State> {
        match self.state.status.success() {
            Some(success) if success == wanted => Box::default(),
            Some(_) => self.state.take(),
            None => {
                let mut other = self.state.clone();
                let (good, bad) = if wanted {
                    (&mut self.state, &mut other)
                } else {
                    (&mut other, &mut self.state)
                };
                (good.status, bad.status) = (Status::OK, Status::Failure);
                good.last = good.last_if_ok.take().unwrap_or(good.last);
                bad.last_if_ok = None;
                other
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Outcome {
        self.pipeline(&statement.first, !statement.rest.is_empty())?;
        // The paths that pass the next pipeline by, kept apart by their success.
        let mut waiting: [Box<State>; 2] = Default::default();
        for (at, (wanted, pipeline)) in statement.rest.iter().enumerate() {
            let skipping = self.split(*wanted);
            self.join_into(&mut waiting[usize::from(!wanted)], &skipping);
            self.join(&waiting[usize::from(*wanted)].take());
            self.pipeline(pipeline, at + 1 < statement.rest.len())?;
        }
        waiting.iter().for_each(|state| self.join(state));
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline, tested: bool) -> Outcome {
        if !self.state.reached {
            return Ok(());
        }
        let outer = self.context.tested;
        self.context.tested |= tested || pipeline.negated;
        self.state.last_if_ok = None;
        let checks_itself = if let [node] = &pipeline.stages[..] {
            self.node(node)?;
            matches!(
                *node.kind,
                Kind::Group(_) | Kind::If(..) | Kind::Loop(_) | Kind::For(..) | Kind::Case(..)
            )
        } else {
            self.stages(&pipeline.stages)?;
            false
        };
        if pipeline.negated {
            self.state.status = not(self.state.status.success()).into();
            self.state.last_if_ok = None;
        }
        if self.state.options.exit_on_error && !self.context.tested && !checks_itself {
            self.exit_on_error();
        }
        self.context.tested = outer;
        Ok(())
    }

    fn exit_on_error(&mut self) {
        match self.state.status.success() {
            Some(true) => {}
            Some(false) => self.jump(Jump::Fail),
            None => {
                self.state.may_have_failed = true;
                self.state.status = Status::OK;
                self.state.last = self.state.last_if_ok.unwrap_or(self.state.last);
            }
        }
    }

    fn stages(&mut self, stages: &[Node]) -> Outcome {
        let (mut piped, mut failure) = (None, Status::OK);
        for (at, stage) in stages.iter().enumerate() {
            let descriptors = Rc::clone(&self.context.descriptors);
            let input = piped.take().map(|text| self.open(0, text));
            let output = (at + 1 < stages.len()).then(|| self.open(1, Text::default()));
            self.subshell(|machine| machine.node(stage))?;
            input.map(|id| self.close(id));
            piped = output.map(|id| self.close(id));
            self.context.descriptors = descriptors;
            failure = match (self.state.status, failure.success()) {
                (Status::OK, _) => failure,
                (Status::Unknown, Some(false)) => Status::Failure,
                (status, _) => status,
            };
        }
        if self.state.options.pipefail {
            self.state.status = failure;
        }
        Ok(())
    }

    pub(super) fn node(&mut self, node: &Node) -> Outcome {
        let depth = self.depth;
        let mut outcome = self.budget.steps(1);
        if outcome.is_ok() {
            outcome = match &*node.kind {
                Kind::Simple(assignments, words) => {
                    self.simple(assignments, words, &node.redirects)
                }
                _ => self.redirected(&node.redirects, |machine| machine.compound(&node.kind)),
            };
        }
        match &mut outcome {
            Err(Stop::ShellError) => {
                self.depth = depth;
                self.exit(Status::Failure);
                return Ok(());
            }
            Err(Stop::GaveUp(gave_up)) => gave_up.span = gave_up.span.or(node.span),
            Ok(()) => {}
        }
        outcome
    }

    fn compound(&mut self, kind: &Kind) -> Outcome {
        match kind {
            Kind::Simple(assignments, words) => self.simple(assignments, words, &[]),
            Kind::Declaration(name, declared) => self.declaration(name, declared),
            Kind::Group(block) => self.block(block),
            Kind::Subshell(block) => self.subshell(|machine| machine.block(block)),
            Kind::If(branches, otherwise) => self.conditional(branches, otherwise),
            Kind::Loop(repeated) => self.while_loop(repeated),
            Kind::For(name, words, body) => self.for_loop(name, words.as_deref(), body),
            Kind::Case(subject, arms) => self.case(subject, arms),
            Kind::Function(name, body) => {
                self.budget.owe(self.state.functions.len());
                Rc::make_mut(&mut self.state.functions).insert(name.clone(), Rc::clone(body));
                self.state.status = Status::OK;
                Ok(())
            }
            Kind::Arithmetic(word) => self.number(word).map(|number| {
                self.state.status = number.map(|number| number != 0).into();
            }),
            Kind::Test(test) => self
                .double_brackets(test)
                .map(|truth| self.state.status = truth.into()),
        }
    }

    fn conditional(&mut self, branches: &[(Block, Block)], otherwise: &Block) -> Outcome {
        let mut done = Box::<State>::default();
        for (condition, body) in branches {
            self.condition(condition)?;
            let failed = self.split(true);
            self.block(body)?;
            let finished = std::mem::replace(&mut self.state, failed);
            self.join_into(&mut done, &finished);
        }
        self.block(otherwise)?;
        self.join(&done);
        Ok(())
    }

    fn case(&mut self, subject: &Word, arms: &[Arm]) -> Outcome {
        let subject = self.text(subject)?;
        let (mut done, mut falling) = (Box::<State>::default(), Box::<State>::default());
        for arm in arms {
            let mut matched = Some(false);
            for pattern in &arm.patterns {
                if self.state.reached && matched != Some(true) {
                    matched = any_of(matched, self.matches(&subject, pattern)?);
                }
            }
            let status = std::mem::replace(&mut self.state.status, matched.into());
            let mut unmatched = self.split(true);
            (self.state.status, unmatched.status) = (status, status);
            self.join(&falling.take());
            self.block(&arm.body)?;
            let finished = std::mem::replace(&mut self.state, unmatched);
            match arm.end {
                ArmEnd::Done => self.join_into(&mut done, &finished),
                ArmEnd::FallThrough => falling = finished,
                ArmEnd::TestNext => self.join(&finished),
            }
        }
        self.state.status = Status::OK;
        self.join(&falling);
        self.join(&done);
        Ok(())
    }
}
