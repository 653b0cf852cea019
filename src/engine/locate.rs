//! Spans to lines, columns and excerpts without secrets.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Label, Location};
use crate::k8s::Store;
use crate::value::{FileId, Span, is_plain_value, is_secret_name, secrets_in};
use crate::yaml::Node;

/// How many bytes of a line an excerpt keeps on either side of the mark, and of the mark itself.
const MARGIN: usize = 300;
/// A position is counted from the nearest of checkpoints this many bytes apart.
const STRIDE: usize = 2048;

pub(super) struct Locator<'a> {
    store: &'a Store<'a>,
    /// For each input, the line and column at each stride.
    checkpoints: Vec<OnceLock<Vec<(usize, usize)>>>,
}

fn is_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Moves a line and column from the start of `range` to its end.
fn advance(text: &str, range: Range<usize>, (line, column): (usize, usize)) -> (usize, usize) {
    let bytes = text.as_bytes();
    let characters = |from: usize| {
        bytes[from..range.end]
            .iter()
            .filter(|byte| **byte & 0xC0 != 0x80)
            .count()
    };
    let within = &bytes[range.clone()];
    // A carriage return ends a line only where no line feed follows it.
    let returns = || {
        memchr::memchr_iter(b'\r', within)
            .filter(|at| bytes.get(range.start + at + 1) != Some(&b'\n'))
    };
    let count = memchr::memchr_iter(b'\n', within).count() + returns().count();
    let last = memchr::memrchr(b'\n', within)
        .max(returns().next_back())
        .map(|at| range.start + at + 1);
    (
        line + count,
        last.map_or_else(
            || column + characters(range.start),
            |start| 1 + characters(start),
        ),
    )
}

