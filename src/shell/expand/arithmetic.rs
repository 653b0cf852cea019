//! `$((...))`.

use crate::shell::limits::Outcome;
use crate::shell::machine::{Key, Machine};
use crate::shell::partial::{any_of, both, integer, is_unknown, runtime, undecided};
use crate::shell::syntax::{Part, name_length};
use crate::value::Text;

/// `None` is an unknown number, or an error.
type Number = Option<i64>;

/// Binary operators with their precedence, longer spellings first.
const OPERATORS: [(&str, u8); 21] = [
    ("**", 14),
    ("<<", 11),
    (">>", 11),
    ("<=", 10),
    (">=", 10),
    ("==", 9),
    ("!=", 9),
    ("&&", 5),
    ("||", 4),
    ("*", 13),
    ("/", 13),
    ("%", 13),
    ("+", 12),
    ("-", 12),
    ("<", 10),
    (">", 10),
    ("&", 8),
    ("^", 7),
    ("|", 6),
    ("?", 3),
    (",", 1),
];
const ASSIGNMENT: u8 = 2;
const UNARY: u8 = 15;

impl Machine<'_> {
    pub(super) fn arithmetic(&mut self, word: &[Part]) -> Outcome<Text> {
        self.descend()?;
        let expression = self.quoted_text(word)?;
        self.ascend();
        self.calculate(&expression)
    }

    pub(in crate::shell) fn number(&mut self, word: &[Part]) -> Outcome<Number> {
        self.arithmetic(word).map(|result| integer(&result))
    }

    pub(in crate::shell) fn calculate(&mut self, expression: &Text) -> Outcome<Text> {
        self.budget.bytes(32 * expression.len())?;
        let mut calculation = Calculation {
            machine: self,
            expression,
            rest: expression.raw().trim(),
            runs: Some(true),
            secret: false,
        };
        let number = if calculation.rest.is_empty() {
            Some(0)
        } else {
            calculation.binary(0)?
        };
        let number = number.filter(|_| calculation.rest.is_empty());
        Ok(calculation.spell(number))
    }
}

struct Calculation<'a, 'host> {
    machine: &'a mut Machine<'host>,
    expression: &'a Text,
    rest: &'a str,
    /// Whether the operand being read is evaluated, as the right side of `&&` may not be.
    runs: Option<bool>,
    secret: bool,
}

