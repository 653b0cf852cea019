//! `{a,b}` and `{0..2}`.

use crate::shell::limits::Outcome;
use crate::shell::machine::{Dialect, Machine};
use crate::shell::partial::undecided;
use crate::shell::syntax::{Part, Word};
use crate::value::Text;

/// The first brace expression of a word: its parts, and what it stands for.
struct Expression {
    open: usize,
    close: usize,
    choices: Vec<Word>,
}

fn bare(part: &Part) -> Option<&Text> {
    if let Part::Bare(text) = part {
        Some(text)
    } else {
        None
    }
}

/// Makes each unquoted brace and comma a part of its own.
fn separate(word: &[Part]) -> Word {
    let mut parts = Word::new();
    for part in word {
        let Some(text) = bare(part) else {
            parts.push(part.clone());
            continue;
        };
        for piece in text.raw().split_inclusive(['{', ',', '}']) {
            let before = piece.trim_end_matches(['{', ',', '}']);
            let pieces = [before, &piece[before.len()..]]
                .into_iter()
                .filter(|piece| !piece.is_empty());
            parts.extend(pieces.map(|piece| Part::Bare(text.part(piece))));
        }
    }
    parts
}

impl Machine<'_> {
    /// The words that one with braces stands for.
    pub(super) fn braces(&mut self, word: &[Part]) -> Outcome<Option<Vec<Word>>> {
        if self.context.dialect == Dialect::Dash
            || !word
                .iter()
                .filter_map(bare)
                .any(|text| text.raw().contains('{'))
        {
            return Ok(None);
        }
        let (mut pending, mut done) = (vec![separate(word)], Vec::new());
        while let Some(word) = pending.pop() {
            let Some(Expression {
                open,
                close,
                mut choices,
            }) = self.expression(&word)?
            else {
                done.push(word);
                continue;
            };
            if self.context.dialect == Dialect::Sh {
                // Whether it expands depends on which shell `sh` is.
                choices = vec![
                    bare(&word[open])
                        .map(|brace| Part::Bare(undecided(brace)))
                        .into_iter()
                        .collect(),
                ];
            }
            let length = |part| match part {
                &Part::Bare(ref text) | &Part::Quoted(ref text) => 128 + text.len(),
                _ => 64,
            };
            self.budget.bytes(
                word.iter()
                    .map(length)
                    .sum::<usize>()
                    .saturating_mul(choices.len()),
            )?;
            pending.extend(
                choices
                    .iter()
                    .rev()
                    .map(|choice| [&word[..open], choice, &word[close + 1..]].concat()),
            );
        }
        Ok(Some(done))
    }

    fn expression(&mut self, word: &[Part]) -> Outcome<Option<Expression>> {
        let sign = |at: usize| bare(&word[at]).map_or("", Text::raw);
        for open in (0..word.len()).filter(|&at| sign(at) == "{") {
            self.budget.bytes(8 * word.len())?;
            let (mut depth, mut start, mut choices) = (0, open + 1, Vec::new());
            for at in open..word.len() {
                depth += i32::from(sign(at) == "{") - i32::from(sign(at) == "}");
                if depth == 0 || depth == 1 && sign(at) == "," {
                    choices.push(word[start..at].to_vec());
                    start = at + 1;
                }
                if depth == 0 {
                    if choices.len() == 1 {
                        choices = self.sequence(&word[open + 1..at])?;
                    }
                    if choices.is_empty() {
                        break;
                    }
                    return Ok(Some(Expression {
                        open,
                        close: at,
                        choices,
                    }));
                }
            }
        }
        Ok(None)
    }

    fn sequence(&mut self, inside: &[Part]) -> Outcome<Vec<Word>> {
        let [Part::Bare(text)] = inside else {
            return Ok(Vec::new());
        };
        let (first, last, step) = match text.raw().splitn(4, "..").collect::<Vec<_>>()[..] {
            [first, last] => (first, last, Ok(1)),
            [first, last, step] => (first, last, step.parse::<i32>()),
            _ => return Ok(Vec::new()),
        };
        let (from, to, letters) = match (
            first.parse::<i32>(),
            last.parse::<i32>(),
            first.as_bytes(),
            last.as_bytes(),
        ) {
            (Ok(from), Ok(to), ..) => (i64::from(from), i64::from(to), false),
            (_, _, [from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
                (i64::from(*from), i64::from(*to), true)
            }
            _ => return Ok(Vec::new()),
        };
        let Ok(step) = step.map(|step| i64::from(step).abs().max(1)) else {
            return Ok(Vec::new());
        };
        let padded = [first, last]
            .iter()
            .any(|bound| bound.len() > 1 && bound.trim_start_matches('-').starts_with('0'));
        let width = if padded {
            first.len().max(last.len()).min(32)
        } else {
            0
        };
        let count = (to - from).abs() / step + 1;
        self.budget.steps(count as usize)?;
        let values = (0..count).map(|n| from + n * step * (to - from).signum());
        let spell = |value: i64| {
            if letters {
                char::from(value as u8).to_string()
            } else {
                format!("{value:0width$}")
            }
        };
        Ok(values
            .map(|value| vec![Part::Quoted(text.derive(&spell(value)))])
            .collect())
    }
}
