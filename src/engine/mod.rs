//! Inputs and settings to a report.

mod input;
mod inspection;
mod paths;
mod policy;
mod report;
mod settings;

pub use input::Input;
pub(crate) use input::{MAX_INPUT_BYTES, Role};
pub(crate) use inspection::{InspectedMember, InspectedSetting, Inspection};
pub(crate) use paths::{Paths, Roots, normalize, relative_to};
pub(crate) use policy::{Ignore, Level, ObjectPattern, Policy};
pub(crate) use report::{Edit, Fix, Label};
pub use report::{Finding, InputError, Location, ObjectId, Report, Unchecked, Workload};
pub(crate) use settings::FactLayer;
pub use settings::Settings;

/// Judges the etcd in `inputs`. `previous` is what runs now, and turns on the change rules.
pub fn check(_inputs: Vec<Input>, _previous: Vec<Input>, settings: &Settings) -> Report {
    let mut report = Report::default();
    policy::apply(&mut report, settings);
    report
}

/// Resolves every member in `inputs` without judging it.
pub(crate) fn inspect(
    _inputs: Vec<Input>,
    _previous: Vec<Input>,
    _settings: &Settings,
) -> Inspection {
    Inspection::default()
}
