//! `$name` and `${...}`.

use std::rc::Rc;

use super::cursor::{Parser, name_length};
use super::words::Within;
use super::{Index, Occurrence, Operation, Parameter, Part, Word};
use crate::shell::limits::Outcome;
use crate::shell::partial::is_unknown;

fn is_special(c: char) -> bool {
    c.is_ascii_digit() || "@*#?$!-".contains(c) || is_unknown(c)
}

impl Parser<'_> {
    pub(super) fn plain_parameter(&mut self) -> Option<Part> {
        let name = match name_length(self.rest()) {
            0 => self
                .peek()
                .is_some_and(is_special)
                .then(|| self.take_char())?,
            length => self.take(length),
        };
        let operation = Operation::Value;
        Some(Part::Parameter(Rc::new(Parameter {
            name,
            index: None,
            indirect: false,
            operation,
        })))
    }

    pub(super) fn braced_parameter(&mut self, within: Within) -> Outcome<Part> {
        let length = !self.sees("#}") && self.eat("#");
        let indirect = !self.sees("!}") && self.eat("!");
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || is_unknown(c);
        let name = match self.rest().find(|c| !in_name(c)) {
            Some(0) if self.peek().is_some_and(is_special) => self.take_char(),
            length => self.take(length.unwrap_or(0)),
        };
        let index = if self.sees("[@]") || self.sees("[*]") {
            Some(Index::All {
                joined: self.take(3).raw() == "[*]",
            })
        } else {
            self.subscript()?.map(Index::One)
        };
        let mut operation = if length {
            Operation::Length
        } else {
            self.operation(within)?
        };
        if !self.sees("}") || name.is_empty() {
            self.word(Within::Until("}"))?;
            operation = Operation::Unsupported;
        }
        self.expect("}")?;
        Ok(Part::Parameter(Rc::new(Parameter {
            name,
            index,
            indirect,
            operation,
        })))
    }

    fn operation(&mut self, within: Within) -> Outcome<Operation> {
        let colon = self.eat(":");
        match self.peek() {
            Some(sign @ ('-' | '=' | '?' | '+')) => {
                self.at += 1;
                let inner = if within.is_quoted() {
                    Within::QuotedDefault
                } else {
                    Within::Until("}")
                };
                self.word(inner)
                    .map(|word| Operation::Default { sign, colon, word })
            }
            _ if colon => self.slice(),
            Some(sign @ ('#' | '%')) => {
                let (suffix, longest) = (sign == '%', self.doubled(sign));
                let pattern = self.word(Within::Until("}"));
                pattern.map(|pattern| Operation::Trim {
                    suffix,
                    longest,
                    pattern,
                })
            }
            Some('/') => self.replacement(),
            Some(sign @ ('^' | ',')) => Ok(Operation::Case {
                upper: sign == '^',
                all: self.doubled(sign),
            }),
            _ => Ok(Operation::Value),
        }
    }

    /// Passes one or two of `sign`, and says whether there were two.
    fn doubled(&mut self, sign: char) -> bool {
        self.at += 1;
        self.eat(sign.encode_utf8(&mut [0; 4]))
    }

    fn slice(&mut self) -> Outcome<Operation> {
        let offset = self.word(Within::Until(":}"))?;
        Ok(Operation::Slice(offset, self.last_operand(":")?))
    }

    fn replacement(&mut self) -> Outcome<Operation> {
        let which = if self.doubled('/') {
            Occurrence::Every
        } else if self.eat("#") {
            Occurrence::Prefix
        } else if self.eat("%") {
            Occurrence::Suffix
        } else {
            Occurrence::First
        };
        let mut pattern = Word::new();
        if which == Occurrence::Every && self.sees("/") {
            pattern.push(Part::Quoted(self.take(1)));
        }
        pattern.extend(self.word(Within::Until("/}"))?);
        let with = self.last_operand("/")?.unwrap_or_default();
        Ok(Operation::Replace {
            which,
            pattern,
            with,
        })
    }

    fn last_operand(&mut self, separator: &str) -> Outcome<Option<Word>> {
        self.eat(separator)
            .then(|| self.word(Within::Until("}")))
            .transpose()
    }
}
