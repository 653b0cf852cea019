//! Inputs and settings to a report.

mod checking;
mod finding;
mod input;
mod inspection;
mod locate;
mod masking;
mod paths;
mod policy;
mod reading;
mod report;
mod run;
mod settings;
#[cfg(test)]
mod tests;
mod unchecked;

pub use checking::check;
pub use input::Input;
pub(crate) use input::{MAX_INPUT_BYTES, Role};
pub(crate) use inspection::{InspectedMember, InspectedSetting, Inspection, inspect};
pub(crate) use masking::{Line, lines};
pub(crate) use paths::{Paths, Roots, normalize, relative_to};
pub(crate) use policy::{Ignore, Level, ObjectPattern, Policy};
pub(crate) use report::{Edit, Fix, Label};
pub use report::{Finding, InputError, Location, ObjectId, Report, Unchecked, Workload};
pub(crate) use settings::FactLayer;
pub use settings::Settings;