impl<'a> Locator<'a> {
    pub(super) fn new(store: &'a Store<'a>) -> Self {
        Self {
            store,
            checkpoints: store.sources.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn position(&self, file: FileId, at: usize) -> (usize, usize) {
        let text = &self.store.source(file).text;
        let checkpoints = self.checkpoints[file.0 as usize].get_or_init(|| {
            let start = (1, usize::from(!text.starts_with('\u{FEFF}')));
            let strides = (0..text.len() / STRIDE).scan(start, |position, stride| {
                *position = advance(text, stride * STRIDE..(stride + 1) * STRIDE, *position);
                Some(*position)
            });
            [start].into_iter().chain(strides).collect()
        });
        let at = at.min(text.len());
        let (line, column) = advance(text, at - at % STRIDE..at, checkpoints[at / STRIDE]);
        (line, column.max(1))
    }

    pub(super) fn line(&self, file: FileId, at: usize) -> usize {
        self.position(file, at).0
    }

    pub(super) fn location(&self, span: Span) -> Location {
        let (line, column) = self.position(span.file, span.start as usize);
        Location {
            file: self.store.source(span.file).name.clone(),
            line,
            column,
        }
    }

    /// `hidden` is where values were written that only their use shows to be secret.
    pub(super) fn label(&self, span: Span, remark: String, hidden: &[Span]) -> Label {
        let text = &self.store.source(span.file).text;
        let object = self.store.object_at(span);
        // Other objects on the same line, as in compact JSON, stay out of the excerpt.
        let bounds = object
            .and_then(|object| object.node.span())
            .map_or(0..text.len(), Span::range);
        let start = text.floor_char_boundary(span.start as usize);
        let floor = text.floor_char_boundary(start.saturating_sub(MARGIN));
        let from = text[floor..start]
            .rfind(|c| is_break(c) || c == '\u{FEFF}')
            .map_or(floor, |at| text.ceil_char_boundary(floor + at + 1));
        let from = if from < bounds.start
            && !text[from..bounds.start]
                .chars()
                .all(|c| c == ' ' || c == '-')
        {
            bounds.start
        } else {
            from
        };
        let ceiling = text
            .floor_char_boundary(bounds.end.min(start + span.len().min(4 * MARGIN) + MARGIN))
            .max(start);
        let to = text[start..ceiling]
            .find(is_break)
            .map_or(ceiling, |at| start + at);
        let mut secrets = secrets_around(text, from..to);
        let hidden = hidden.iter().filter(|secret| secret.file == span.file);
        let hidden = hidden.map(|secret| secret.range());
        secrets.extend(hidden.filter(|secret| secret.start < to && from < secret.end));
        match object {
            Some(object) => collect_secrets(
                &object.node,
                object.kind() == "Secret",
                &(from..to),
                &mut secrets,
            ),
            None => secrets.push(from..to),
        }
        let masked = |(at, c): (usize, char)| {
            if secrets.iter().any(|secret| secret.contains(&(from + at))) {
                '*'
            } else {
                c
            }
        };
        let location = self.location(span);
        let end = text.floor_char_boundary((span.end as usize).clamp(start, to));
        Label {
            text: remark,
            end_column: location.column + text[start..end].chars().count(),
            excerpt: text[from..to].char_indices().map(masked).collect(),
            excerpt_column: location
                .column
                .saturating_sub(text[from..start].chars().count())
                .max(1),
            template: object.and_then(|object| object.template.as_deref().map(str::to_owned)),
            location,
        }
    }
}

/// The secrets on the line of `part`. What marks one may lie outside the part, even on the line
/// before if that ends in a backslash.
pub(super) fn secrets_around(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let floor = text.floor_char_boundary(part.start.saturating_sub(4 * MARGIN));
    let mut breaks = text[floor..part.start].rmatch_indices(is_break);
    let start = breaks
        .find(|(at, _)| {
            !text[floor..floor + at]
                .trim_end_matches('\r')
                .ends_with('\\')
        })
        .map_or(floor, |(at, _)| floor + at + 1);
    let ceiling = text.floor_char_boundary(part.end + MARGIN);
    let end = text[part.end..ceiling]
        .find(is_break)
        .map_or(ceiling, |at| part.end + at);
    let secrets = secrets_in(&text[start..end]).into_iter();
    secrets
        .map(|secret| start + secret.start..start + secret.end)
        .collect()
}

/// Adds the values within `window` that their key or their variable's name marks as secret.
pub(super) fn collect_secrets(
    node: &Node,
    is_secret_object: bool,
    window: &Range<usize>,
    secrets: &mut Vec<Range<usize>>,
) {
    let range = |node: &Node| {
        node.span()
            .map(Span::range)
            .filter(|range| range.start < window.end && window.start < range.end)
    };
    let is_plain = |value: &Node| value.as_str().is_some_and(is_plain_value);
    let secret_variable = node.get("name").as_str().is_some_and(is_secret_name);
    for (key, value) in node
        .pairs()
        .iter()
        .filter(|(_, value)| range(value).is_some())
    {
        let key = key.as_str().unwrap_or_default();
        if is_secret_object && matches!(key, "data" | "stringData") {
            secrets.extend(value.pairs().iter().filter_map(|(_, value)| range(value)));
        } else if (key == "value" && secret_variable)
            || (is_secret_name(key) && value.as_str().is_some())
            || key.ends_with("/last-applied-configuration")
        {
            secrets.extend(range(value).filter(|_| !is_plain(value)));
        } else {
            collect_secrets(value, false, window, secrets);
        }
    }
    let mut after_secret_flag = false;
    for item in node.items() {
        if let Some(range) = range(item) {
            if after_secret_flag && !is_plain(item) {
                secrets.push(range)
            } else {
                collect_secrets(item, false, window, secrets)
            }
        }
        after_secret_flag = item.as_str().is_some_and(|flag| {
            flag.starts_with('-')
                && !flag.contains('=')
                && (is_secret_name(flag) || matches!(flag, "--user" | "-u"))
        });
    }
}
