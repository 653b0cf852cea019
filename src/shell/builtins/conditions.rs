//! `test`, `[` and `[[ ]]`.

use crate::shell::File;
use crate::shell::limits::Outcome;
use crate::shell::machine::{Dialect, Machine, Status, Variable};
use crate::shell::partial::{Words, any_of, both, integer, is_empty, not, runtime};
use crate::shell::pattern::Found;
use crate::shell::regex::Regex;
use crate::shell::syntax::{Part, Test};
use crate::value::Text;

type Truth = Option<bool>;

/// What `test` returns when it is misused.
const ERROR: Status = Status::Code(2);

impl Machine<'_> {
    pub(in crate::shell) fn test(&mut self, argv: &Words, bracket: bool) -> Outcome<Status> {
        let mut arguments = &argv.items[1..];
        if bracket {
            match arguments.split_last() {
                Some((last, inside)) if last.raw() == "]" => arguments = inside,
                _ => return Ok(if argv.vague { Status::Unknown } else { ERROR }),
            }
        }
        self.test_words(arguments)
    }

    fn test_words(&mut self, words: &[Text]) -> Outcome<Status> {
        self.descend()?;
        self.budget.bytes(8 * words.len())?;
        let status = match words {
            [] => Status::Code(1),
            [only] => not(is_empty(only)).into(),
            [left, sign, right] if is_comparison(sign.raw()) => {
                self.compare(left, sign.raw(), right)
            }
            _ => self.compound_test(words)?,
        };
        self.ascend();
        Ok(status)
    }

    fn compound_test(&mut self, words: &[Text]) -> Outcome<Status> {
        let connective = |sign: &str| {
            let mut open = 0;
            (0..words.len() - 1).find(|&at| {
                open += i32::from(words[at].raw() == "(") - i32::from(words[at].raw() == ")");
                at > 0 && open == 0 && words[at].raw() == sign && words[at - 1].raw() != "!"
            })
        };
        let (or, and) = (connective("-o"), connective("-a"));
        if let Some(at) = or.or(and) {
            let sides = [
                self.test_words(&words[..at])?,
                self.test_words(&words[at + 1..])?,
            ];
            let combine = if or.is_some() { any_of } else { both };
            // Shells differ in whether an error on one side spoils the other.
            return Ok(if sides.contains(&ERROR) {
                Status::Unknown
            } else {
                combine(sides[0].success(), sides[1].success()).into()
            });
        }
        Ok(match words {
            [bang, rest @ ..] if bang.raw() == "!" => match self.test_words(rest)? {
                ERROR => ERROR,
                status => not(status.success()).into(),
            },
            [open, inside @ .., close] if (open.raw(), close.raw()) == ("(", ")") => {
                self.test_words(inside)?
            }
            [sign, operand] if sign.len() == 2 && sign.raw().starts_with('-') => {
                self.unary_test(sign.raw(), operand).into()
            }
            _ if words.iter().any(Text::is_opaque) => Status::Unknown,
            _ => ERROR,
        })
    }

    fn compare(&self, left: &Text, sign: &str, right: &Text) -> Status {
        let known = left.known().zip(right.known());
        match sign {
            "==" if self.context.dialect == Dialect::Dash => return ERROR,
            "=" | "==" => left.equals(right),
            "!=" => not(left.equals(right)),
            "<" => known.map(|(left, right)| left < right),
            ">" => known.map(|(left, right)| left > right),
            "-nt" | "-ot" | "-ef" => None,
            _ => match integer(left).zip(integer(right)) {
                None if known.is_some() => return ERROR,
                numbers => numbers.map(|(left, right)| match sign {
                    "-eq" => left == right,
                    "-ne" => left != right,
                    "-lt" => left < right,
                    "-le" => left <= right,
                    "-gt" => left > right,
                    _ => left >= right,
                }),
            },
        }
        .into()
    }

    fn unary_test(&mut self, sign: &str, operand: &Text) -> Truth {
        match sign {
            "-z" => return is_empty(operand),
            "-n" => return not(is_empty(operand)),
            "-v" if operand.raw().contains('[') => return None,
            "-v" => {
                return self
                    .state
                    .value(operand.known()?)
                    .map_or(Some(false), |value| is_empty(&value).map(|_| true));
            }
            "-t" | "-o" => return None,
            _ => {}
        }
        match (sign, self.file(operand)) {
            (_, File::Unknown) => None,
            (_, File::Absent) => Some(false),
            ("-e" | "-a", _) => Some(true),
            ("-d" | "-f", file) => {
                Some(matches!(file, File::Directory | File::EmptyDirectory) == (sign == "-d"))
            }
            ("-s", File::Content(content)) => not(is_empty(&content)),
            ("-r", File::Content(_)) => Some(true),
            _ => None,
        }
    }

    pub(in crate::shell) fn double_brackets(&mut self, test: &Test) -> Outcome<Truth> {
        match test {
            Test::Any(tests) => self.until_decided(tests, true),
            Test::All(tests) => self.until_decided(tests, false),
            Test::Not(test) => self.double_brackets(test).map(not),
            Test::Unary(sign, word) => self
                .text(word)
                .map(|operand| self.unary_test(sign, &operand)),
            Test::Binary(left, sign, right) => self.binary_test(left, sign, right),
        }
    }

    /// Evaluates tests until one comes out as `decisive`.
    fn until_decided(&mut self, tests: &[Test], decisive: bool) -> Outcome<Truth> {
        let mut truth = Some(!decisive);
        for test in tests {
            let mut next = None;
            if truth.is_some() {
                next = self.double_brackets(test)?;
            } else {
                self.perhaps(|machine| machine.double_brackets(test).map(|found| next = found))?;
            }
            if next == Some(decisive) {
                return Ok(next);
            }
            truth = truth.and(next);
        }
        Ok(truth)
    }

    fn binary_test(&mut self, left: &[Part], sign: &str, right: &[Part]) -> Outcome<Truth> {
        let left = self.text(left)?;
        match sign {
            "=" | "==" => self.matches(&left, right),
            "!=" => self.matches(&left, right).map(not),
            "=~" => self
                .regex_source(right)
                .and_then(|source| self.rematch(&left, &source)),
            "<" | ">" | "-nt" | "-ot" | "-ef" => self
                .text(right)
                .map(|right| self.compare(&left, sign, &right).success()),
            _ => {
                let right = self.text(right)?;
                let (left, right) = (self.calculate(&left)?, self.calculate(&right)?);
                Ok(self.compare(&left, sign, &right).success())
            }
        }
    }

    fn rematch(&mut self, subject: &Text, source: &str) -> Outcome<Truth> {
        let (found, truth) = match Regex::new(source, true, false, &mut self.budget)? {
            Some(regex) => match regex.find(subject.raw(), 0, true, &mut self.budget)? {
                Found::Undecided => (
                    Found::Undecided,
                    regex.is_match(subject.raw(), &mut self.budget)?,
                ),
                found => (found.clone(), found.truth()),
            },
            None => (Found::Undecided, None),
        };
        let words = match found {
            Found::Yes(groups) => Words {
                items: groups
                    .into_iter()
                    .map(|group| subject.slice(group.unwrap_or(0..0)))
                    .collect(),
                vague: false,
            },
            Found::No => Words::default(),
            Found::Undecided => Words {
                items: vec![runtime()],
                vague: true,
            },
        };
        self.update(&"BASH_REMATCH".into(), |variable| {
            *variable = Variable {
                array: true,
                ..Variable::list(words)
            }
        });
        Ok(truth)
    }
}

fn is_comparison(sign: &str) -> bool {
    matches!(
        sign,
        "=" | "=="
            | "!="
            | "<"
            | ">"
            | "-eq"
            | "-ne"
            | "-lt"
            | "-le"
            | "-gt"
            | "-ge"
            | "-nt"
            | "-ot"
            | "-ef"
    )
}
