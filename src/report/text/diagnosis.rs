//! The report of `diagnose`, and a run-time cause's page.

use std::io::{self, Write};

use clap::builder::styling::Style;
use unicode_width::UnicodeWidthChar;

use super::{ACCENT, BOLD, DIM, Look, style_of};
use crate::diagnose::{Cause, Diagnosis, Evidence, Verdict};
use crate::engine::Finding;
use crate::report::visible;
use crate::rules::{Guide, Severity};
use crate::value::count;

const NO_MATCH: &str = "That does not prove etcd healthy. The most telling texts are \
    `kubectl logs POD --previous` and `kubectl describe pod POD`, for each member, and \
    `kubectl get pods -o wide`. `--manifests PATH` checks the manifests too.";
/// A rule may fire for every workload of a large tree.
const MOST_FINDINGS: usize = 5;

impl Look {
    pub(crate) fn diagnosis(self, out: &mut dyn Write, diagnosis: &Diagnosis) -> io::Result<()> {
        for cause in &diagnosis.causes {
            self.cause(out, cause)?;
        }
        if !diagnosis.also_seen.is_empty() {
            writeln!(out, "{}", self.paint(ACCENT, "also seen:"))?;
            for cause in &diagnosis.also_seen {
                let text = format!("{} ({})", cause.message, place(cause));
                self.paragraph(out, ("  -", DIM), (&text, Style::new()), 4)?;
                self.evidence(out, &cause.evidence)?;
            }
            writeln!(out)?;
        }
        if !diagnosis.other_findings.is_empty() {
            let heading = "other errors in the manifests:";
            writeln!(out, "{}", self.paint(ACCENT, heading))?;
            self.cite(out, "  -", &diagnosis.other_findings)?;
            writeln!(out)?;
        }
        self.unchecked(out, &diagnosis.unchecked)?;
        for note in &diagnosis.notes {
            self.note(out, note)?;
        }
        let lines = count(diagnosis.lines, "line");
        let summary = match diagnosis.causes.len() {
            0 => format!("No known cause matches in {lines}."),
            causes => format!(
                "Found {} in {lines}. `etcdlint explain ID` prints a cause's page.",
                count(causes, "likely cause")
            ),
        };
        self.paragraph(out, ("", BOLD), (&summary, BOLD), 0)?;
        if diagnosis.causes.is_empty() {
            self.paragraph(out, ("", DIM), (NO_MATCH, Style::new()), 0)?;
        }
        Ok(())
    }

    pub(crate) fn runtime_page(self, out: &mut dyn Write, guide: &Guide) -> io::Result<()> {
        let lead = format!("cause[{}]:", guide.id);
        self.paragraph(out, (&lead, ACCENT), (&guide.summary, BOLD), 2)?;
        let (_title, body) = guide.body.split_once('\n').unwrap_or_default();
        self.markdown(out, body)?;
        writeln!(out)?;
        self.rules(out, "", &guide.rules)
    }

    fn cause(self, out: &mut dyn Write, cause: &Cause) -> io::Result<()> {
        let lead = if cause.is_settled() {
            format!("cause[{}]:", cause.id)
        } else {
            "cause:".to_owned()
        };
        let lead = (lead.as_str(), style_of(Severity::Error));
        self.paragraph(out, lead, (&cause.message, BOLD), 2)?;
        self.paragraph(out, ("  at:", DIM), (&place(cause), Style::new()), 6)?;
        self.evidence(out, &cause.evidence)?;
        if !cause.is_settled() {
            self.remark(out, "  why:", "the text does not settle which of these:")?;
            for known in &cause.explanations {
                let lead = format!("    {}:", known.id);
                self.paragraph(out, (&lead, BOLD), (&known.summary, Style::new()), 6)?;
            }
        }
        for (lead, text) in [("  to settle:", &cause.settle), ("  help:", &cause.help)] {
            if let Some(text) = text {
                self.paragraph(out, (lead, ACCENT), (text, Style::new()), 4)?;
            }
        }
        // A command is never folded, so that it can be pasted.
        for (index, command) in cause.next.iter().enumerate() {
            let lead = if index == 0 { "next:" } else { "     " };
            writeln!(out, "  {} {}", self.paint(ACCENT, lead), visible(command))?;
        }
        self.rules(out, "  ", &cause.rules)?;
        if let Some(verdict) = &cause.manifests {
            self.verdict(out, verdict)?;
        }
        writeln!(out)
    }

    fn rules(self, out: &mut dyn Write, indent: &str, rules: &[String]) -> io::Result<()> {
        let (lead, text) = match rules {
            [] => ("rule", "none, since no manifest shows this".to_owned()),
            [rule] => ("rule that prevents it", rule.clone()),
            rules => ("rules that prevent it", rules.join(", ")),
        };
        let lead = format!("{indent}{lead}:");
        self.paragraph(out, (&lead, ACCENT), (&text, Style::new()), 4)
    }

    /// Folded at any character on a terminal, since log lines have few spaces.
    fn evidence(self, out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
        let gutter = format!("    {} ", self.paint(DIM, "│"));
        let room = self.columns.map_or(usize::MAX, |_| self.width() - 6);
        let Evidence { text, mark, .. } = evidence;
        let mut used = 0;
        write!(out, "{gutter}")?;
        for (part, style) in [
            (&text[..mark.start], Style::new()),
            (&text[mark.clone()], BOLD),
            (&text[mark.end..], Style::new()),
        ] {
            let mut row = String::new();
            for c in visible(part).chars() {
                let width = c.width().unwrap_or(0);
                if used + width > room {
                    write!(out, "{}\n{gutter}", self.paint(style, &row))?;
                    row.clear();
                    used = 0;
                }
                row.push(c);
                used += width;
            }
            write!(out, "{}", self.paint(style, &row))?;
        }
        writeln!(out)
    }

    fn verdict(self, out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
        self.cite(out, "  confirmed:", &verdict.confirmed)?;
        for finding in verdict.confirmed.iter().take(1) {
            let help = (finding.help.as_str(), Style::new());
            self.paragraph(out, ("  fix:", ACCENT), help, 4)?;
        }
        for (lead, rules) in [
            ("  not confirmed by the manifests:", &verdict.not_confirmed),
            ("  needs `--previous`:", &verdict.needs_previous),
        ] {
            if !rules.is_empty() {
                self.paragraph(out, (lead, DIM), (&rules.join(", "), Style::new()), 4)?;
            }
        }
        Ok(())
    }

    fn cite(self, out: &mut dyn Write, lead: &str, findings: &[Finding]) -> io::Result<()> {
        for finding in findings.iter().take(MOST_FINDINGS) {
            let (place, severity) = (&finding.location, finding.severity);
            let text = format!(
                "{}:{}: {severity}[{}]: {}",
                place.file, place.line, finding.rule, finding.message
            );
            self.paragraph(out, (lead, style_of(severity)), (&text, Style::new()), 4)?;
        }
        if findings.len() > MOST_FINDINGS {
            let rest = findings.len() - MOST_FINDINGS;
            let text = format!("and {rest} more, which `etcdlint check` lists");
            self.paragraph(out, (lead, DIM), (&text, Style::new()), 4)?;
        }
        Ok(())
    }
}

fn place(cause: &Cause) -> String {
    let Evidence { file, line, .. } = &cause.evidence;
    match cause.count - 1 {
        0 => format!("{file}:{line}"),
        more => format!("{file}:{line}, and {more} more like it"),
    }
}
