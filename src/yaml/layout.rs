//! Maps a scalar's value back onto its source, through indentation, folding and escapes.

use std::sync::Arc;

use super::node::Layout;
use crate::value::{FileId, MAX_VALUE_BYTES, Span, Text};

/// `body` is the source inside the quotes or below the block header, and starts at `offset`.
pub(super) fn layout(
    value: &str,
    body: &str,
    escapes: bool,
    file: FileId,
    offset: usize,
) -> Layout {
    if body == value || value.len() > MAX_VALUE_BYTES {
        return Layout::Verbatim(offset as u32);
    }
    let mut text = Text::default();
    let (mut at, mut rest) = (0, value);
    while let Some(wanted) = rest.chars().next() {
        let source = body.get(at..).unwrap_or_default();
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
        let end = (at + consumed).min(body.len());
        text.push_at(
            &rest[..produced],
            Span::new(file, offset + at..offset + end),
        );
        (at, rest) = (end, &rest[produced..]);
    }
    Layout::Pieces(Arc::new(text))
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
    let taken = match source.as_bytes().get(1) {
        Some(b'\n' | b'\r') => return (0, 2),
        Some(b'x') => 4,
        Some(b'u') => 6 * wanted.len_utf16(),
        Some(b'U') => 10,
        _ => 2,
    };
    (wanted.len_utf8(), taken)
}
