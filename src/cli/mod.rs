//! The command line.

mod args;
mod check;
mod checkout;
mod console;
mod diagnose;
mod fix;
mod inputs;
mod inspect;
mod manual;
mod places;
mod plan;
mod progress;
mod releases;
#[cfg(feature = "webhook")]
mod serve;

use std::panic;
use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};
use console::Console;

/// How a run ended. Each status wins over those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    CouldNotCheck = 2,
}

/// A command's status, or the message of a failure that ends it with status 2.
type Outcome = Result<Status, String>;

/// Runs the `etcdlint` command with the arguments of this process.
pub fn run() -> ExitCode {
    panic::set_hook(Box::new(report_panic));
    let status = panic::catch_unwind(|| {
        let cli = Cli::parse();
        let console = Console::new(cli.color);
        dispatch(cli.command, console).unwrap_or_else(|message| {
            console.err(|out, look| look.failure(out, &message));
            Status::CouldNotCheck
        })
    });
    ExitCode::from(status.unwrap_or(Status::CouldNotCheck) as u8)
}

fn dispatch(command: Command, console: Console) -> Outcome {
    match command {
        Command::Check(args) => check::run(&args, console),
        Command::Inspect(args) => inspect::run(&args, console),
        Command::Diagnose(args) => diagnose::run(args, console),
        Command::Explain { rule } => manual::explain(&rule, console),
        Command::Rules { format } => manual::rules(format, console),
        #[cfg(feature = "webhook")]
        Command::Serve(args) => serve::run(args),
        Command::Completions { shell } => manual::completions(shell, console),
        Command::Man { out_dir } => manual::man(out_dir.as_deref(), console),
    }
}

/// The panic's own message is left out: it may quote the input, secrets included.
fn report_panic(info: &panic::PanicHookInfo<'_>) {
    let place = info.location().map(|place| format!(" at {place}"));
    let message = format!(
        "internal error{}. This is a bug in etcdlint {}, and the input was not checked. \
         Please report it.",
        place.unwrap_or_default(),
        env!("CARGO_PKG_VERSION")
    );
    Console::new(clap::ColorChoice::Never).err(|out, look| look.failure(out, &message));
}
