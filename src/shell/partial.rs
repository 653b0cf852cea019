//! What can be said of text that has unknown pieces.

use crate::value::{Text, Unknown};

pub(super) fn runtime() -> Text {
    Unknown::Runtime.into()
}

/// An unknown result of computing on `text`, which points at the same place.
pub(super) fn undecided(text: &Text) -> Text {
    Text::unknown(Unknown::Runtime, text.span())
}

pub(super) fn is_unknown(c: char) -> bool {
    Unknown::from_char(c).is_some()
}

pub(super) fn is_opaque(c: char) -> bool {
    Unknown::from_char(c).is_some_and(Unknown::is_opaque)
}

/// The characters that a piece can be made of, or `None` if it can be anything.
pub(super) fn alphabet(unknown: Unknown) -> Option<&'static str> {
    match unknown {
        Unknown::PodIp | Unknown::NodeIp | Unknown::ServiceIp => Some("0123456789abcdef.:"),
        Unknown::PodUid => Some("0123456789abcdef-"),
        Unknown::Namespace | Unknown::PodSuffix => Some("0123456789abcdefghijklmnopqrstuvwxyz-"),
        Unknown::NodeName | Unknown::ClusterDomain => {
            Some("0123456789abcdefghijklmnopqrstuvwxyz-.")
        }
        _ => None,
    }
}

/// Whether an unknown piece of `text` may hold a character that passes `test`.
pub(super) fn may_hide(text: &str, test: impl Fn(char) -> bool) -> bool {
    Unknown::within(text).any(|piece| alphabet(piece).is_none_or(|all| all.chars().any(&test)))
}

/// Makes opaque each unknown piece that may hold a character that passes `test`.
pub(super) fn blur(text: &Text, test: impl Fn(char) -> bool) -> Text {
    let mut blurred = Text::default();
    let mut done = 0;
    for (at, piece) in text.raw().match_indices(is_unknown) {
        if !piece.starts_with(is_opaque) && may_hide(piece, &test) {
            blurred.push(&text.slice(done..at));
            blurred.push(&undecided(&text.part(piece)));
            done = at + piece.len();
        }
    }
    blurred.push(&text.slice(done..text.len()));
    blurred
}

/// What is known of the first word, if an opaque piece may end it.
pub(super) fn first_word(text: &Text) -> Text {
    let end = text
        .raw()
        .match_indices(is_opaque)
        .next()
        .map(|(at, piece)| at + piece.len());
    text.slice(0..end.unwrap_or(text.len()))
}

pub(super) fn is_empty(text: &Text) -> Option<bool> {
    not(text.is_filled())
}

pub(super) fn integer(text: &Text) -> Option<i64> {
    text.raw().trim().parse().ok()
}

/// Text that stands for both: what they start and end with, around an unknown.
pub(super) fn either(a: &Text, b: &Text) -> Text {
    let keep = |a: Text, b: Text| if b.is_secret() { b } else { a };
    if a.raw() == b.raw() {
        return if b.is_secret() { b.clone() } else { a.clone() };
    }
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b)
            .take_while(|(a, b)| a == b && !is_opaque(*a))
            .map(|(c, _)| c.len_utf8())
            .sum()
    }
    let head = shared(a.raw().chars(), b.raw().chars());
    let tail = shared(a.raw()[head..].chars().rev(), b.raw()[head..].chars().rev());
    let end = |text: &Text| text.slice(text.len() - tail..text.len());
    let mut joined = keep(a.slice(0..head), b.slice(0..head));
    joined.push(&Text::unknown(Unknown::Runtime, a.span().or(b.span())));
    joined.push(&keep(end(a), end(b)));
    joined
}

pub(super) fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => a.and(b),
    }
}

pub(super) fn not(a: Option<bool>) -> Option<bool> {
    a.map(|a| !a)
}

pub(super) fn any_of(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    not(both(not(a), not(b)))
}

pub(super) fn line(mut text: Text) -> Text {
    text.push_str("\n");
    text
}

/// The words of a command line or a list.
#[derive(Clone, Default)]
pub(super) struct Words {
    pub(super) items: Vec<Text>,
    /// An opaque item may stand for any number of words.
    pub(super) vague: bool,
}

impl Words {
    pub(super) fn from(&self, first: usize) -> Self {
        let items = self.items.get(first..).unwrap_or_default().to_vec();
        Self {
            vague: self.vague && items.iter().any(Text::is_opaque),
            items,
        }
    }
}
