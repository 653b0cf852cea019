use std::fmt::{self, Write};
use std::ops::Range;

use compact_str::CompactString;
use smallvec::{SmallVec, smallvec};

use super::{MAX_VALUE_BYTES, Span, Unknown};

/// Partly known text that remembers where each piece was written and which pieces are secret.
///
/// [`raw`](Self::raw) is for deciding. Anything shown to a user goes through `Display`, which
/// names the unknown pieces and hides the secret ones.
#[derive(Clone, Default)]
pub(crate) struct Text {
    // Most texts are a short piece of one source, and then neither allocates.
    text: CompactString,
    runs: SmallVec<[Run; 1]>,
}

/// The bytes from the previous run's end to `end`. They map one to one onto a span of their length.
#[derive(Clone, Copy)]
struct Run {
    end: usize,
    span: Option<Span>,
    secret: bool,
}

impl Text {
    pub(crate) fn new(text: &str, span: Option<Span>) -> Self {
        let mut new = Self::default();
        new.push_run(text, span, false);
        new
    }

    pub(crate) fn unknown(unknown: Unknown, span: Option<Span>) -> Self {
        Self::new(unknown.to_char().encode_utf8(&mut [0; 4]), span)
    }

    /// The text, with one private-use character for each unknown piece. Never show it.
    pub(crate) fn raw(&self) -> &str {
        &self.text
    }

    /// The text, if all of it is known. Never show it.
    pub(crate) fn known(&self) -> Option<&str> {
        self.unknowns().next().is_none().then_some(self.raw())
    }

