//! How a [`Text`](super::Text) is kept. Copies and slices share one buffer, so they cost next to
//! nothing. Appending to a shared one copies it.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;
use smallvec::SmallVec;

use super::Span;

#[derive(Clone)]
pub(super) enum Storage {
    /// Written nowhere, and no secret.
    Fixed(&'static str),
    /// These bytes of a buffer. Never empty.
    Shared(Arc<Buffer>, Range<u32>),
}

#[derive(Default)]
pub(super) struct Buffer {
    text: CompactString,
    runs: SmallVec<[Run; 3]>,
    has_non_ascii: bool,
    /// It holds a document, which stays in memory anyway.
    is_kept: bool,
}

/// The bytes from the previous run's end to `end`. They map one to one onto a span of their length.
#[derive(Clone, Copy)]
struct Run {
    end: u32,
    span: Option<Span>,
    secret: bool,
}

/// A stretch of text that was written in one place.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub(super) text: &'a str,
    pub(super) span: Option<Span>,
    pub(super) secret: bool,
}

impl Default for Storage {
    fn default() -> Self {
        Self::Fixed("")
    }
}

impl Storage {
    pub(super) fn of<'a>(pieces: impl IntoIterator<Item = Piece<'a>>) -> Self {
        Self::filled(Buffer::default(), pieces)
    }

    pub(super) fn of_document(piece: Piece<'_>) -> Self {
        let is_kept = true;
        Self::filled(
            Buffer {
                is_kept,
                ..Buffer::default()
            },
            [piece],
        )
    }

    fn filled<'a>(mut buffer: Buffer, pieces: impl IntoIterator<Item = Piece<'a>>) -> Self {
        pieces.into_iter().for_each(|piece| buffer.push(piece));
        match buffer.text.len() as u32 {
            0 => Self::default(),
            end => Self::Shared(Arc::new(buffer), 0..end),
        }
    }

    #[inline]
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Fixed(text) => text,
            Self::Shared(buffer, range) => &buffer.text[range.start as usize..range.end as usize],
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Fixed(text) => text.len(),
            Self::Shared(_, range) => (range.end - range.start) as usize,
        }
    }

    #[inline]
    pub(super) fn is_ascii(&self) -> bool {
        matches!(self, Self::Shared(buffer, _) if !buffer.has_non_ascii) || self.text().is_ascii()
    }

    #[inline]
    pub(super) fn slice(&self, part: Range<usize>) -> Option<Self> {
        self.text()
            .get(part.clone())
            .filter(|text| !text.is_empty())?;
        let (buffer, start) = match self {
            Self::Fixed(text) => return Some(Self::Fixed(&text[part])),
            Self::Shared(buffer, range) => (buffer, range.start),
        };
        let slice = Self::Shared(
            Arc::clone(buffer),
            start + part.start as u32..start + part.end as u32,
        );
        // A few bytes must not keep a large computed value alive.
        let is_wasteful = !buffer.is_kept && buffer.text.len() > 1024 + 4 * part.len();
        Some(if is_wasteful {
            Self::of(slice.pieces())
        } else {
            slice
        })
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        static NOWHERE: [Run; 1] = [Run {
            end: u32::MAX,
            span: None,
            secret: false,
        }];
        let (text, runs, Range { mut start, end }) = match self {
            Self::Fixed(text) => (*text, &NOWHERE[..], 0..text.len() as u32),
            Self::Shared(buffer, range) => (&*buffer.text, &buffer.runs[..], range.clone()),
        };
        let first = runs.partition_point(|run| run.end <= start);
        let mut run_start = first.checked_sub(1).map_or(0, |before| runs[before].end);
        runs[first..].iter().map_while(move |run| {
            let part = Some(start..run.end.min(end)).filter(|part| !part.is_empty())?;
            let span = run.span.map(|span| match span.end - span.start {
                length if length == run.end - run_start => Span {
                    start: span.start + (part.start - run_start),
                    end: span.start + (part.end - run_start),
                    ..span
                },
                _ => span,
            });
            (start, run_start) = (run.end, run.end);
            Some(Piece {
                text: &text[part.start as usize..part.end as usize],
                span,
                secret: run.secret,
            })
        })
    }

    pub(super) fn append(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Fixed(""), _) => self.clone_from(other),
            (Self::Shared(ours, range), Self::Shared(theirs, next))
                if Arc::ptr_eq(ours, theirs) && range.end == next.start =>
            {
                range.end = next.end;
            }
            _ => self.extend(other.pieces()),
        }
    }

    pub(super) fn extend<'a>(&mut self, pieces: impl IntoIterator<Item = Piece<'a>>) {
        if let Self::Shared(buffer, range) = self
            && range.len() == buffer.text.len()
            && let Some(buffer) = Arc::get_mut(buffer)
        {
            pieces.into_iter().for_each(|piece| buffer.push(piece));
            range.end = buffer.text.len() as u32;
        } else {
            // Rebuilding each piece gives both lists one lifetime.
            let shortened = pieces.into_iter().map(|piece| Piece { ..piece });
            *self = Self::of(self.pieces().chain(shortened));
        }
    }
}

impl Buffer {
    fn push(&mut self, Piece { text, span, secret }: Piece<'_>) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        self.has_non_ascii |= !text.is_ascii();
        let end = self.text.len() as u32;
        let before_last = self.runs.len().checked_sub(2);
        let last_start = before_last.map_or(0, |before| self.runs[before].end);
        if let Some(last) = self.runs.last_mut().filter(|last| last.secret == secret) {
            let joined = match (last.span, span) {
                (None, None) => Some(None),
                (Some(a), Some(b))
                    if (a.file, a.end) == (b.file, b.start)
                        && a.len() == (last.end - last_start) as usize
                        && b.len() == text.len() =>
                {
                    Some(Some(a.to(b)))
                }
                _ => None,
            };
            if let Some(span) = joined {
                *last = Run { end, span, secret };
                return;
            }
        }
        self.runs.push(Run { end, span, secret });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_slice_lets_go_of_a_long_computed_value() {
        let (text, span, secret) = (&*"x".repeat(10_000), None, true);
        let long = Storage::of([Piece { text, span, secret }]);
        let Some(Storage::Shared(short, _)) = long.slice(5..7) else {
            panic!("no slice");
        };
        assert_eq!((&*short.text, short.runs[0].secret), ("xx", true));
    }
}
