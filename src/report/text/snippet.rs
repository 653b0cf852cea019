//! Draws the labelled source lines of a finding with miette.

use std::fmt;
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::Look;
use super::window::Window;
use crate::engine::Finding;
use crate::report::visible;
use crate::rules::Severity;

/// A finding about many members may label a line for each.
const MOST_WINDOWS: usize = 6;

/// Each label gets its own frame, since they may be far apart, in one long line or in two files.
/// The frames are joined into one box.
pub(super) fn draw(out: &mut dyn Write, finding: &Finding, look: Look) -> io::Result<()> {
    let labels = &finding.labels[..finding.labels.len().min(MOST_WINDOWS)];
    let digits = |line: usize| line.to_string().len();
    let gutter = labels.iter().map(|label| digits(label.location.line)).max();
    let gutter = gutter.unwrap_or(0);
    for (index, label) in labels.iter().enumerate() {
        let window = Window::new(label, look.width() - gutter - " 1 │ ".chars().count() + 1);
        let mut drawn = String::new();
        GraphicalReportHandler::new_themed(theme(look, finding.severity, index == 0))
            .with_context_lines(0)
            .render_report(&mut drawn, &window)
            .map_err(io::Error::other)?;
        // The first line is miette's headline, empty here, and the last one closes the box.
        let mut lines: Vec<&str> = drawn.lines().skip(1).collect();
        if index + 1 < labels.len() {
            lines.pop();
        }
        let padding = gutter - digits(label.location.line);
        for line in lines {
            writeln!(out, "{:padding$}{}", "", line.trim_end())?;
        }
    }
    Ok(())
}

fn theme(look: Look, severity: Severity, is_primary: bool) -> GraphicalTheme {
    let mut theme = if look.color {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    theme.styles.highlights = vec![match severity {
        _ if !is_primary => theme.styles.advice,
        Severity::Error => theme.styles.error,
        Severity::Warning => theme.styles.warning,
    }];
    if !is_primary {
        theme.characters.ltop = theme.characters.lcross;
    }
    theme
}

impl fmt::Display for Window {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Window {}

impl Diagnostic for Window {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let text = Some(self.label.clone()).filter(|text| !text.is_empty());
        let label = LabeledSpan::new_with_span(text, self.mark.clone());
        Some(Box::new(std::iter::once(label)))
    }
}

/// Answers with the true line and column, which the cut text no longer shows.
impl SourceCode for Window {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        Ok(Box::new(MietteSpanContents::new_named(
            visible(&self.location.file).into_owned(),
            self.text.as_bytes(),
            (0..self.text.len()).into(),
            self.location.line.saturating_sub(1),
            self.location.column.saturating_sub(1),
            1,
        )))
    }
}
