//! Loops: round by round while they are decided, and to a fixed point once they are not.

use super::state::State;
use super::{Context, Jump, Machine, Status};
use crate::shell::limits::Outcome;
use crate::shell::partial::{runtime, undecided};
use crate::shell::syntax::{Block, Loop, Word};
use crate::value::Text;

/// After this many rounds, a loop that sleeps is taken to be waiting for something.
const PATIENCE: usize = 64;

/// A loop being evaluated.
struct Rounds {
    outer: Context,
    outer_jumps: Vec<(Jump, Box<State>)>,
    first_command: usize,
    sleeps: usize,
    count: usize,
    /// The paths that have left the loop.
    left: Box<State>,
    /// Some paths have left the loop while others went round again.
    waits: bool,
}

impl Machine<'_> {
    pub(super) fn while_loop(&mut self, repeated: &Loop) -> Outcome {
        self.number(&repeated.start)?;
        let mut rounds = self.enter_loop();
        let mut status = Status::OK;
        while self.state.reached {
            let start = self.state.clone();
            self.budget.steps(1)?;
            self.condition(&repeated.condition)?;
            let mut finished = self.split(!repeated.until);
            finished.status = status;
            self.join_into(&mut rounds.left, &finished);
            self.round(&repeated.body, &mut rounds)?;
            status = self.state.status;
            if self.state.reached {
                self.number(&repeated.step)?;
                if self.settled(&start, &rounds) {
                    self.stop_going_round(&rounds)?;
                }
            }
        }
        self.leave_loop(*rounds);
        Ok(())
    }

    pub(super) fn for_loop(
        &mut self,
        name: &Text,
        words: Option<&[Word]>,
        body: &Block,
    ) -> Outcome {
        let words = match words {
            Some(words) => self.words(words)?,
            None => self.state.arguments.words(),
        };
        let mut rounds = self.enter_loop();
        if words.items.is_empty() {
            self.state.status = Status::OK;
        }
        for item in words.items {
            self.budget.text(&item)?;
            if !self.state.reached {
                break;
            } else if words.vague && item.is_opaque() {
                self.any_number_of_rounds(name, &item, body, &mut rounds)?;
            } else {
                self.set(name, item);
                self.round(body, &mut rounds)?;
            }
        }
        self.leave_loop(*rounds);
        Ok(())
    }

    fn any_number_of_rounds(
        &mut self,
        name: &Text,
        item: &Text,
        body: &Block,
        rounds: &mut Rounds,
    ) -> Outcome {
        loop {
            let start = self.state.clone();
            self.budget.steps(1)?;
            self.set(name, undecided(item));
            self.round(body, rounds)?;
            self.join(&start);
            self.context
                .repeating_since
                .get_or_insert(rounds.first_command);
            if self.state.same(&start) {
                return Ok(());
            }
        }
    }

    fn enter_loop(&mut self) -> Box<Rounds> {
        let outer = self.context.clone();
        self.context.loops += 1;
        Box::new(Rounds {
            outer,
            outer_jumps: std::mem::take(&mut self.jumps),
            first_command: self.trace.commands.len(),
            sleeps: self.sleeps,
            count: 0,
            left: Box::default(),
            waits: false,
        })
    }

    fn round(&mut self, body: &Block, rounds: &mut Rounds) -> Outcome {
        self.block(body)?;
        let continued = self.land(Jump::Continue(1));
        self.join(&continued);
        let broken = self.land(Jump::Break(1));
        self.join_into(&mut rounds.left, &broken);
        rounds.count += 1;
        let slept = self.sleeps > rounds.sleeps;
        // `check || exit 1` in a loop that never sleeps is not a wait.
        let escaped = slept && self.jumps.iter().any(|(jump, _)| *jump != Jump::Fail);
        rounds.waits |= self.state.reached && (rounds.left.reached || escaped);
        self.context.slept |= slept;
        if rounds.waits || slept {
            self.context
                .repeating_since
                .get_or_insert(rounds.first_command);
        }
        Ok(())
    }

    /// Whether more rounds can show nothing new. Widens the state of a loop that waits.
    fn settled(&mut self, start: &State, rounds: &Rounds) -> bool {
        if rounds.waits || rounds.count > PATIENCE && self.sleeps > rounds.sleeps {
            self.join(start);
        }
        self.budget
            .owe(4 * (self.state.variables.len() + self.state.files.len()));
        // The second round is the first that may see a file that another process made.
        self.context.repeating_since = self
            .context
            .repeating_since
            .or((rounds.count == 1 && self.state.same(start)).then_some(rounds.first_command));
        rounds.count > 1 && self.state.same(start)
    }

    fn stop_going_round(&mut self, rounds: &Rounds) -> Outcome {
        if rounds.left.reached || rounds.waits {
            self.state.take();
        } else {
            self.print(&runtime())?;
            self.exit(Status::Unknown);
        }
        Ok(())
    }

    pub(super) fn mark_retried(&mut self, first_command: usize) {
        let commands = &mut self.trace.commands[first_command..];
        self.budget.owe(commands.len());
        commands
            .iter_mut()
            .for_each(|command| command.retried = true);
    }

    fn leave_loop(&mut self, rounds: Rounds) {
        self.join(&rounds.left);
        if rounds.waits {
            self.mark_retried(rounds.first_command);
        }
        self.context = Context {
            descriptors: self.context.descriptors.clone(),
            ..rounds.outer
        };
        for (jump, state) in std::mem::replace(&mut self.jumps, rounds.outer_jumps) {
            let outward = match jump {
                Jump::Break(levels) => Jump::Break(levels - 1),
                Jump::Continue(levels) => Jump::Continue(levels - 1),
                other => other,
            };
            self.add_jump(outward, state);
        }
    }
}
