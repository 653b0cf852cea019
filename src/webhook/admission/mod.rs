//! An admission review to a decision.

mod change;
mod context;
mod decision;
mod judge;
mod object;
mod record;
mod review;
mod reviewer;
mod wording;
mod workers;

pub(crate) use decision::Mode;
pub(super) use decision::{Decision, Reason};
pub(super) use judge::Judge;
pub(super) use record::Record;
pub(super) use reviewer::{Lane, Reviewer};