    pub(crate) fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        Unknown::within(&self.text)
    }

    pub(crate) fn has(&self, unknown: Unknown) -> bool {
        self.unknowns().any(|found| found == unknown)
    }

    /// Whether some piece may be any text at all, so that even its shape is unknown.
    pub(crate) fn is_opaque(&self) -> bool {
        self.unknowns().any(Unknown::is_opaque)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.runs.iter().any(|run| run.secret)
    }

    pub(crate) fn into_secret(mut self) -> Self {
        self.runs.iter_mut().for_each(|run| run.secret = true);
        self
    }

    /// Whether two values of one pod are equal, or `None` if that depends on an unknown.
    pub(crate) fn equals(&self, other: &Self) -> Option<bool> {
        if self.text == other.text {
            return self.unknowns().all(Unknown::is_symbol).then_some(true);
        }
        let is_known = |c: &char| Unknown::from_char(*c).is_none();
        let differ = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
            let same = |a: &Option<char>, b: &Option<char>| {
                a == b && a.is_some_and(|c| Unknown::from_char(c).is_none_or(Unknown::is_symbol))
            };
            let (mut x, mut y) = (a.next(), b.next());
            while same(&x, &y) {
                (x, y) = (a.next(), b.next());
            }
            match (x, y) {
                (Some(x), Some(y)) => is_known(&x) && is_known(&y),
                (Some(c), None) | (None, Some(c)) => {
                    !Unknown::from_char(c).is_some_and(Unknown::is_opaque)
                }
                (None, None) => false,
            }
        };
        let (a, b) = (&self.text, &other.text);
        (differ(&mut a.chars(), &mut b.chars())
            || differ(&mut a.chars().rev(), &mut b.chars().rev()))
        .then_some(false)
    }

    pub(crate) fn push(&mut self, other: &Self) {
        for (range, run) in other.pieces() {
            self.push_run(&other.text[range], run.span, run.secret);
        }
    }

    /// Appends text that was written nowhere.
    pub(crate) fn push_str(&mut self, text: &str) {
        self.push_run(text, None, false);
    }

    pub(crate) fn push_at(&mut self, text: &str, span: Span) {
        self.push_run(text, Some(span), false);
    }

    fn push_run(&mut self, text: &str, span: Option<Span>, secret: bool) {
        // Text that has grown too large is that one unknown and nothing else.
        let too_large =
            |text: &str| text.len() == 4 && text.starts_with(Unknown::TooLarge.to_char());
        if text.is_empty() || too_large(&self.text) {
            return;
        }
        if self.text.len() + text.len() > MAX_VALUE_BYTES || too_large(text) {
            let span = self.span().or(span);
            self.text = [Unknown::TooLarge.to_char()].into_iter().collect();
            self.runs = smallvec![Run {
                end: self.text.len(),
                span,
                secret: false,
            }];
            return;
        }
        if self.runs.is_empty() {
            self.text = CompactString::new(text);
            return self.runs.push(Run {
                end: text.len(),
                span,
                secret,
            });
        }
        let last_start = self
            .runs
            .len()
            .checked_sub(2)
            .map_or(0, |i| self.runs[i].end);
        self.text.push_str(text);
        let end = self.text.len();
        if let Some(last) = self.runs.last_mut().filter(|last| last.secret == secret) {
            let joined = match (last.span, span) {
                (None, None) => Some(None),
                (Some(a), Some(b))
                    if (a.file, a.end) == (b.file, b.start)
                        && a.len() == last.end - last_start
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

    fn pieces(&self) -> impl Iterator<Item = (Range<usize>, &Run)> {
        self.pieces_from(0)
    }

    fn pieces_from(&self, first: usize) -> impl Iterator<Item = (Range<usize>, &Run)> {
        let start = first.checked_sub(1).map_or(0, |i| self.runs[i].end);
        self.runs[first..].iter().scan(start, |start, run| {
            Some((std::mem::replace(start, run.end)..run.end, run))
        })
    }

    /// A byte range of [`raw`](Self::raw). Out of range, or inside a character, it is empty.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        if self.text.get(range.clone()).is_none() {
            return slice;
        }
        if range.len() == self.len() {
            return self.clone();
        }
        let first = self.runs.partition_point(|run| run.end <= range.start);
        for (piece, run) in self
            .pieces_from(first)
            .take_while(|(piece, _)| piece.start < range.end)
        {
            let (start, end) = (piece.start.max(range.start), piece.end.min(range.end));
            let span = run.span.map(|span| {
                let shift = |at: usize| span.start as usize + at - piece.start;
                if span.len() == piece.len() {
                    Span::new(span.file, shift(start)..shift(end))
                } else {
                    span
                }
            });
            slice.push_run(&self.text[start..end], span, run.secret);
        }
        slice
    }

    /// The part of this text that `part`, a subslice of [`raw`](Self::raw), covers.
    pub(crate) fn part(&self, part: &str) -> Self {
        let start = (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        self.slice(start..start.saturating_add(part.len()))
    }

    pub(crate) fn trim(&self) -> Self {
        self.part(self.text.trim())
    }

    /// `separator` is ASCII.
    pub(crate) fn split(&self, separator: char) -> impl Iterator<Item = Self> {
        let ends = memchr::memchr_iter(separator as u8, self.text.as_bytes()).chain([self.len()]);
        ends.scan(0, |start, end| {
            Some(self.slice(std::mem::replace(start, end + 1)..end))
        })
    }

    /// `separator` is ASCII.
    pub(crate) fn split_once(&self, separator: char) -> Option<(Self, Self)> {
        let at = memchr::memchr(separator as u8, self.text.as_bytes())?;
        Some((self.slice(0..at), self.slice(at + 1..self.len())))
    }

    pub(crate) fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { separator });
            joined.push(part);
        }
        joined
    }

    /// New text computed from this one, which keeps its place and its secrecy.
    pub(crate) fn derive(&self, text: &str) -> Self {
        let mut derived = Self::default();
        derived.push_run(text, self.span(), self.is_secret());
        derived
    }

    /// How a message shows it: on one line, and cut if it is long.
    pub(crate) fn brief(&self) -> String {
        const MOST: usize = 160;
        let shown = self.to_string();
        let mut brief: String = shown.chars().take(MOST).collect();
        if brief.len() < shown.len() {
            brief.push('…');
        }
        brief.replace('\n', "\\n")
    }

    /// Where the pieces were written, in order.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.runs.iter().filter_map(|run| run.span)
    }

    /// Where the secret pieces were written.
    pub(crate) fn secret_spans(&self) -> impl Iterator<Item = Span> {
        let secret = self.runs.iter().filter(|run| run.secret);
        secret.filter_map(|run| run.span)
    }

    /// The one place that best stands for this text: where its longest piece was written, widened
    /// over the pieces written just around it (the gaps are `$(VAR)` references or line breaks).
    pub(crate) fn span(&self) -> Option<Span> {
        const GAP: u32 = 40;
        let spans: SmallVec<[Span; 8]> = self.spans().collect();
        let (at, &longest) = spans
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|(_, span)| span.len())?;
        let follows =
            |a: Span, b: Span| a.file == b.file && a.end <= b.start && b.start - a.end <= GAP;
        let widened = spans[at + 1..].iter().fold(longest, |all, &next| {
            if follows(all, next) {
                all.to(next)
            } else {
                all
            }
        });
        Some(spans[..at].iter().rev().fold(widened, |all, &before| {
            if follows(before, all) {
                before.to(all)
            } else {
                all
            }
        }))
    }

    /// The source bytes that spell exactly this text, if it was written in one piece.
    pub(crate) fn exact_span(&self) -> Option<Span> {
        match self.runs[..] {
            [
                Run {
                    span: Some(span),
                    secret: false,
                    ..
                },
            ] if span.len() == self.len() => Some(span),
            _ => None,
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text, None)
    }
}

