//! The language of `sed`.

use super::{Attempt, Fault, supported};
use crate::shell::limits::Budget;
use crate::shell::regex::Regex;
use crate::value::Text;

pub(super) enum Address {
    Every,
    Lines(usize, usize),
    Last,
    Matching(Regex),
}

pub(super) enum Piece {
    Literal(Text),
    Group(usize),
}

pub(super) enum Action {
    Substitute {
        regex: Regex,
        with: Vec<Piece>,
        occurrence: usize,
        global: bool,
        print: bool,
    },
    Delete,
    Print,
    Quit,
}

pub(super) struct Instruction {
    pub(super) address: Address,
    pub(super) negated: bool,
    pub(super) action: Action,
}

pub(super) fn parse(
    script: &Text,
    extended: bool,
    budget: &mut Budget,
) -> Attempt<Vec<Instruction>> {
    budget.bytes(32 * script.len())?;
    ScriptParser {
        script,
        rest: script.raw(),
        extended,
        budget,
    }
    .instructions()
}

struct ScriptParser<'a> {
    script: &'a Text,
    rest: &'a str,
    extended: bool,
    budget: &'a mut Budget,
}

impl<'a> ScriptParser<'a> {
    fn next(&mut self) -> Attempt<char> {
        let c = supported(self.rest.chars().next())?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest
            .trim_start_matches(' ')
            .strip_prefix(c)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn run_of(&mut self, test: fn(char) -> bool) -> &'a str {
        let run;
        (run, self.rest) = self
            .rest
            .split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        run
    }

    fn delimited(&mut self, delimiter: char) -> Attempt<&'a str> {
        let start = self.rest;
        loop {
            let length = start.len() - self.rest.len();
            match self.next()? {
                c if c == delimiter => return Ok(&start[..length]),
                '\\' => drop(self.next()?),
                _ => {}
            }
        }
    }

    fn regex(&mut self, source: &str, ignore_case: bool) -> Attempt<Regex> {
        supported(
            Regex::new(source, self.extended, ignore_case, self.budget)?
                .filter(|_| !source.is_empty()),
        )
    }

    fn instructions(&mut self) -> Attempt<Vec<Instruction>> {
        let mut instructions = Vec::new();
        loop {
            self.run_of(|c| c == ';' || c.is_whitespace());
            if self.rest.is_empty() {
                return Ok(instructions);
            }
            let (address, negated) = (self.address()?, self.eat('!'));
            self.run_of(|c| c == ' ');
            let action = match self.next()? {
                's' => self.substitution()?,
                'd' => Action::Delete,
                'p' => Action::Print,
                'q' => Action::Quit,
                _ => return Err(Fault::Unsupported),
            };
            instructions.push(Instruction {
                address,
                negated,
                action,
            });
        }
    }

    fn address(&mut self) -> Attempt<Address> {
        if self.eat('$') {
            return Ok(Address::Last);
        } else if self.eat('/') {
            let source = self.delimited('/')?;
            return self.regex(source, false).map(Address::Matching);
        }
        let Ok(first) = self.run_of(|c| c.is_ascii_digit()).parse() else {
            return Ok(Address::Every);
        };
        let last = match self.eat(',') {
            false => first,
            true if self.eat('$') => usize::MAX,
            true => supported(self.run_of(|c| c.is_ascii_digit()).parse().ok())?,
        };
        Ok(Address::Lines(first, last.max(first)))
    }

    fn substitution(&mut self) -> Attempt<Action> {
        let delimiter = self.next()?;
        let (source, mut written) = (self.delimited(delimiter)?, self.delimited(delimiter)?);
        let flags = self.run_of(|c| "gpiI".contains(c) || c.is_ascii_digit());
        let mut with = Vec::new();
        while let Some(at) = written.find(['\\', '&']) {
            with.push(Piece::Literal(self.script.part(&written[..at])));
            let escaped = written[at..]
                .strip_prefix('\\')
                .and_then(|rest| rest.chars().next());
            let end = at + 1 + escaped.map_or(0, char::len_utf8);
            let spelled = self.script.part(&written[at + 1..end]);
            with.push(match escaped {
                None => Piece::Group(0),
                Some(digit @ '0'..='9') => Piece::Group(digit as usize - '0' as usize),
                Some('n') => Piece::Literal(spelled.derive("\n")),
                Some('t') => Piece::Literal(spelled.derive("\t")),
                Some(letter) if letter.is_ascii_alphabetic() => return Err(Fault::Unsupported),
                Some(_) => Piece::Literal(spelled),
            });
            written = &written[end..];
        }
        with.push(Piece::Literal(self.script.part(written)));
        Ok(Action::Substitute {
            regex: self.regex(source, flags.contains(['i', 'I']))?,
            with,
            occurrence: flags
                .trim_matches(char::is_alphabetic)
                .parse()
                .unwrap_or(1)
                .max(1),
            global: flags.contains('g'),
            print: flags.contains('p'),
        })
    }
}
