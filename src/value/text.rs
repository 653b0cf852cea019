use std::fmt::{self, Write};
use std::ops::Range;

use smallvec::SmallVec;

use super::storage::{Piece, Storage};
use super::{MAX_VALUE_BYTES, Span, Unknown};

/// Partly known text that remembers where each piece was written and which pieces are secret.
///
/// [`raw`](Self::raw) is for deciding. Anything shown to a user goes through `Display`, which
/// names the unknown pieces and hides the secret ones.
#[derive(Clone, Default)]
pub(crate) struct Text(Storage);

impl Text {
    pub(crate) fn new(text: &str, span: Option<Span>) -> Self {
        let mut new = Self::default();
        new.push_piece(text, span, false);
        new
    }

    /// A document, or a value in one, of any length. See [`limited`](Self::limited).
    pub(crate) fn unlimited(text: &str, span: Span) -> Self {
        let (span, secret) = (Some(span), false);
        Self(Storage::of_document(Piece { text, span, secret }))
    }

    /// A copy that is within the limit on a value.
    pub(crate) fn limited(&self) -> Self {
        if self.len() > MAX_VALUE_BYTES {
            return Self::unknown(Unknown::TooLarge, self.span());
        }
        self.clone()
    }

    pub(crate) const fn fixed(text: &'static str) -> Self {
        Self(Storage::Fixed(text))
    }

    pub(crate) fn unknown(unknown: Unknown, span: Option<Span>) -> Self {
        let (text, secret) = (unknown.as_str(), false);
        Self(Storage::of([Piece { text, span, secret }]))
    }

    /// The text, with one private-use character for each unknown piece. Never show it.
    #[inline]
    pub(crate) fn raw(&self) -> &str {
        self.0.text()
    }

    /// Whether [`raw`](Self::raw) is `text`. Most texts are told apart by their length alone.
    #[inline]
    pub(crate) fn is(&self, text: &str) -> bool {
        self.len() == text.len() && self.raw() == text
    }

    /// The text, if all of it is known. Never show it.
    pub(crate) fn known(&self) -> Option<&str> {
        self.unknowns().next().is_none().then_some(self.raw())
    }

