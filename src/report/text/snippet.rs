//! Draws the labelled source lines of a finding.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::window::Window;
use super::{ACCENT, DIM, Look, style_of, wrap};
use crate::engine::Finding;
use crate::report::visible;

/// A finding about many members may label a line for each.
const MOST_WINDOWS: usize = 6;
const SECONDARY: Style = AnsiColor::Cyan.on_default();

/// Each label gets its own frame, since they may be far apart, in one long line or in two files.
/// The frames are joined into one box.
pub(super) fn draw(out: &mut dyn Write, finding: &Finding, look: Look) -> io::Result<()> {
    let labels = &finding.labels[..finding.labels.len().min(MOST_WINDOWS)];
    let digits = |line: usize| line.max(1).ilog10() as usize + 1;
    let gutter = labels.iter().map(|label| digits(label.location.line)).max();
    let gutter = gutter.unwrap_or(0);
    let margin = " ".repeat(gutter + 2);
    let primary = Style::new().fg_color(style_of(finding.severity).get_fg_color());
    for (index, label) in labels.iter().enumerate() {
        let (corner, style) = if index == 0 {
            ('╭', primary)
        } else {
            ('├', SECONDARY)
        };
        let (at, window) = (
            &label.location,
            Window::new(label, look.width() - gutter - 4),
        );
        let place = format!("{}:{}:{}", visible(&at.file), at.line, at.column);
        writeln!(
            out,
            "{margin}{corner}─[{}]",
            look.paint(ACCENT.underline(), &place)
        )?;
        let number = format!("{:gutter$}", at.line);
        let line = format!(" {} │ {}", look.paint(DIM, &number), window.text);
        writeln!(out, "{}", line.trim_end())?;
        for (indent, row) in pointer(&window) {
            writeln!(
                out,
                "{margin}· {}{}",
                " ".repeat(indent),
                look.paint(style, &row)
            )?;
        }
    }
    writeln!(out, "{margin}╰────")
}

/// The underline and the label below it, as rows with their indentation.
fn pointer(window: &Window) -> Vec<(usize, String)> {
    let start = wrap::width(&window.text[..window.mark.start]);
    let width = window.mark_width;
    let hinge = match (width, window.label.as_slice()) {
        (0, _) => "▲",
        (_, [only]) if only.is_empty() => "─",
        _ => "┬",
    };
    let sides = [width / 2, width.saturating_sub(width / 2 + 1)];
    let mut rows = vec![(start, sides.map(|length| "─".repeat(length)).join(hinge))];
    let lines = window.label.iter().filter(|line| !line.is_empty());
    for (index, line) in lines.enumerate() {
        let lead = match index {
            0 if window.label.len() == 1 => "╰── ",
            0 => "╰─┤ ",
            _ => "  │ ",
        };
        rows.push((start + width / 2, [lead, line].concat()));
    }
    rows
}
