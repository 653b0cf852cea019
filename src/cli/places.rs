//! CI systems attach findings to files of the repository, and rendered output is none.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::checkout::absolute;
use super::inputs::{display_name, entry_file};
use crate::engine::{Finding, Location, Report, relative_to};
use crate::report::Places;

/// `rendered` gives the chart or overlay behind each rendered input.
pub(super) fn of(report: &Report, rendered: &HashMap<String, PathBuf>) -> Places {
    let here = absolute(Path::new(""));
    let name = |path: &Path| {
        let inside = relative_to(&absolute(path), &here);
        display_name(if inside.starts_with("..") {
            path
        } else {
            &inside
        })
    };
    let place = |finding: &Finding| {
        let location = &finding.location;
        let (path, line, column) = match rendered.get(&location.file) {
            Some(chart) => in_template(finding, chart).unwrap_or_else(|| (entry_file(chart), 1, 1)),
            None => (
                PathBuf::from(&location.file),
                location.line,
                location.column,
            ),
        };
        Location {
            file: name(&path),
            line,
            column,
        }
    };
    Places {
        findings: report.findings.iter().map(place).collect(),
        rendered: rendered.keys().cloned().collect(),
    }
}

/// The template's file, unless it is packed in an archive, at the only line that can have made
/// the finding's line, or else at its first.
fn in_template(finding: &Finding, chart: &Path) -> Option<(PathBuf, usize, usize)> {
    let (_chart_name, inside) = finding.template.as_deref()?.split_once('/')?;
    let is_inside = Path::new(inside).is_relative() && !inside.contains("..");
    let path = Some(chart.join(inside)).filter(|path| is_inside && path.is_file())?;
    let template = fs::read_to_string(&path).ok()?;
    let output = finding
        .labels
        .first()
        .map_or("", |label| label.excerpt.trim());
    let (line, column) = source_line(&template, output).unwrap_or((1, 1));
    Some((path, line, column))
}

/// Compares `output` with what each line of the template says before its first action.
fn source_line(template: &str, output: &str) -> Option<(usize, usize)> {
    let mut matches: Vec<(usize, usize, usize)> = (1..)
        .zip(template.lines())
        .filter_map(|(number, line)| {
            let text = line.trim();
            let literal = text.split("{{").next().unwrap_or(text);
            let fits = output == text || (literal != text && output.starts_with(literal));
            let column = line.len() - line.trim_start().len() + 1;
            (fits && literal.contains(char::is_alphabetic)).then_some((
                literal.len(),
                number,
                column,
            ))
        })
        .collect();
    matches.sort_unstable();
    let (length, line, column) = matches.pop()?;
    let is_tie = matches.last().is_some_and(|other| other.0 == length);
    (!is_tie).then_some((line, column))
}

#[cfg(test)]
mod tests {
    use super::source_line;

    #[test]
    fn a_template_line_is_named_only_when_it_is_the_one_candidate() {
        let template =
            "args:\n  - --name={{ .a }}\n  - --peers={{ .b }}\nvalue: {{ .c }}\nvalue: {{ .d }}\n";
        assert_eq!(source_line(template, "- --peers=a,b"), Some((3, 3)));
        assert_eq!(source_line(template, "args:"), Some((1, 1)));
        assert_eq!(source_line(template, "value: x"), None);
        assert_eq!(source_line(template, "other: x"), None);
    }
}
