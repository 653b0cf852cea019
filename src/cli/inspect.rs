use super::args::{InspectArgs, PlainFormat};
use super::plan::{self, Plan};
use super::progress::Progress;
use super::{Console, Outcome, Status};
use crate::engine::{self, Inspection};
use crate::report;

pub(super) fn run(args: &InspectArgs, console: Console) -> Outcome {
    let config = plan::load_config(&args.inputs)?;
    let progress = Progress::start();
    let plan = Plan::new(&args.inputs, &config, &progress)?;
    let mut inspection = Inspection {
        errors: plan.errors,
        notes: plan.notes,
        ..Inspection::default()
    };
    for job in plan.jobs {
        let mut part = engine::inspect(job.inputs, job.previous, &job.settings);
        inspection.members.append(&mut part.members);
        inspection.unchecked.append(&mut part.unchecked);
        inspection.errors.append(&mut part.errors);
        inspection.notes.append(&mut part.notes);
    }
    drop(progress);

    console.out(|out, look| match args.format {
        PlainFormat::Text => look.inspection(out, &inspection),
        PlainFormat::Json => report::versioned_json(out, &inspection),
    })?;
    console.err(|out, look| look.input_errors(out, &inspection.errors));
    Ok(if inspection.errors.is_empty() {
        Status::Clean
    } else {
        Status::CouldNotCheck
    })
}
