//! The formats that editors and CI systems read.

mod github;
mod gitlab;
mod junit;
mod sarif;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

pub(crate) use github::github;
pub(crate) use gitlab::gitlab;
pub(crate) use junit::junit;
pub(crate) use sarif::sarif;

use super::visible;
use crate::engine::{Finding, Location, Report, Unchecked};

/// Where findings lie in the repository.
pub(crate) struct Places {
    /// One for each finding. For rendered output it is the template, or else the chart.
    pub(crate) findings: Vec<Location>,
    /// The inputs that are no files.
    pub(crate) rendered: HashSet<String>,
}

/// `file:line:column: severity[rule]: message`, one line each.
pub(crate) fn concise(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report
        .findings
        .iter()
        .try_for_each(|finding| writeln!(out, "{}", one_line(finding)))
}

fn one_line(finding: &Finding) -> String {
    let Location { file, line, column } = &finding.location;
    let Finding {
        severity,
        rule,
        message,
        ..
    } = finding;
    visible(&format!(
        "{file}:{line}:{column}: {severity}[{rule}]: {message}"
    ))
    .into_owned()
}

/// The message, the object and the help, for formats that show no source.
fn description(finding: &Finding) -> [String; 3] {
    let template = finding.template.iter().map(|name| format!(", from {name}"));
    let object = format!("in {}{}", finding.object, template.collect::<String>());
    [
        &finding.message,
        &object,
        &format!("help: {}", finding.help),
    ]
    .map(|line| visible(line).into())
}

fn unchecked_text(entry: &Unchecked) -> String {
    let Unchecked {
        object,
        what,
        reason,
        help,
        ..
    } = entry;
    visible(&format!(
        "{what} of {object} is unchecked: {reason}; {help}"
    ))
    .into_owned()
}

/// For each finding, a name that outlasts edits elsewhere in its file and changes to our wording.
fn fingerprints(report: &Report) -> Vec<String> {
    let mut seen: HashMap<u128, usize> = HashMap::new();
    let fingerprint = |finding: &Finding| {
        let object = finding.object.to_string();
        let hash = fnv1a(&[finding.rule, &finding.location.file, &object]);
        let earlier = seen.entry(hash).or_default();
        *earlier += 1;
        format!("{:032x}", fnv1a(&[&earlier.to_string(), &hash.to_string()]))
    };
    report.findings.iter().map(fingerprint).collect()
}

/// The standard library's hashes may change from one Rust release to the next.
fn fnv1a(parts: &[&str]) -> u128 {
    const OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(OFFSET, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul(PRIME)
    })
}
