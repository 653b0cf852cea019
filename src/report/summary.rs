use crate::engine::Report;
use crate::rules::Severity;
use crate::value::count;

/// How many names a list shows before it only counts.
const MOST_NAMES: usize = 4;

/// `a, b, c and 4 more`.
pub(crate) fn some_of(names: &[String]) -> String {
    let (shown, more) = first_few(names);
    let more = more.map(|more| format!(" and {more} more"));
    shown.join(", ") + &more.unwrap_or_default()
}

/// The names to show, and how many are left over.
pub(super) fn first_few(names: &[String]) -> (&[String], Option<usize>) {
    match names.split_at_checked(MOST_NAMES - 1) {
        Some((first, rest)) if rest.len() > 1 => (first, Some(rest.len())),
        _ => (names, None),
    }
}

/// One sentence on what was checked, what was found and what was left out.
pub(super) fn summary(report: &Report) -> String {
    let mut parts = Vec::new();
    for severity in [Severity::Error, Severity::Warning] {
        let found = report.findings.iter().filter(|f| f.severity == severity);
        match found.count() {
            0 => {}
            found => parts.push(count(found, &severity.to_string())),
        }
    }
    if parts.is_empty() && !report.workloads.is_empty() {
        parts.push("no findings".to_owned());
    }
    if report.ignored > 0 {
        parts.push(format!("{} ignored", report.ignored));
    }
    if !report.unchecked.is_empty() {
        parts.push(format!("{} unchecked", report.unchecked.len()));
    }
    if !report.errors.is_empty() {
        parts.push(format!(
            "{} with the input",
            count(report.errors.len(), "problem")
        ));
    }

    let members = report.workloads.iter().map(|workload| workload.members);
    let checked = match report.workloads.len() {
        0 => "Checked 0 etcd workloads".to_owned(),
        workloads => format!(
            "Checked {} ({})",
            count(workloads, "etcd workload"),
            count(members.fold(0, u64::saturating_add), "member")
        ),
    };
    if parts.is_empty() {
        format!("{checked}: no etcd was found in the input.")
    } else {
        format!("{checked}: {}.", parts.join(", "))
    }
}
