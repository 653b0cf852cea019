//! From words as written to the text that they stand for.

mod arithmetic;
mod braces;
mod fields;
mod operations;
mod parameters;

use super::limits::Outcome;
use super::machine::Machine;
use super::partial::{Words, runtime};
use super::pattern::Pattern;
use super::syntax::{Part, Word};
use crate::value::{Text, Unknown};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// Written without quotes: a wildcard, but not split.
    Bare,
    /// The result of an unquoted expansion: a wildcard, and split.
    Expanded,
    Quoted,
    /// The boundary between two items of a list.
    Break,
}

#[derive(Default)]
struct Pieces {
    items: Vec<(Quoting, Text)>,
    /// A list of unknown length went in.
    vague: bool,
}

impl Pieces {
    fn joined(&self) -> Text {
        Text::join(self.items.iter().map(|(_, text)| text), "")
    }

    /// Each character, and whether it was quoted.
    fn characters(&self) -> impl Iterator<Item = (char, bool)> {
        self.items.iter().flat_map(|(quoting, text)| {
            text.raw()
                .chars()
                .map(move |c| (c, *quoting == Quoting::Quoted))
        })
    }
}

impl Machine<'_> {
    /// Expands and splits the words of a command.
    pub(super) fn words(&mut self, words: &[Word]) -> Outcome<Words> {
        let mut fields = Words::default();
        for word in words {
            match self.braces(word)? {
                Some(variants) => variants
                    .iter()
                    .try_for_each(|word| self.add_fields(word, &mut fields)),
                None => self.add_fields(word, &mut fields),
            }?;
        }
        Ok(fields)
    }

    fn add_fields(&mut self, word: &[Part], fields: &mut Words) -> Outcome {
        let pieces = self.pieces(word, Quoting::Bare)?;
        self.split_fields(pieces, fields)
    }

    /// Expands a word that is not split.
    pub(super) fn text(&mut self, word: &[Part]) -> Outcome<Text> {
        self.pieces(word, Quoting::Bare)
            .map(|pieces| pieces.joined())
    }

    pub(super) fn quoted_text(&mut self, word: &[Part]) -> Outcome<Text> {
        self.pieces(word, Quoting::Quoted)
            .map(|pieces| pieces.joined())
    }

    fn pattern(&mut self, word: &[Part]) -> Outcome<Pattern> {
        let (chars, quoted): (Vec<_>, Vec<_>) =
            self.pieces(word, Quoting::Bare)?.characters().unzip();
        let brackets = chars.iter().filter(|&&c| c == '[').count();
        self.budget.bytes(32 * chars.len() + 1024 * brackets)?;
        // Extended patterns such as `+([0-9])` are not modelled.
        if (1..chars.len())
            .any(|at| chars[at] == '(' && !quoted[at] && "?*+@!".contains(chars[at - 1]))
        {
            return Ok(Pattern::glob(&[Unknown::Runtime.to_char()], &[true]));
        }
        Ok(Pattern::glob(&chars, &quoted))
    }

    pub(super) fn matches(&mut self, subject: &Text, word: &[Part]) -> Outcome<Option<bool>> {
        self.pattern(word)?.matches(subject.raw(), &mut self.budget)
    }

    /// The right side of `=~`, in which quoted characters stand for themselves.
    pub(super) fn regex_source(&mut self, word: &[Part]) -> Outcome<String> {
        let mut source = String::new();
        for (c, quoted) in self.pieces(word, Quoting::Bare)?.characters() {
            source.extend((quoted && ".[\\()*+?{|^$".contains(c)).then_some('\\'));
            source.push(c);
        }
        Ok(source)
    }

    fn pieces(&mut self, word: &[Part], quoting: Quoting) -> Outcome<Pieces> {
        let mut pieces = Pieces::default();
        self.expand(word, quoting, &mut pieces)?;
        if let Some((Quoting::Bare, first)) = pieces.items.first_mut()
            && (first.raw().starts_with("~/") || first.raw() == "~" && word.len() == 1)
        {
            let home = self.state.value("HOME").unwrap_or_else(runtime);
            self.budget.text(&home)?;
            *first = Text::join([&home, &first.slice(1..first.len())], "");
        }
        Ok(pieces)
    }

    /// `quoting` is what unquoted literal text counts as here.
    fn expand(&mut self, word: &[Part], quoting: Quoting, out: &mut Pieces) -> Outcome {
        let result = if quoting == Quoting::Quoted {
            quoting
        } else {
            Quoting::Expanded
        };
        for part in word {
            match part {
                Part::Bare(text) => self.add(out, quoting, text),
                Part::Quoted(text) => self.add(out, Quoting::Quoted, text),
                Part::DoubleQuoted(inner) if inner.is_empty() => {
                    self.add(out, Quoting::Quoted, &Text::default())
                }
                Part::DoubleQuoted(inner) => self.expand(inner, Quoting::Quoted, out),
                Part::Parameter(parameter) => self.parameter(parameter, result, out),
                _ => self
                    .computed(part)
                    .and_then(|text| self.add(out, result, &text)),
            }?;
        }
        Ok(())
    }

    fn computed(&mut self, part: &Part) -> Outcome<Text> {
        match part {
            Part::Substitution(block, span) => self.capture(block).map(|output| {
                let trimmed = output.part(output.raw().trim_end_matches('\n'));
                match trimmed.span() {
                    None if !trimmed.is_secret() => Text::new(trimmed.raw(), *span),
                    _ => trimmed,
                }
            }),
            Part::Pipe {
                block,
                readable: true,
            } => self.capture(block).map(|output| self.pipe_path(output)),
            Part::Pipe { block, .. } => self.capture(block).map(|_| "/dev/fd/0".into()),
            Part::Arithmetic(word) => self.arithmetic(word),
            _ => Ok(runtime()),
        }
    }

    fn add(&mut self, out: &mut Pieces, quoting: Quoting, text: &Text) -> Outcome {
        self.budget.text(text)?;
        out.items.push((quoting, text.clone()));
        Ok(())
    }
}
