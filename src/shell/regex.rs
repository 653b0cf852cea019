//! POSIX regular expressions, for `sed`, `grep`, `expr` and `=~`.

use std::cell::OnceCell;
use std::fmt::Write;
use std::ops::Range;

use super::character_set::{Set, class};
use super::limits::{Budget, Outcome};
use super::partial::is_unknown;
use super::pattern::{Extent, Found, Pattern, Token};

/// What compiling one expression is charged, in bytes.
const COMPILE_COST: usize = 1 << 17;

/// Where the whole match and each group lie.
pub(super) type Groups = Vec<Option<Range<usize>>>;

pub(super) struct Regex {
    /// The same expression for the `regex` crate, compiled only when `simple` will not do.
    translated: String,
    compiled: OnceCell<Option<regex::Regex>>,
    /// Present when it is a plain sequence, which also works on unknown pieces.
    simple: Option<Pattern>,
    at_start: bool,
    at_end: bool,
    has_groups: bool,
}

impl Regex {
    /// `None` for syntax that is not supported, such as a back-reference.
    pub(super) fn new(
        source: &str,
        extended: bool,
        ignore_case: bool,
        budget: &mut Budget,
    ) -> Outcome<Option<Self>> {
        budget.bytes(128 * source.len())?;
        Ok(Self::translate(source, extended, ignore_case))
    }

    fn translate(source: &str, extended: bool, ignore_case: bool) -> Option<Self> {
        let chars: Vec<char> = source.chars().collect();
        let mut new = Self {
            translated: if ignore_case { "(?si)" } else { "(?s)" }.to_owned(),
            compiled: OnceCell::new(),
            simple: (!ignore_case).then(Pattern::default),
            at_start: false,
            at_end: false,
            has_groups: false,
        };
        let mut at = 0;
        let (mut opening, mut after_set) = (true, false);
        while at < chars.len() {
            let escaped = chars[at] == '\\';
            at += usize::from(escaped) + 1;
            let c = *chars.get(at - 1)?;
            let rest = &chars[at..];
            let is_operator = match c {
                '(' | ')' | '|' | '+' | '?' | '{' => escaped != extended,
                '*' => !escaped && !opening,
                '^' => !escaped && (extended || opening),
                '$' => !escaped && (extended || matches!(rest, [] | ['\\', ')' | '|', ..])),
                _ => false,
            };
            if is_operator && c == '{' {
                let length = rest.iter().position(|&c| c == '}')?;
                let bounds: String = rest[..length].iter().filter(|&&c| c != '\\').collect();
                write!(new.translated, "{{{bounds}}}").ok()?;
                new.simple = None;
                at += length + 1;
            } else if is_operator {
                new.operator(c, at == 1, rest.is_empty(), after_set);
            } else if escaped && "bB<>".contains(c) {
                write!(new.translated, "\\{c}").ok()?;
                new.simple = None;
            } else {
                let (set, extra) = match c {
                    _ if escaped => (escape(c)?, 0),
                    '.' => (Set::Any, 0),
                    '[' => Set::bracket(rest, "^")?,
                    _ => (Set::One(c), 0),
                };
                at += extra;
                new.set(set)?;
            }
            (opening, after_set) = (is_operator && "(|^".contains(c), !is_operator);
        }
        Some(new)
    }

    fn operator(&mut self, sign: char, first: bool, last: bool, after_set: bool) {
        self.translated.push(sign);
        self.has_groups |= sign == '(';
        match (sign, &mut self.simple) {
            ('(' | ')', _) => {}
            ('^', _) if first => self.at_start = true,
            ('$', _) if last => self.at_end = true,
            ('*' | '+', Some(Pattern(tokens))) if after_set => {
                if let Some(once) = tokens.pop() {
                    tokens.extend((sign == '+').then(|| once.clone()));
                    tokens.push(Token {
                        repeats: true,
                        ..once
                    });
                }
            }
            _ => self.simple = None,
        }
    }

    fn set(&mut self, set: Set) -> Option<()> {
        let out = &mut self.translated;
        match &set {
            Set::Any => out.push('.'),
            Set::One(c) => write!(out, "\\x{{{:x}}}", u32::from(*c)).ok()?,
            Set::Ranges { negated, ranges } => {
                out.push_str(if *negated { "[^" } else { "[" });
                for &(low, high) in ranges {
                    write!(
                        out,
                        "\\x{{{:x}}}-\\x{{{:x}}}",
                        u32::from(low),
                        u32::from(high)
                    )
                    .ok()?;
                }
                out.push(']');
            }
        }
        if let Some(Pattern(tokens)) = &mut self.simple {
            tokens.push(Token {
                set,
                repeats: false,
            });
        }
        Some(())
    }

