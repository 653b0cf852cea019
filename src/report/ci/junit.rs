//! JUnit XML.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{description, one_line, unchecked_text};
use crate::engine::Report;
use crate::report::visible;
use crate::rules::Severity;

struct Case<'a> {
    file: &'a str,
    name: String,
    verdict: Verdict,
    message: String,
    detail: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Failure,
    Error,
    Skipped,
}

/// A finding milder than `threshold` passes, with its text as the case's output.
pub(crate) fn junit(out: &mut dyn Write, report: &Report, threshold: Severity) -> io::Result<()> {
    let cases = cases(report, threshold);
    let number = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
    let totals = format!(
        r#"name="etcdlint" tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        number(Verdict::Failure),
        number(Verdict::Error),
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>")?;
    writeln!(
        out,
        r#"  <testsuite {totals} skipped="{}">"#,
        number(Verdict::Skipped)
    )?;
    for case in &cases {
        let [file, name, message] =
            [case.file, &case.name, &case.message].map(|text| xml(&visible(text)));
        let detail = xml(&case.detail);
        write!(
            out,
            r#"    <testcase classname="{file}" file="{file}" name="{name}">"#
        )?;
        match case.verdict {
            Verdict::Passed if detail.is_empty() => {}
            Verdict::Passed => write!(out, "<system-out>{detail}</system-out>")?,
            Verdict::Failure => write!(out, r#"<failure message="{message}">{detail}</failure>"#)?,
            Verdict::Error => write!(out, r#"<error message="{message}">{detail}</error>"#)?,
            Verdict::Skipped => write!(out, r#"<skipped message="{message}"/>"#)?,
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn cases(report: &Report, threshold: Severity) -> Vec<Case<'_>> {
    let findings = report.findings.iter().map(|finding| {
        let [message, object, help] = description(finding);
        Case {
            file: &finding.location.file,
            name: format!(
                "{}: {}, line {}",
                finding.rule, finding.object, finding.location.line
            ),
            verdict: if finding.severity >= threshold {
                Verdict::Failure
            } else {
                Verdict::Passed
            },
            message,
            detail: [one_line(finding), object, help].join("\n"),
        }
    });
    let faulty: HashSet<usize> = report.findings.iter().filter_map(|f| f.workload).collect();
    let clean = report
        .workloads
        .iter()
        .enumerate()
        .filter(|(index, _)| !faulty.contains(index));
    let clean = clean.map(|(_, workload)| Case {
        file: &workload.file,
        name: workload.object.to_string(),
        verdict: Verdict::Passed,
        message: String::new(),
        detail: String::new(),
    });
    let unchecked = report.unchecked.iter().map(|entry| Case {
        file: &entry.file,
        name: format!("{}: {}", entry.what, entry.object),
        verdict: Verdict::Skipped,
        message: unchecked_text(entry),
        detail: String::new(),
    });
    let errors = report.errors.iter().map(|error| Case {
        file: &error.file,
        name: format!("could not check, line {}", error.line.unwrap_or(1)),
        verdict: Verdict::Error,
        message: error.message.lines().next().unwrap_or_default().to_owned(),
        detail: error.message.clone(),
    });
    findings
        .chain(clean)
        .chain(unchecked)
        .chain(errors)
        .collect()
}

/// XML 1.0 has no way to write most control characters, so they are replaced.
fn xml(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(visible).collect();
    (lines.join("\n").replace('&', "&amp;"))
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
