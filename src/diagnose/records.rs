//! Splits a text into records: lines, with those that a terminal or a mailer wrapped put together.

use std::borrow::Cow;
use std::iter::Enumerate;
use std::str::SplitTerminator;
use std::sync::LazyLock;

use regex::Regex;

use super::text::{clean, pattern};

/// Nothing wraps narrower than this.
const NARROWEST_WRAP: usize = 30;
const MOST_LINES: usize = 40;
/// The start of a line tells whether it begins a record.
const TELLING_BYTES: usize = 160;

/// How log lines begin: with a date, a time, a JSON object or the name of their source.
static LOG_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x-u) ^(?: (?:raft)?\d{4}[-/]\d\d[-/]\d\d | [IWEF]\d{4}\s | [A-Z][a-z]{2}\s+\d+\s\d\d:
        | (?:etcd\s)?\d\d:\d\d:\d\d\.\d+(?:\s|$) | \{"(?:level|log|time|ts)" | (?:time|level|ts)=
        | \[pod/ | [\w.-]+\s+\|\s )"#,
    )
});

/// Rows of tables, events, fields of `kubectl describe`, prompts and last words.
static OTHER_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) [!-~](?:\t|\s\s)\s*[!-~] | \s\d{1,2}/\d{1,2}\s+[A-Z] | (?:^|\s)(?:Warning|Normal)\s[A-Z]
        | ^(?: ``` | [$\#]\s | panic: | [A-Z][A-Za-z\x20]{1,20}:\s )",
    )
});

#[derive(Clone)]
pub(super) struct Record<'t> {
    /// The number of its first line.
    pub(super) line: usize,
    /// Cleaned. There is at least one.
    pub(super) lines: Vec<Cow<'t, str>>,
}

impl Record<'_> {
    /// The start of the first line.
    pub(super) fn head(&self, bytes: usize) -> &str {
        self.lines.first().map_or("", |line| head(line, bytes))
    }

    pub(super) fn is_log_line(&self) -> bool {
        LOG_LINE.is_match(self.head(TELLING_BYTES))
    }
}

pub(super) struct Records<'t> {
    lines: Enumerate<SplitTerminator<'t, char>>,
    /// The line that ended the last record.
    pending: Option<(usize, Cow<'t, str>)>,
}

impl<'t> Records<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        let end = if text.trim_end().contains('\n') {
            '\n'
        } else {
            '\r'
        };
        Self {
            lines: text.split_terminator(end).enumerate(),
            pending: None,
        }
    }

    fn next_line(&mut self) -> Option<(usize, Cow<'t, str>)> {
        let read = || self.lines.next().map(|(at, line)| (at + 1, clean(line)));
        self.pending.take().or_else(read)
    }
}

impl<'t> Iterator for Records<'t> {
    type Item = Record<'t>;

    fn next(&mut self) -> Option<Record<'t>> {
        let (line, first) = self.next_line()?;
        let mut lines = vec![first];
        while let Some((number, next)) = self.next_line() {
            // A wrap at spaces leaves a short line before a long word.
            let filled = lines.last().map_or(0, |last| last.len());
            let word = next.find(' ').unwrap_or(next.len());
            let may_wrap = filled > 0 && filled + word >= NARROWEST_WRAP;
            if !may_wrap || lines.len() == MOST_LINES || starts_record(&next) {
                self.pending = Some((number, next));
                break;
            }
            lines.push(next);
        }
        Some(Record { line, lines })
    }
}

fn starts_record(line: &str) -> bool {
    let head = head(line, TELLING_BYTES);
    head.is_empty() || LOG_LINE.is_match(head) || OTHER_START.is_match(head)
}

fn head(line: &str, bytes: usize) -> &str {
    &line[..line.floor_char_boundary(bytes)]
}
