//! Words: quoting and substitutions.

use std::rc::Rc;

use super::cursor::{Parser, ends_word};
use super::{Part, Word};
use crate::shell::filters::{Escapes, unescape};
use crate::shell::limits::Outcome;
use crate::value::Text;

/// Where a word stands, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Within {
    Command,
    /// The right side of a `[[ ]]` comparison, where `(` and `|` are text.
    Pattern,
    DoubleQuotes,
    Document,
    Arithmetic,
    /// An operand in `${...}` or `[...]`, up to one of these characters.
    Until(&'static str),
    /// The word of a `"${name:-word}"` in double quotes.
    QuotedDefault,
}

impl Within {
    pub(super) fn is_quoted(self) -> bool {
        matches!(
            self,
            Self::DoubleQuotes | Self::Document | Self::QuotedDefault
        )
    }

    fn ends_at(self, c: char, open_parentheses: usize) -> bool {
        match self {
            Self::Command => ends_word(c),
            Self::Pattern => open_parentheses == 0 && ends_word(c) && !"(|".contains(c),
            Self::DoubleQuotes => c == '"',
            Self::Document => false,
            Self::Arithmetic => open_parentheses == 0 && ");".contains(c),
            Self::Until(ends) => ends.contains(c),
            Self::QuotedDefault => c == '}',
        }
    }

    fn escapes(self, c: char) -> bool {
        match self {
            Self::Document => "$`\\".contains(c),
            Self::DoubleQuotes => "$`\\\"".contains(c),
            Self::QuotedDefault => "$`\\\"}".contains(c),
            _ => true,
        }
    }
}

impl Parser<'_> {
    pub(super) fn word(&mut self, within: Within) -> Outcome<Word> {
        let mut word = Word::new();
        let mut open = 0;
        while let Some(c) = self.peek() {
            let part = if within == Within::Command && (self.sees("<(") || self.sees(">(")) {
                self.pipe()
            } else if within.ends_at(c, open) {
                break;
            } else if self.eat("\\\n") {
                continue;
            } else {
                match c {
                    '$' => self.dollar(within),
                    '`' => self.backquoted(within),
                    '"' if within != Within::Document => self.double_quoted(),
                    '\'' if !within.is_quoted() => self.single_quoted(),
                    _ => self.literal(within, &mut open),
                }
            };
            word.push(part?);
        }
        Ok(word)
    }

    fn literal(&mut self, within: Within, open: &mut usize) -> Outcome<Part> {
        if self.sees("\\") && self.rest()[1..].starts_with(|c| within.escapes(c)) {
            self.at += 1;
            return Ok(Part::Quoted(self.take_char()));
        }
        let rest = self.rest();
        let end = rest.char_indices().find(|&(at, c)| {
            let ends = at > 0 && ("$`\"'\\".contains(c) || within.ends_at(c, *open));
            if !ends {
                *open = (*open + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            }
            ends
        });
        Ok(Part::Bare(self.take(end.map_or(rest.len(), |(at, _)| at))))
    }

    fn single_quoted(&mut self) -> Outcome<Part> {
        let length = self.rest()[1..]
            .find('\'')
            .ok_or_else(|| self.expected("a closing quote"))?;
        self.at += 1;
        let text = self.take(length);
        self.at += 1;
        Ok(Part::Quoted(text))
    }

    fn double_quoted(&mut self) -> Outcome<Part> {
        self.at += 1;
        let word = self.word(Within::DoubleQuotes)?;
        self.expect("\"")?;
        Ok(Part::DoubleQuoted(Rc::new(word)))
    }

    fn dollar(&mut self, within: Within) -> Outcome<Part> {
        let span = self.here();
        self.at += 1;
        if self.sees_arithmetic() {
            self.arithmetic()
                .map(|word| Part::Arithmetic(Rc::new(word)))
        } else if self.eat("(") {
            // A here-document announced before the substitution starts after it.
            let outer = std::mem::take(&mut self.documents);
            let block = self.parenthesized()?;
            self.documents.splice(..0, outer);
            Ok(Part::Substitution(Rc::new(block), span))
        } else if self.eat("{") {
            self.nested(|parser| parser.braced_parameter(within))
        } else {
            self.unbraced(within)
        }
    }

    fn unbraced(&mut self, within: Within) -> Outcome<Part> {
        if self.eat("[") {
            let word = self.nested(|parser| parser.word(Within::Until("]")))?;
            self.expect("]").map(|()| Part::Arithmetic(Rc::new(word)))
        } else if !within.is_quoted() && self.eat("'") {
            let mut text = Text::default();
            while !self.eat("'") {
                if self.sees("\\") {
                    text.push(&self.take(1));
                }
                self.peek()
                    .ok_or_else(|| self.expected("a closing quote"))?;
                text.push(&self.take_char());
            }
            Ok(Part::Quoted(unescape(&text, Escapes::Format)))
        } else if !within.is_quoted() && self.sees("\"") {
            self.double_quoted()
        } else {
            let dollar = self.source.slice(self.at - 1..self.at);
            Ok(self.plain_parameter().unwrap_or(Part::Bare(dollar)))
        }
    }

    fn pipe(&mut self) -> Outcome<Part> {
        let readable = self.sees("<");
        self.at += 2;
        Ok(Part::Pipe {
            block: Rc::new(self.parenthesized()?),
            readable,
        })
    }

    fn backquoted(&mut self, within: Within) -> Outcome<Part> {
        let span = self.here();
        self.at += 1;
        let mut script = Text::default();
        while !self.eat("`") {
            self.peek()
                .ok_or_else(|| self.expected("a closing backquote"))?;
            let escaped = |c| "$`\\".contains(c) || c == '"' && within == Within::DoubleQuotes;
            if self.sees("\\") && self.rest()[1..].starts_with(escaped) {
                self.at += 1;
            }
            script.push(&self.take_char());
        }
        let (block, error) = self.nested(|parser| Ok(super::parse(&script, parser.depth)))?;
        error.map_or_else(|| Ok(Part::Substitution(Rc::new(block), span)), Err)
    }

    /// Whether a `((` here closes with `))`, and so is not two subshells.
    pub(super) fn sees_arithmetic(&self) -> bool {
        const LOOKAHEAD: usize = 1024;
        let Some(inside) = self.rest().strip_prefix("((") else {
            return false;
        };
        let mut open = 1;
        let close = inside.bytes().take(LOOKAHEAD).position(|b| {
            open += i32::from(b == b'(') - i32::from(b == b')');
            open == 0
        });
        close.is_none_or(|close| inside[close..].starts_with("))"))
    }

    pub(super) fn arithmetic(&mut self) -> Outcome<Word> {
        self.at += 2;
        let word = self.nested(|parser| parser.word(Within::Arithmetic))?;
        self.expect("))")?;
        Ok(word)
    }
}
