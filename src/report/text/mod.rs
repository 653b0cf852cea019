//! Output for people.

mod check;
mod diagnosis;
mod inspection;
mod rules;
mod snippet;
mod window;
mod wrap;

use std::borrow::Cow;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::visible;
use crate::rules::Severity;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const ACCENT: Style = AnsiColor::Cyan.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
    }
}

/// What the reader's screen can show.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub(crate) color: bool,
    /// `None` for a file or a pipe, where sentences stay on one line for `grep`.
    pub(crate) columns: Option<usize>,
}

impl Look {
    /// The room for source lines and tables, which are cut or folded even in a file.
    fn width(self) -> usize {
        self.columns.unwrap_or(120).clamp(40, 240)
    }

    fn paint(self, style: Style, text: &str) -> Cow<'_, str> {
        if self.color && !text.is_empty() {
            format!("{style}{text}{style:#}").into()
        } else {
            text.into()
        }
    }

    /// Writes `lead` and then `text`, whose later lines are indented by `indent`.
    fn paragraph(
        self,
        out: &mut dyn Write,
        (lead, lead_style): (&str, Style),
        (text, text_style): (&str, Style),
        indent: usize,
    ) -> io::Result<()> {
        let width = self.columns.map_or(usize::MAX, |_| self.width());
        let gap = usize::from(!lead.is_empty());
        let first = width.saturating_sub(wrap::width(lead) + gap);
        let lines = wrap::lines(&visible(text), first, width - indent);
        write!(out, "{}", self.paint(lead_style, lead))?;
        for (index, line) in lines.iter().enumerate() {
            let indent = if index > 0 {
                indent
            } else {
                gap.min(line.len())
            };
            writeln!(out, "{:indent$}{}", "", self.paint(text_style, line))?;
        }
        Ok(())
    }

    /// A line such as `  help: ...`.
    fn remark(self, out: &mut dyn Write, lead: &str, text: &str) -> io::Result<()> {
        self.paragraph(
            out,
            (lead, ACCENT),
            (text, Style::new()),
            wrap::width(lead) + 1,
        )
    }

    pub(crate) fn note(self, out: &mut dyn Write, note: &str) -> io::Result<()> {
        self.remark(out, "note:", note)
    }

    /// Says why a run, or a part of it, could not be done. Later lines are a tool's own words.
    pub(crate) fn failure(self, out: &mut dyn Write, message: &str) -> io::Result<()> {
        let mut lines = message.lines();
        let lead = ("error:", style_of(Severity::Error));
        self.paragraph(out, lead, (lines.next().unwrap_or(""), Style::new()), 2)?;
        lines.try_for_each(|line| writeln!(out, "  {} {}", self.paint(DIM, "│"), visible(line)))
    }
}
