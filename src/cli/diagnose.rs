use std::path::{Path, PathBuf};

use clap::Args;
use walkdir::WalkDir;

use super::args::{FactArgs, InputArgs, PlainFormat, RenderArgs};
use super::inputs::{self, STDIN, Source, display_name, input_error};
use super::plan::{self, Plan};
use super::progress::Progress;
use super::{Console, Outcome, Status, check};
use crate::diagnose::{self, Reader};
use crate::engine::{self, Input, InputError, Level, Policy, Report, Role};
use crate::{report, rules, yaml};

pub(super) const EXAMPLES: &str = "\
Examples:
  kubectl logs etcd-0 --previous | etcdlint diagnose
  kubectl describe pod etcd-0 | etcdlint diagnose
  etcdlint diagnose etcd-0.log events.txt --manifests etcd.yaml --cluster-domain corp.example

Exit status:
  0  no known cause
  1  causes found
  2  could not read: bad usage, an unreadable path, or no text at all";

#[derive(Debug, Args)]
#[command(mut_group("RenderArgs", |group| group.requires("manifests")))]
pub(super) struct DiagnoseArgs {
    /// Logs, events or kubectl output: files, directories, or - for stdin [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The output format
    #[arg(long, default_value = "text")]
    format: PlainFormat,
    /// Say which causes these manifests confirm; takes what `check` takes (repeatable)
    #[arg(long, value_name = "PATH")]
    manifests: Vec<PathBuf>,
    /// The config file, for its facts [default: .etcdlint.yaml here or in a directory above]
    #[arg(long, value_name = "FILE", requires = "manifests")]
    config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[command(flatten)]
    facts: FactArgs,
    #[command(flatten)]
    render: RenderArgs,
}

pub(super) fn run(mut args: DiagnoseArgs, console: Console) -> Outcome {
    if args.paths.is_empty() {
        args.paths.push(STDIN.into());
    }
    let reads_stdin = plan::has_stdin(&args.paths);
    if reads_stdin && (plan::has_stdin(&args.manifests) || plan::has_stdin(&args.facts.previous)) {
        return Err("stdin cannot be both the text to diagnose and manifests".into());
    }
    if reads_stdin && std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        console.err(|out, look| look.note(out, "paste the text, then press Enter and Ctrl-D"));
    }

    let guides = rules::guides();
    let mut reader = Reader::new(&guides)?;
    let mut errors = Vec::new();
    let mut has_text = false;
    for input in args.paths.iter().flat_map(|path| read(path)) {
        match input.and_then(text) {
            Ok((name, text)) => {
                has_text |= text.contains(|c: char| !c.is_whitespace() && c != '\u{feff}');
                reader.read(&name, &text);
            }
            Err(error) => errors.push(error),
        }
    }
    if !has_text && errors.is_empty() {
        let name = args.paths.iter().map(|path| name_of(path));
        let message = "is empty. If the container has no log, pass its `kubectl describe pod`";
        errors.extend(name.map(|name| input_error(name, message)));
    }
    let mut diagnosis = reader.finish(args.facts.layer().namespace.as_deref());
    diagnosis.errors = errors;

    if !args.manifests.is_empty() {
        let has_previous = !args.facts.previous.is_empty();
        let report = check_manifests(&InputArgs {
            paths: args.manifests,
            config: args.config,
            no_config: args.no_config,
            facts: args.facts,
            render: args.render,
            ..InputArgs::default()
        })?;
        diagnose::confirm(&mut diagnosis, report, has_previous);
    }

    console.out(|out, look| match args.format {
        PlainFormat::Text if !has_text => Ok(()),
        PlainFormat::Text => look.diagnosis(out, &diagnosis),
        PlainFormat::Json => report::versioned_json(out, &diagnosis),
    })?;
    console.err(|out, look| look.input_errors(out, &diagnosis.errors));
    Ok(if !diagnosis.errors.is_empty() {
        Status::CouldNotCheck
    } else if diagnosis.causes.is_empty() {
        Status::Clean
    } else {
        Status::Findings
    })
}

fn name_of(path: &Path) -> String {
    if path.as_os_str() == STDIN {
        "<stdin>".to_owned()
    } else {
        display_name(path)
    }
}

/// Lazily, so that one input at a time is in memory.
fn read(path: &Path) -> Box<dyn Iterator<Item = Result<Input, InputError>> + '_> {
    if path.as_os_str() == STDIN {
        return Box::new(std::iter::once(inputs::read_stdin(&name_of(path))));
    }
    if !path.is_dir() {
        return Box::new(read_file(path.to_owned()).into_iter());
    }
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
    Box::new(entries.into_iter().flat_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_file() => read_file(entry.into_path()),
        Ok(_) => Vec::new(),
        Err(error) => {
            let message = format!("cannot be read: {error}");
            vec![Err(input_error(name_of(path), message))]
        }
    }))
}

fn read_file(path: PathBuf) -> Vec<Result<Input, InputError>> {
    inputs::read_files(&[Source {
        path,
        role: Role::File,
        is_sibling: false,
    }])
}

/// A compressed log would match nothing, which must not pass for a healthy one.
fn text(input: Input) -> Result<(String, String), InputError> {
    const ARCHIVES: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];
    if ARCHIVES.iter().any(|magic| input.bytes.starts_with(magic)) {
        return Err(input_error(input.name, "is compressed; unpack it first"));
    }
    Ok((input.name, yaml::decode(input.bytes)))
}

/// With every rule on and no ignores: a finding that a team has silenced may still be the cause.
fn check_manifests(args: &InputArgs) -> Result<Report, String> {
    let mut config = plan::load_config(args)?;
    config.settings.policy = Policy {
        levels: rules::ids().map(|id| (id, Level::On)).collect(),
        ignores: Vec::new(),
        annotations_off: true,
    };
    let plan = Plan::new(args, &config, &Progress::start())?;
    let mut report = Report {
        notes: plan.notes,
        errors: plan.errors,
        ..Report::default()
    };
    for job in plan.jobs {
        let part = engine::check(job.inputs, job.previous, &job.settings);
        check::absorb(&mut report, part);
    }
    Ok(report)
}
