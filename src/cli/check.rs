use std::collections::HashSet;

use super::args::{CheckArgs, FailOn, Format, PolicyArgs};
use super::fix::Fixer;
use super::plan::{self, Plan};
use super::progress::Progress;
use super::{Console, Outcome, Status, places};
use crate::engine::{self, Finding, Level, Policy, Report};
use crate::report;
use crate::rules::Severity;
use crate::value::count;

pub(super) fn run(args: &CheckArgs, console: Console) -> Outcome {
    let fixes = &args.fixes;
    if fixes.fix && !fixes.diff && plan::has_stdin(&plan::paths(&args.inputs)) {
        return Err("`--fix` rewrites files, and the input is stdin; name a path".into());
    }
    let mut config = plan::load_config(&args.inputs)?;
    switch_rules(&mut config.settings.policy, &args.policy);
    let progress = Progress::start();
    let mut plan = Plan::new(&args.inputs, &config, &progress)?;

    let mut report = Report::default();
    let mut diff = String::new();
    if let Some(job) = plan.jobs.first_mut().filter(|_| fixes.fix || fixes.diff) {
        let rewrites = Fixer::new(job, &plan.files, fixes.unsafe_fixes).run();
        if fixes.diff {
            diff = rewrites.diff(&mut report);
        } else {
            rewrites.write(job, &mut report);
        }
    }
    report.notes.append(&mut plan.notes);
    report.errors.append(&mut plan.errors);
    for job in std::mem::take(&mut plan.jobs) {
        absorb(
            &mut report,
            engine::check(job.inputs, job.previous, &job.settings),
        );
    }
    config.settings.policy.audit(&mut report);
    leave_out_siblings(&mut report, &plan.siblings);
    tidy(&mut report, &plan);
    drop(progress);

    if fixes.diff {
        console.out(|out, _| out.write_all(diff.as_bytes()))?;
    } else {
        print(&report, args, &plan, console)?;
    }
    console.err(|out, look| look.input_errors(out, &report.errors));
    match args.format {
        Format::Json => {}
        Format::Text if !fixes.diff => console.out(|out, look| look.conclusion(out, &report))?,
        Format::Concise | Format::Github => console.err(|out, look| look.conclusion(out, &report)),
        // Standard output goes to a file, so the log would not say why the job failed.
        _ => console.err(|out, look| {
            report::concise(out, &report)?;
            look.conclusion(out, &report)
        }),
    }
    status(&report, &args.policy, console)
}

fn switch_rules(policy: &mut Policy, args: &PolicyArgs) {
    for &rule in &args.enable {
        if policy.level(rule) == Level::Off {
            policy.levels.insert(rule, Level::On);
        }
    }
    policy
        .levels
        .extend(args.disable.iter().map(|&rule| (rule, Level::Off)));
}

pub(super) fn absorb(report: &mut Report, mut part: Report) {
    for finding in &mut part.findings {
        finding.workload = finding.workload.map(|index| index + report.workloads.len());
    }
    report.findings.append(&mut part.findings);
    report.workloads.append(&mut part.workloads);
    report.unchecked.append(&mut part.unchecked);
    report.errors.append(&mut part.errors);
    report.notes.append(&mut part.notes);
    report.used_ignores.append(&mut part.used_ignores);
    report.ignored += part.ignored;
}

/// A commit is not held up by what is wrong only in files that it leaves alone.
fn leave_out_siblings(report: &mut Report, siblings: &HashSet<String>) {
    if siblings.is_empty() {
        return;
    }
    let before = report.findings.len();
    report.findings.retain(|finding| {
        let labelled = finding.labels.iter().map(|label| &label.location.file);
        let workload = finding.workload.map(|index| &report.workloads[index].file);
        let mut files = labelled.chain(workload).chain([&finding.location.file]);
        files.any(|file| !siblings.contains(file))
    });
    report
        .unchecked
        .retain(|entry| !siblings.contains(&entry.file));
    report
        .errors
        .retain(|error| !siblings.contains(&error.file));
    report
        .notes
        .retain(|note| !siblings.iter().any(|name| note.starts_with(name)));
    if report.findings.len() < before {
        let hidden = count(before - report.findings.len(), "finding");
        report
            .notes
            .push(format!("not shown: {hidden} in files that were not named"));
    }
}

/// Restores the order and removes the repeats that several runs of the engine leave.
fn tidy(report: &mut Report, plan: &Plan) {
    fn order(finding: &Finding) -> (&str, usize, &str) {
        (&finding.location.file, finding.location.line, finding.rule)
    }
    report.findings.sort_by(|a, b| order(a).cmp(&order(b)));
    report
        .errors
        .sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
    report
        .errors
        .dedup_by(|a, b| (&a.file, a.line, &a.message) == (&b.file, b.line, &b.message));
    let mut seen = HashSet::new();
    report.notes.retain(|note| seen.insert(note.clone()));
    for finding in &mut report.findings {
        let is_file = |edit: &engine::Edit| plan.files.contains_key(&edit.file);
        finding.fix.take_if(|fix| !fix.edits.iter().all(is_file));
    }
}

fn print(report: &Report, args: &CheckArgs, plan: &Plan, console: Console) -> Result<(), String> {
    let places = || places::of(report, &plan.rendered);
    console.out(|out, look| match args.format {
        Format::Text => look.findings(out, report),
        Format::Concise => report::concise(out, report),
        Format::Json => report::versioned_json(out, report),
        Format::Sarif => report::sarif(out, report, &places()),
        Format::Github => report::github(out, report, &places()),
        Format::Gitlab => report::gitlab(out, report, &places()),
        Format::Junit => report::junit(
            out,
            report,
            threshold(args.policy.fail_on).unwrap_or(Severity::Error),
        ),
    })
}

fn status(report: &Report, policy: &PolicyArgs, console: Console) -> Outcome {
    if policy.require_etcd && report.workloads.is_empty() {
        return Err("no etcd was found in the input, and `--require-etcd` is set".into());
    }
    if !report.errors.is_empty() {
        return Ok(Status::CouldNotCheck);
    }
    if policy.fail_on_unchecked && !report.unchecked.is_empty() {
        let message = "something was left unchecked, and `--fail-on-unchecked` is set";
        console.err(|out, look| look.failure(out, message));
        return Ok(Status::Findings);
    }
    let worst = report.findings.iter().map(|finding| finding.severity).max();
    Ok(match (worst, threshold(policy.fail_on)) {
        (Some(worst), Some(threshold)) if worst >= threshold => Status::Findings,
        _ => Status::Clean,
    })
}

/// The mildest severity that fails a run.
fn threshold(fail_on: FailOn) -> Option<Severity> {
    match fail_on {
        FailOn::Error => Some(Severity::Error),
        FailOn::Warning => Some(Severity::Warning),
        FailOn::Never => None,
    }
}