impl Calculation<'_, '_> {
    fn spell(&self, number: Number) -> Text {
        let text = number.map_or_else(
            || undecided(self.expression),
            |number| self.expression.derive(&number.to_string()),
        );
        if self.secret {
            text.into_secret()
        } else {
            text
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn binary(&mut self, weakest: u8) -> Outcome<Number> {
        self.machine.descend()?;
        let mut left = self.unary()?;
        loop {
            self.rest = self.rest.trim_start();
            let next = OPERATORS
                .iter()
                .find(|(sign, _)| self.rest.starts_with(sign));
            let Some(&(sign, strength)) = next.filter(|(_, strength)| *strength >= weakest) else {
                self.machine.ascend();
                return Ok(left);
            };
            self.eat(sign);
            let truth = left.map(|left| left != 0);
            let untruth = truth.map(|truth| !truth);
            left = match sign {
                "&&" => both(
                    truth,
                    self.only_if(truth, strength + 1)?.map(|right| right != 0),
                )
                .map(i64::from),
                "||" => any_of(
                    truth,
                    self.only_if(untruth, strength + 1)?.map(|right| right != 0),
                )
                .map(i64::from),
                "?" => {
                    let (then, colon) = (self.only_if(truth, 0)?, self.eat(":"));
                    let otherwise = self.only_if(untruth, strength)?;
                    truth
                        .filter(|_| colon)
                        .and_then(|truth| if truth { then } else { otherwise })
                }
                "," => self.binary(ASSIGNMENT)?,
                _ => apply(sign, left, self.binary(strength + u8::from(sign != "**"))?),
            };
        }
    }

    fn only_if(&mut self, condition: Option<bool>, weakest: u8) -> Outcome<Number> {
        let outer = self.runs;
        self.runs = both(outer, condition);
        let number = self.binary(weakest);
        self.runs = outer;
        number
    }

    fn unary(&mut self) -> Outcome<Number> {
        self.rest = self.rest.trim_start();
        for (sign, change) in [("++", 1), ("--", -1)] {
            if self
                .rest
                .strip_prefix(sign)
                .is_some_and(|name| name_length(name) > 0)
            {
                self.eat(sign);
                return self.variable(Some(change));
            }
        }
        if self.eat("(") {
            let (number, closed) = (self.binary(0)?, self.eat(")"));
            return Ok(number.filter(|_| closed));
        }
        if let Some(sign) = ["-", "+", "!", "~"].into_iter().find(|sign| self.eat(sign)) {
            return Ok(self.binary(UNARY)?.map(|number| match sign {
                "-" => number.wrapping_neg(),
                "!" => i64::from(number == 0),
                "~" => !number,
                _ => number,
            }));
        }
        if name_length(self.rest) > 0 {
            return self.variable(None);
        }
        let length = self
            .rest
            .find(|c: char| !c.is_ascii_alphanumeric() && !"#_".contains(c) && !is_unknown(c));
        let literal;
        (literal, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        Ok(parse_literal(literal))
    }

    /// A variable, and any assignment to it. `step` is a `++` or `--` that came before.
    fn variable(&mut self, step: Option<i64>) -> Outcome<Number> {
        let name = self.expression.part(&self.rest[..name_length(self.rest)]);
        self.rest = &self.rest[name.len()..];
        let mut key = Some(Key::Index(0));
        if let Some((index, rest)) = self
            .rest
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
        {
            self.rest = rest;
            key = self.machine.key(&name, &self.expression.part(index))?;
        }
        self.rest = self.rest.trim_start();
        let after = |sign: &str| {
            self.rest
                .strip_prefix(sign)
                .is_some_and(|rest| rest.starts_with('=') && !rest.starts_with("=="))
        };
        let assigns = ["", "+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|"]
            .into_iter()
            .find(|sign| after(sign));
        let old = if assigns == Some("") {
            None
        } else {
            self.read(&name, key.as_ref())?
        };
        let (result, stored) = if let Some(step) = step {
            (apply("+", old, Some(step)), apply("+", old, Some(step)))
        } else if let Some(sign) = assigns {
            self.rest = &self.rest[sign.len() + 1..];
            let right = self.binary(ASSIGNMENT)?;
            let new = if sign.is_empty() {
                right
            } else {
                apply(sign, old, right)
            };
            (new, new)
        } else if let Some(sign) = ["++", "--"].into_iter().find(|sign| self.eat(sign)) {
            (old, apply(&sign[1..], old, Some(1)))
        } else {
            return Ok(old);
        };
        if self.runs != Some(false) {
            let value = self.spell(stored.filter(|_| self.runs.is_some()));
            self.machine.set_item(&name, key, value);
        }
        Ok(result)
    }

    fn read(&mut self, name: &Text, key: Option<&Key>) -> Outcome<Number> {
        let value = match key {
            _ if self.runs == Some(false) => return Ok(None),
            Some(key) => self.machine.visible(name).get(key),
            None => Some(runtime()),
        };
        let Some(text) = value else {
            return Ok(Some(0));
        };
        // A value is itself an expression.
        self.secret |= text.is_secret();
        self.machine.budget.bytes(64)?;
        if text.known().is_none() {
            Ok(None)
        } else {
            self.machine.calculate(&text).map(|result| integer(&result))
        }
    }
}

fn parse_literal(literal: &str) -> Number {
    let (radix, digits) = match (literal.split_once('#'), literal.as_bytes()) {
        (Some((radix, digits)), _) => (
            radix
                .parse()
                .ok()
                .filter(|radix| (2..=36).contains(radix))?,
            digits,
        ),
        (_, [b'0', b'x' | b'X', ..]) => (16, &literal[2..]),
        (_, [b'0', ..]) => (8, literal),
        _ => (10, literal),
    };
    i64::from_str_radix(digits, radix).ok()
}

fn apply(sign: &str, left: Number, right: Number) -> Number {
    let (a, b) = (left?, right?);
    Some(match sign {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "**" => a.wrapping_pow(b.try_into().ok()?),
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "&" => a & b,
        "^" => a ^ b,
        "|" => a | b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        _ => (a != b).into(),
    })
}