impl From<Unknown> for Text {
    fn from(unknown: Unknown) -> Self {
        Self::unknown(unknown, None)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut in_secret = false;
        for (range, run) in self.pieces() {
            if !run.secret {
                for c in self.text[range].chars() {
                    match Unknown::from_char(c) {
                        Some(unknown) => write!(f, "<{}>", unknown.describe())?,
                        None => f.write_char(c)?,
                    }
                }
            } else if !in_secret {
                f.write_str("<secret>")?;
            }
            in_secret = run.secret;
        }
        Ok(())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::FileId;

    fn written(text: &str, start: usize) -> Text {
        Text::new(text, Some(Span::new(FileId(0), start..start + text.len())))
    }

    fn around(before: &str, unknown: Unknown, after: &str) -> Text {
        Text::join([&before.into(), &unknown.into(), &after.into()], "")
    }

    #[test]
    fn a_slice_points_at_its_own_source_bytes() {
        let mut text = written("http://", 100);
        text.push(&written("etcd-0:2380", 500));
        assert_eq!(text.slice(14..18).exact_span().unwrap().range(), 507..511);
        assert_eq!(text.slice(4..10).spans().count(), 2);
        assert!(text.slice(4..99).is_empty());
    }

    #[test]
    fn display_names_unknowns_and_hides_secrets() {
        let mut text = around("http://", Unknown::PodIp, "/");
        text.push(&Text::from("hunter2").into_secret());
        assert_eq!(text.to_string(), "http://<pod IP>/<secret>");
        assert_eq!(text.split('/').last().unwrap().to_string(), "<secret>");
    }

    #[test]
    fn equality_is_decided_only_by_known_pieces() {
        let ip = around("http://", Unknown::PodIp, ":2380");
        assert_eq!(ip.equals(&ip), Some(true));
        assert_eq!(ip.equals(&"http://10.0.0.1:2380".into()), None);
        assert_eq!(
            ip.equals(&around("http://", Unknown::PodIp, ":2379")),
            Some(false)
        );
        let secret = Text::from(Unknown::Secret);
        assert_eq!(secret.equals(&secret), None);
        assert_eq!(secret.equals(&"".into()), None);
        assert_eq!(Text::from(Unknown::PodIp).equals(&"".into()), Some(false));
    }

    #[test]
    fn a_value_that_doubles_itself_becomes_unknown() {
        let mut text = Text::from("ab");
        for _ in 0..64 {
            text.push(&text.clone());
        }
        assert_eq!(text.to_string(), "<over 1 MiB>");
    }
}
