//! The text of one document, and the way from a scalar's value back to it through indentation,
//! folding and escapes.

use std::cell::OnceCell;
use std::ops::Range;

use super::node::{Content, Node};
use crate::value::{FileId, MAX_VALUE_BYTES, Span, Text};

/// Ranges count from the start of the document.
pub(super) struct Source<'a> {
    pub(super) text: &'a str,
    /// Where it starts in its file.
    pub(super) offset: usize,
    file: FileId,
    /// One copy of `text`, of which most scalars are slices. What is no YAML never needs it.
    shared: OnceCell<Text>,
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str, range: Range<usize>, file: FileId) -> Self {
        let (offset, text) = (range.start, &text[range]);
        Self {
            text,
            offset,
            file,
            shared: OnceCell::new(),
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(
            self.file,
            self.offset + range.start..self.offset + range.end,
        )
    }

    pub(super) fn node(&self, range: Range<usize>, content: Content) -> Node {
        let span = Some(self.span(range));
        Node { span, content }
    }

    /// A value that is written as it is.
    pub(super) fn verbatim(&self, range: Range<usize>) -> Text {
        let whole = || Text::unlimited(self.text, self.span(0..self.text.len()));
        self.shared.get_or_init(whole).slice(range)
    }

    /// `body` is what spells the value: the inside of the quotes, or what is below a block's header.
    pub(super) fn value(&self, value: &str, body: Range<usize>, escapes: bool) -> Text {
        let written = self.text.get(body.clone()).unwrap_or_default();
        if written == value {
            return self.verbatim(body);
        }
        if value.len() > MAX_VALUE_BYTES {
            return Text::unlimited(value, self.span(body));
        }
        let mut text = Text::default();
        let (mut at, mut rest) = (0, value);
        while let Some(wanted) = rest.chars().next() {
            let source = written.get(at..).unwrap_or_default();
            let same = common_prefix(rest, source, escapes);
            let (produced, consumed) = match source.chars().next() {
                _ if same > 0 => (same, same),
                None => (rest.len(), 0),
                Some('\\') if escapes => escape(source, wanted),
                Some(found) if found.is_whitespace() && wanted.is_whitespace() => {
                    (wanted.len_utf8(), found.len_utf8())
                }
                Some(_) if wanted.is_whitespace() && !source.starts_with('\'') => {
                    (wanted.len_utf8(), 0)
                }
                Some(found) => (0, found.len_utf8()),
            };
            let end = written.ceil_char_boundary(at + consumed);
            text.push_at(
                &rest[..produced],
                self.span(body.start + at..body.start + end),
            );
            (at, rest) = (end, &rest[produced..]);
        }
        text
    }
}

fn common_prefix(value: &str, source: &str, escapes: bool) -> usize {
    let same = value
        .chars()
        .zip(source.chars())
        .take_while(|&(a, b)| a == b && !(escapes && b == '\\'));
    same.map(|(c, _)| c.len_utf8()).sum()
}

/// How many bytes the escape at the start of `source` produces, and how many it takes.
fn escape(source: &str, wanted: char) -> (usize, usize) {
    let taken = match source.chars().nth(1) {
        Some(end @ ('\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')) => {
            return (0, 1 + end.len_utf8());
        }
        Some('x') => 4,
        Some('u') => 6 * wanted.len_utf16(),
        Some('U') => 10,
        _ => 2,
    };
    (wanted.len_utf8(), taken)
}
