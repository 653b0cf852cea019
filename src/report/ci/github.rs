//! GitHub Actions workflow commands.

use std::io::{self, Write};

use super::{Places, description, unchecked_text};
use crate::engine::Report;
use crate::report::visible;

pub(crate) fn github(out: &mut dyn Write, report: &Report, places: &Places) -> io::Result<()> {
    for (finding, place) in report.findings.iter().zip(&places.findings) {
        writeln!(
            out,
            "::{} file={},line={},col={},title={}::{}",
            finding.severity,
            property(&place.file),
            place.line,
            place.column,
            finding.rule,
            message(&description(finding).join("\n")),
        )?;
    }
    for error in &report.errors {
        let line = error.line.map(|line| format!(",line={line}"));
        let (file, line) = (property(&error.file), line.unwrap_or_default());
        let text = message(&error.message);
        writeln!(
            out,
            "::error file={file}{line},title=could not check::{text}"
        )?;
    }
    for entry in &report.unchecked {
        writeln!(
            out,
            "::notice title=unchecked::{}",
            message(&unchecked_text(entry))
        )?;
    }
    Ok(())
}

fn message(text: &str) -> String {
    let lines = text.lines().map(|line| visible(line).replace('%', "%25"));
    lines.collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    message(&visible(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
