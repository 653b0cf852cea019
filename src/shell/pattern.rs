//! Matches wildcards, and regular expressions without alternatives, against partly known text.
//!
//! Two automata run side by side: one over the states that are reached whatever the unknown pieces
//! are, one over those that some value of them reaches. An answer is given where the two agree.

use std::ops::Range;

use super::character_set::Set;
use super::limits::{Budget, Outcome};
use super::partial::{alphabet, is_opaque, is_unknown};
use crate::value::Unknown;

#[derive(Clone)]
pub(super) struct Token {
    pub(super) set: Set,
    /// Matches any number of characters of the set, not exactly one.
    pub(super) repeats: bool,
}

impl Token {
    fn is_unknown(&self) -> bool {
        matches!(self.set, Set::One(c) if is_unknown(c))
    }

    fn surely_takes(&self, c: char) -> bool {
        match (Unknown::from_char(c), &self.set) {
            (None, set) => set.contains(c),
            (Some(unknown), Set::One(one)) => *one == c && unknown.is_symbol(),
            (Some(_), Set::Any) => self.repeats,
            (Some(unknown), set) => {
                self.repeats
                    && alphabet(unknown).is_some_and(|all| all.chars().all(|c| set.contains(c)))
            }
        }
    }

    /// Whether it may take `c`, or some character of the piece that `c` stands for.
    fn may_take(&self, c: char) -> bool {
        let letters = |c| Unknown::from_char(c).map(alphabet);
        match (&self.set, letters(c)) {
            (Set::One(one), None) if is_unknown(*one) => {
                letters(*one).flatten().is_none_or(|all| all.contains(c))
            }
            (set, None) => set.contains(c),
            (set, Some(all)) => {
                self.is_unknown() || all.is_none_or(|all| all.chars().any(|c| set.contains(c)))
            }
        }
    }
}

/// How a pattern fares against the start of a text.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Found<T> {
    Yes(T),
    No,
    Undecided,
}

impl<T> Found<T> {
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> Found<U> {
        match self {
            Self::Yes(found) => Found::Yes(change(found)),
            Self::No => Found::No,
            Self::Undecided => Found::Undecided,
        }
    }

    pub(super) fn truth(&self) -> Option<bool> {
        (!matches!(self, Self::Undecided)).then_some(matches!(self, Self::Yes(_)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Shortest,
    Longest,
    Whole,
}

#[derive(Clone, Default)]
pub(super) struct Pattern(pub(super) Vec<Token>);

impl Pattern {
    /// A wildcard pattern, from characters that each say whether they were quoted.
    pub(super) fn glob(chars: &[char], quoted: &[bool]) -> Self {
        let mut tokens = Vec::new();
        let mut at = 0;
        while let Some(&c) = chars.get(at) {
            let special = !quoted[at];
            at += 1;
            let (set, extra) = match c {
                '*' | '?' if special => (Set::Any, 0),
                '[' if special => Set::bracket(&chars[at..], "!^").unwrap_or((Set::One(c), 0)),
                '\\' if special && at < chars.len() => (Set::One(chars[at]), 1),
                _ => (Set::One(c), 0),
            };
            at += extra;
            tokens.push(Token {
                set,
                repeats: special && c == '*',
            });
        }
        Self(tokens)
    }

    pub(super) fn matches(&self, text: &str, budget: &mut Budget) -> Outcome<Option<bool>> {
        Ok(self.prefix(text, Extent::Whole, budget)?.truth())
    }

    /// The length in bytes of the start of `text` that matches.
    pub(super) fn prefix(
        &self,
        text: &str,
        extent: Extent,
        budget: &mut Budget,
    ) -> Outcome<Found<usize>> {
        self.scan(text.chars(), extent, budget)
    }

    pub(super) fn suffix(
        &self,
        text: &str,
        extent: Extent,
        budget: &mut Budget,
    ) -> Outcome<Found<usize>> {
        Self(self.0.iter().rev().cloned().collect()).scan(text.chars().rev(), extent, budget)
    }

    /// The leftmost longest match that starts at `from` or later.
    pub(super) fn find(
        &self,
        text: &str,
        from: usize,
        budget: &mut Budget,
    ) -> Outcome<Found<Range<usize>>> {
        let first = self
            .0
            .first()
            .filter(|first| !first.repeats && !first.is_unknown());
        let starts = text[from..]
            .char_indices()
            .filter(|&(_, c)| first.is_none_or(|first| first.may_take(c)));
        for start in starts.map(|(at, _)| from + at).chain([text.len()]) {
            let found = self.prefix(&text[start..], Extent::Longest, budget)?;
            if found != Found::No {
                budget.bytes(start - from)?;
                return Ok(found.map(|length| start..start + length));
            }
        }
        budget.bytes(text.len() - from).map(|()| Found::No)
    }

    fn scan(
        &self,
        text: impl Iterator<Item = char>,
        extent: Extent,
        budget: &mut Budget,
    ) -> Outcome<Found<usize>> {
        let end = self.0.len();
        let (mut sure, mut possible) = (vec![false; end + 1], vec![false; end + 1]);
        (sure[0], possible[0]) = (true, true);
        let (mut found, mut length) = (Found::No, 0);
        let mut text = text.peekable();
        loop {
            budget.bytes(4 * (end + 4))?;
            for (at, token) in self.0.iter().enumerate() {
                sure[at + 1] |= sure[at] && token.repeats;
                possible[at + 1] |= possible[at]
                    && (token.repeats || matches!(token.set, Set::One(c) if is_opaque(c)));
            }
            if possible[end] && (extent != Extent::Whole || text.peek().is_none()) {
                found = if sure[end] {
                    Found::Yes(length)
                } else {
                    Found::Undecided
                };
            }
            if extent == Extent::Shortest && found != Found::No || !possible.contains(&true) {
                return Ok(found);
            }
            let Some(c) = text.next() else {
                return Ok(found);
            };
            length += c.len_utf8();
            self.advance(
                &mut sure,
                |token| token.surely_takes(c),
                |token| token.repeats,
            );
            if !is_opaque(c) {
                self.advance(
                    &mut possible,
                    |token| token.may_take(c),
                    |token| token.repeats || token.is_unknown(),
                );
            }
            if is_unknown(c) {
                for (at, token) in self.0.iter().enumerate() {
                    possible[at + 1] |= possible[at] && (token.repeats || token.may_take(c));
                }
                // A match may end inside the piece. A later one overrides that only if longer wins.
                if possible[end] && extent == Extent::Shortest && !self.ends_with(c) {
                    return Ok(Found::Undecided);
                }
            }
        }
    }

    fn ends_with(&self, c: char) -> bool {
        self.0
            .last()
            .is_some_and(|token| matches!(token.set, Set::One(last) if last == c))
    }

    fn advance(
        &self,
        states: &mut [bool],
        takes: impl Fn(&Token) -> bool,
        stays: impl Fn(&Token) -> bool,
    ) {
        states[self.0.len()] = false;
        for (at, token) in self.0.iter().enumerate().rev() {
            let taken = states[at] && takes(token);
            states[at + 1] |= taken;
            states[at] = taken && stays(token);
        }
    }
}
