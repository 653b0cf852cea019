//! The list of rules, and one rule's page.

use std::io::{self, Write};

use clap::builder::styling::Style;

use super::{ACCENT, BOLD, DIM, Look, style_of};
use crate::rules::Page;

impl Look {
    pub(crate) fn rule_list(self, out: &mut dyn Write, pages: &[&Page]) -> io::Result<()> {
        let ids = pages.iter().map(|page| page.id.len()).max().unwrap_or(0);
        let mut families: Vec<&str> = Vec::new();
        for page in pages {
            if !families.contains(&page.family.as_str()) {
                families.push(&page.family);
            }
        }
        for family in families {
            writeln!(out, "{}", self.paint(ACCENT, family))?;
            for page in pages.iter().filter(|page| page.family == family) {
                let (level, style) = level(page);
                let lead = format!("  {:ids$}  {level:7} ", page.id);
                let text = (page.summary.as_str(), Style::new());
                if self.width() < lead.len() + 50 {
                    writeln!(out, "{}", self.paint(style, lead.trim_end()))?;
                    self.paragraph(out, ("     ", style), text, 6)?;
                } else {
                    self.paragraph(out, (&lead, style), text, lead.len() + 1)?;
                }
            }
            writeln!(out)?;
        }
        writeln!(out, "`etcdlint explain RULE` prints a rule's page.")
    }

    pub(crate) fn rule_page(self, out: &mut dyn Write, page: &Page) -> io::Result<()> {
        let (level, style) = level(page);
        let lead = format!("{level}[{}]:", page.id);
        self.paragraph(out, (&lead, style), (&page.summary, BOLD), 2)?;
        writeln!(out)?;
        let title = format!("# {}\n", page.id);
        self.markdown(
            out,
            page.body
                .strip_prefix(&title)
                .unwrap_or(page.body)
                .trim_start(),
        )
    }

    /// Markdown reads well as it is, so only headings and fences are set off.
    pub(crate) fn markdown(self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        let mut in_code = false;
        for line in text.lines() {
            let is_fence = line.starts_with("```");
            in_code ^= is_fence;
            let style = match line.starts_with('#') {
                _ if is_fence => DIM,
                true if !in_code => ACCENT,
                _ => Style::new(),
            };
            writeln!(out, "{}", self.paint(style, line))?;
        }
        Ok(())
    }
}

fn level(page: &Page) -> (String, Style) {
    if page.opt_in {
        ("opt-in".to_owned(), DIM)
    } else {
        (page.severity.to_string(), style_of(page.severity))
    }
}