    pub(crate) fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        Unknown::within(if self.0.is_ascii() { "" } else { self.raw() })
    }

    pub(crate) fn has(&self, unknown: Unknown) -> bool {
        self.unknowns().any(|found| found == unknown)
    }

    /// Whether some piece may be any text at all, so that even its shape is unknown.
    pub(crate) fn is_opaque(&self) -> bool {
        self.unknowns().any(Unknown::is_opaque)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it holds any text, or `None` if that is unknown.
    pub(crate) fn is_filled(&self) -> Option<bool> {
        let is_opaque = |c| Unknown::from_char(c).is_some_and(Unknown::is_opaque);
        (self.is_empty() || !self.raw().chars().all(is_opaque)).then_some(!self.is_empty())
    }

    pub(crate) fn contains(&self, wanted: char) -> bool {
        self.find(wanted).is_some()
    }

    #[inline]
    fn find(&self, wanted: char) -> Option<usize> {
        match u8::try_from(wanted) {
            Ok(byte @ ..0x80) => memchr::memchr(byte, self.raw().as_bytes()),
            _ => self.raw().find(wanted),
        }
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.0.pieces().any(|piece| piece.secret)
    }

    pub(crate) fn into_secret(self) -> Self {
        let secret = true;
        Self(Storage::of(
            self.0.pieces().map(|piece| Piece { secret, ..piece }),
        ))
    }

    /// Whether two values of one pod are equal, or `None` if that depends on an unknown.
    pub(crate) fn equals(&self, other: &Self) -> Option<bool> {
        if self.is(other.raw()) {
            return self.unknowns().all(Unknown::is_symbol).then_some(true);
        }
        if self.0.is_ascii() && other.0.is_ascii() {
            return Some(false);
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
        let (a, b) = (self.raw(), other.raw());
        (differ(&mut a.chars(), &mut b.chars())
            || differ(&mut a.chars().rev(), &mut b.chars().rev()))
        .then_some(false)
    }

    pub(crate) fn push(&mut self, other: &Self) {
        if self.has_room_for(other.raw(), || other.span()) {
            self.0.append(&other.0);
        }
    }

    /// Appends text that was written nowhere.
    pub(crate) fn push_str(&mut self, text: &str) {
        self.push_piece(text, None, false);
    }

    pub(crate) fn push_at(&mut self, text: &str, span: Span) {
        self.push_piece(text, Some(span), false);
    }

    fn push_piece(&mut self, text: &str, span: Option<Span>, secret: bool) {
        if self.has_room_for(text, || span) {
            self.0.extend([Piece { text, span, secret }]);
        }
    }

    /// Text that grows too large becomes that one unknown, and takes nothing more.
    fn has_room_for(&mut self, text: &str, span: impl FnOnce() -> Option<Span>) -> bool {
        let too_large = Unknown::TooLarge.as_str();
        if text.is_empty() || self.is(too_large) {
            return false;
        }
        let fits = self.len() + text.len() <= MAX_VALUE_BYTES && text != too_large;
        if !fits {
            *self = Self::unknown(Unknown::TooLarge, self.span().or_else(span));
        }
        fits
    }

    /// A byte range of [`raw`](Self::raw). Out of range, or inside a character, it is empty.
    #[inline]
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        Self(self.0.slice(range).unwrap_or_default())
    }

    /// The part of this text that `part`, a subslice of [`raw`](Self::raw), covers.
    pub(crate) fn part(&self, part: &str) -> Self {
        let start = (part.as_ptr() as usize).wrapping_sub(self.raw().as_ptr() as usize);
        self.slice(start..start.saturating_add(part.len()))
    }

    pub(crate) fn trim(&self) -> Self {
        self.part(self.raw().trim())
    }

    /// `separator` is ASCII.
    pub(crate) fn split(&self, separator: char) -> impl Iterator<Item = Self> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next?;
            let length = memchr::memchr(separator as u8, &self.raw().as_bytes()[start..]);
            next = length.map(|length| start + length + 1);
            Some(self.slice(start..next.map_or(self.len(), |next| next - 1)))
        })
    }

    pub(crate) fn split_once(&self, separator: char) -> Option<(Self, Self)> {
        let at = self.find(separator)?;
        Some((
            self.slice(0..at),
            self.slice(at + separator.len_utf8()..self.len()),
        ))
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
        derived.push_piece(text, self.span(), self.is_secret());
        derived
    }

    /// How a message shows it: on one line, and cut if it is long.
    pub(crate) fn brief(&self) -> String {
        const MOST: usize = 160;
        let mut brief = self.to_string();
        if let Some((cut, _)) = brief.char_indices().nth(MOST) {
            brief.replace_range(cut.., "…");
        }
        brief.replace('\n', "\\n")
    }

    /// Where the pieces were written, in order.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.0.pieces().filter_map(|piece| piece.span)
    }

    /// Where the secret pieces were written.
    pub(crate) fn secret_spans(&self) -> impl Iterator<Item = Span> {
        let secret = self.0.pieces().filter(|piece| piece.secret);
        secret.filter_map(|piece| piece.span)
    }

    /// The one place that best stands for this text: where its longest piece was written, widened
    /// over the pieces written just around it (the gaps are `$(VAR)` references or line breaks).
    pub(crate) fn span(&self) -> Option<Span> {
        const GAP: u32 = 40;
        let mut spans = self.spans();
        let first = spans.next()?;
        let Some(second) = spans.next() else {
            return Some(first);
        };
        let spans: SmallVec<[Span; 8]> = [first, second].into_iter().chain(spans).collect();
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
        let piece = self.0.pieces().next().filter(|piece| !piece.secret)?;
        let whole = self.len();
        (piece.span).filter(|span| span.len() == whole && piece.text.len() == whole)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text, None)
    }
}

impl From<Unknown> for Text {
    fn from(unknown: Unknown) -> Self {
        Self::fixed(unknown.as_str())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut in_secret = false;
        for piece in self.0.pieces() {
            if piece.secret {
                f.write_str(if in_secret { "" } else { "<secret>" })?;
            } else if piece.text.is_ascii() {
                f.write_str(piece.text)?;
            } else {
                for c in piece.text.chars() {
                    match Unknown::from_char(c) {
                        Some(unknown) => write!(f, "<{}>", unknown.describe())?,
                        None => f.write_char(c)?,
                    }
                }
            }
            in_secret = piece.secret;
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
    fn appending_leaves_the_copies_and_slices_alone() {
        let original = written("a-b", 10);
        let (mut copy, mut start) = (original.clone(), original.slice(0..1));
        copy.push_str("!");
        start.push(&original.slice(2..3));
        assert_eq!(
            [&original, &copy, &start].map(Text::raw),
            ["a-b", "a-b!", "ab"]
        );
        assert_eq!(
            Vec::from_iter(start.spans().map(Span::range)),
            [10..11, 12..13]
        );
        assert!(!original.is_secret() && copy.into_secret().slice(1..2).is_secret());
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
