//! The bounds on one evaluation.

use super::GaveUp;
use crate::value::{Span, Text};

pub(super) const MAX_DEPTH: usize = 128;
pub(super) const TOO_DEEP: &str = "the script nests more than 128 deep";
const MAX_STEPS: usize = 100_000;
const MAX_BYTES: usize = 32 << 20;

/// Why evaluation stops short.
#[derive(Debug)]
pub(super) enum Stop {
    /// The shell itself exits with an error, as it does for `${UNSET:?}`.
    ShellError,
    GaveUp(Box<GaveUp>),
}

pub(super) type Outcome<T = ()> = Result<T, Stop>;

pub(super) fn give_up(reason: &str, span: Option<Span>) -> Stop {
    Stop::GaveUp(Box::new(GaveUp {
        reason: reason.to_owned(),
        span,
    }))
}

/// The work done so far. Whatever is copied, scanned or kept is charged, which bounds both time
/// and memory.
#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
    bytes: usize,
}

impl Budget {
    pub(super) fn steps(&mut self, count: usize) -> Outcome {
        self.steps = self.steps.saturating_add(count);
        if self.steps > MAX_STEPS {
            return Err(give_up("the script takes more than 100,000 steps", None));
        }
        self.bytes(0)
    }

    pub(super) fn bytes(&mut self, count: usize) -> Outcome {
        self.owe(count);
        if self.bytes > MAX_BYTES {
            return Err(give_up("the script handles more than 32 MiB of text", None));
        }
        Ok(())
    }

    /// Charges work that is already done. The next charge fails if it was too much.
    pub(super) fn owe(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
    }

    /// All the work so far, with each step as the bytes that would take as long.
    pub(super) fn total(&self) -> usize {
        self.bytes.min(2 * MAX_BYTES) + 256 * self.steps.min(MAX_STEPS)
    }

    pub(super) fn text(&mut self, text: &Text) -> Outcome {
        self.bytes(weight(text))
    }
}

/// Roughly the most memory that a copy takes.
pub(super) fn weight(text: &Text) -> usize {
    32 + text.len() + 16 * text.spans().count()
}
