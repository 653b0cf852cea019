//! The report of `check`.

use std::collections::HashMap;
use std::io::{self, Write};

use clap::builder::styling::Style;
use rayon::prelude::*;

use super::{ACCENT, BOLD, DIM, GOOD, Look, snippet, style_of};
use crate::engine::{Finding, InputError, Report, Unchecked};
use crate::report::summary::{first_few, some_of, summary};
use crate::report::visible;

impl Look {
    /// What was found, and what was left unchecked.
    pub(crate) fn findings(self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        const BATCH: usize = 256;
        let draw = |finding: &Finding| {
            let workload = finding.workload.and_then(|at| report.workloads.get(at));
            let mut drawn = Vec::new();
            self.finding(
                &mut drawn,
                finding,
                workload.map(|workload| workload.members),
            )?;
            Ok(drawn)
        };
        for batch in report.findings.chunks(BATCH) {
            // A few findings are not worth starting threads for.
            let drawn: io::Result<Vec<_>> = match report.findings.len() < BATCH {
                true => batch.iter().map(draw).collect(),
                false => batch.par_iter().map(draw).collect(),
            };
            out.write_all(&drawn?.concat())?;
        }
        self.unchecked(out, &report.unchecked)
    }

    /// The notes and the summary.
    pub(crate) fn conclusion(self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        for note in &report.notes {
            self.note(out, note)?;
        }
        let worst = report.findings.iter().map(|f| f.severity).max();
        let style = match worst {
            Some(severity) => style_of(severity),
            None if report.errors.is_empty() && !report.workloads.is_empty() => GOOD,
            None => BOLD,
        };
        self.paragraph(out, ("", style), (&summary(report), style), 0)
    }

    pub(crate) fn input_errors(self, out: &mut dyn Write, errors: &[InputError]) -> io::Result<()> {
        errors.iter().try_for_each(|error| {
            let file = visible(&error.file);
            let line = error
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            self.failure(out, &format!("{file}{line}: {}", error.message))
        })
    }

    fn finding(self, out: &mut dyn Write, finding: &Finding, size: Option<u64>) -> io::Result<()> {
        let lead = format!("{}[{}]:", finding.severity, finding.rule);
        let lead = (lead.as_str(), style_of(finding.severity));
        self.paragraph(out, lead, (&finding.message, BOLD), 2)?;
        snippet::draw(out, finding, self)?;

        let detail = |out: &mut dyn Write, lead: &str, text: &str| {
            self.paragraph(out, (lead, DIM), (text, Style::new()), lead.len() + 1)
        };
        let object = match finding.members.as_slice() {
            [] => finding.object.to_string(),
            [_] if size == Some(1) => finding.object.to_string(),
            all if size == Some(all.len() as u64) => format!("{} (every member)", finding.object),
            members => format!("{} ({})", finding.object, some_of(members)),
        };
        detail(out, "  in:", &object)?;
        let mut templates: Vec<&String> = finding.template.iter().collect();
        for template in finding.labels.iter().flat_map(|label| &label.template) {
            if !templates.contains(&template) {
                templates.push(template);
            }
        }
        for template in templates {
            detail(out, "  template:", template)?;
        }
        self.remark(out, "  help:", &finding.help)?;
        if let Some(fix) = &finding.fix {
            let flags = if fix.safe { "" } else { " --unsafe-fixes" };
            self.remark(out, "  fix:", &format!("{} (`--fix{flags}`)", fix.title))?;
        }
        writeln!(out)
    }

    /// One entry for each cause, however many workloads it concerns.
    pub(crate) fn unchecked(self, out: &mut dyn Write, unchecked: &[Unchecked]) -> io::Result<()> {
        let mut groups: Vec<(&Unchecked, Vec<String>)> = Vec::new();
        let mut positions = HashMap::new();
        for entry in unchecked {
            let cause = (&entry.what, &entry.reason, &entry.help);
            let position = *positions.entry(cause).or_insert(groups.len());
            if position == groups.len() {
                groups.push((entry, Vec::new()));
            }
            let place = format!("{} in {}", entry.object, entry.file);
            groups[position].1.push(place);
        }
        for (entry, places) in groups {
            let cause = format!("{}: {}", entry.what, entry.reason);
            self.paragraph(out, ("unchecked:", ACCENT), (&cause, Style::new()), 2)?;
            let (shown, more) = first_few(&places);
            let more = more.map(|more| format!("and {more} more"));
            for (index, place) in shown.iter().chain(&more).enumerate() {
                let lead = if index == 0 { "  for:" } else { "      " };
                self.paragraph(out, (lead, DIM), (place, Style::new()), 9)?;
            }
            if !entry.help.is_empty() {
                self.remark(out, "  help:", &entry.help)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