    pub(super) fn is_match(&self, text: &str, budget: &mut Budget) -> Outcome<Option<bool>> {
        let Some(Pattern(tokens)) = &self.simple else {
            return Ok(self.find(text, 0, false, budget)?.truth());
        };
        let anything = |anchored: bool| {
            (!anchored).then_some(Token {
                set: Set::Any,
                repeats: true,
            })
        };
        let padded = anything(self.at_start)
            .into_iter()
            .chain(tokens.iter().cloned())
            .chain(anything(self.at_end));
        Pattern(padded.collect()).matches(text, budget)
    }

    /// Up to `most` matches that do not overlap. It is never `No`.
    pub(super) fn find_all(
        &self,
        text: &str,
        most: usize,
        with_groups: bool,
        budget: &mut Budget,
    ) -> Outcome<Found<Vec<Groups>>> {
        let (mut matches, mut from, mut last_end) = (Vec::new(), 0, None);
        while matches.len() < most && from <= text.len() {
            let groups = match self.find(text, from, with_groups, budget)? {
                Found::Yes(groups) => groups,
                Found::No => break,
                Found::Undecided => return Ok(Found::Undecided),
            };
            let whole = groups[0].clone().unwrap_or(from..from);
            if whole.is_empty() && text[whole.end..].starts_with(is_unknown) && !self.at_start {
                return Ok(Found::Undecided);
            }
            let next = text[whole.end..].chars().next().map_or(1, char::len_utf8);
            from = whole.end + if whole.is_empty() { next } else { 0 };
            if !whole.is_empty() || last_end != Some(whole.end) {
                matches.push(groups);
            }
            last_end = Some(whole.end);
        }
        Ok(Found::Yes(matches))
    }

    /// The first match at `from` or later, with its groups if they are wanted.
    pub(super) fn find(
        &self,
        text: &str,
        from: usize,
        with_groups: bool,
        budget: &mut Budget,
    ) -> Outcome<Found<Groups>> {
        if let Some(pattern) = &self.simple {
            let found = match (self.at_start, self.at_end) {
                (true, _) if from > 0 => Found::No,
                (true, at_end) => {
                    let extent = if at_end {
                        Extent::Whole
                    } else {
                        Extent::Longest
                    };
                    pattern
                        .prefix(text, extent, budget)?
                        .map(|length| 0..length)
                }
                (false, true) => {
                    let found = pattern.suffix(&text[from..], Extent::Longest, budget)?;
                    found.map(|length| text.len() - length..text.len())
                }
                (false, false) => pattern.find(text, from, budget)?,
            };
            if !(with_groups && self.has_groups && found.truth() == Some(true)) {
                return Ok(found.map(|range| vec![Some(range)]));
            }
        }
        let cost = if self.compiled.get().is_none() {
            COMPILE_COST
        } else {
            0
        };
        budget.bytes(cost + (text.len() + 1) * self.translated.len())?;
        if text.contains(is_unknown) || self.translated.contains("\\x{10ff") {
            return Ok(Found::Undecided);
        }
        let compile = || {
            regex::RegexBuilder::new(&self.translated)
                .size_limit(COMPILE_COST)
                .nest_limit(16)
                .build()
                .ok()
        };
        let Some(compiled) = self.compiled.get_or_init(compile) else {
            return Ok(Found::Undecided);
        };
        Ok(compiled
            .captures_at(text, from)
            .map_or(Found::No, |groups| {
                Found::Yes(
                    groups
                        .iter()
                        .map(|group| group.map(|group| group.range()))
                        .collect(),
                )
            }))
    }
}

fn escape(c: char) -> Option<Set> {
    let named = |name| {
        Some(Set::Ranges {
            negated: c.is_uppercase(),
            ranges: class(name)?,
        })
    };
    match c {
        's' | 'S' => named("space"),
        'w' | 'W' => named("word"),
        'n' => Some(Set::One('\n')),
        't' => Some(Set::One('\t')),
        'r' => Some(Set::One('\r')),
        _ => (!c.is_ascii_alphanumeric()).then_some(Set::One(c)),
    }
}
