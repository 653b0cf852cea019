//! `${name#pattern}` and the other operations on a value.

use std::ops::Range;

use super::parameters::Value;
use crate::shell::limits::Outcome;
use crate::shell::machine::Machine;
use crate::shell::partial::{Words, blur, is_unknown, undecided};
use crate::shell::pattern::{Extent, Found, Pattern};
use crate::shell::syntax::{Occurrence, Operation, Parameter, Part};
use crate::value::Text;

impl Machine<'_> {
    pub(super) fn operate(&mut self, parameter: &Parameter, value: Value) -> Outcome<Value> {
        match &parameter.operation {
            Operation::Value | Operation::Default { .. } | Operation::Unsupported => Ok(value),
            Operation::Length => Ok(Value::One(length(&parameter.name, &value))),
            Operation::Slice(offset, length) => {
                self.slice(parameter, value, offset, length.as_deref())
            }
            Operation::Case { upper, all } => {
                each(value, |text| Ok(change_case(text, *upper, *all)))
            }
            Operation::Trim {
                suffix,
                longest,
                pattern,
            } => {
                let pattern = self.pattern(pattern)?;
                let extent = if *longest {
                    Extent::Longest
                } else {
                    Extent::Shortest
                };
                each(value, |text| {
                    self.replace_end(text, &pattern, *suffix, extent, &Text::default())
                })
            }
            Operation::Replace {
                which,
                pattern,
                with,
            } => {
                let (pattern, with) = (self.pattern(pattern)?, self.text(with)?);
                each(value, |text| self.replace(text, &pattern, *which, &with))
            }
        }
    }

    fn replace_end(
        &mut self,
        text: &Text,
        pattern: &Pattern,
        suffix: bool,
        extent: Extent,
        with: &Text,
    ) -> Outcome<Text> {
        let scan = if suffix {
            Pattern::suffix
        } else {
            Pattern::prefix
        };
        self.budget.text(with)?;
        Ok(match scan(pattern, text.raw(), extent, &mut self.budget)? {
            Found::Yes(length) if suffix => {
                Text::join([&text.slice(0..text.len() - length), with], "")
            }
            Found::Yes(length) => Text::join([with, &text.slice(length..text.len())], ""),
            Found::No => text.clone(),
            Found::Undecided => undecided(text),
        })
    }

    fn replace(
        &mut self,
        text: &Text,
        pattern: &Pattern,
        which: Occurrence,
        with: &Text,
    ) -> Outcome<Text> {
        if matches!(which, Occurrence::Prefix | Occurrence::Suffix) {
            return self.replace_end(
                text,
                pattern,
                which == Occurrence::Suffix,
                Extent::Longest,
                with,
            );
        }
        let (mut replaced, mut done) = (Text::default(), 0);
        while !pattern.0.is_empty() {
            match pattern.find(text.raw(), done, &mut self.budget)? {
                // What `&` means here changed in bash 5.2.
                Found::Yes(range) if !with.raw().contains('&') => {
                    self.budget.text(with)?;
                    replaced.push(&text.slice(done..range.start));
                    replaced.push(with);
                    done = range.end;
                    if which == Occurrence::First || range.is_empty() || done == text.len() {
                        break;
                    }
                }
                Found::No => break,
                _ => return Ok(undecided(text)),
            }
        }
        replaced.push(&text.slice(done..text.len()));
        Ok(replaced)
    }

    fn slice(
        &mut self,
        parameter: &Parameter,
        value: Value,
        offset: &[Part],
        length: Option<&[Part]>,
    ) -> Outcome<Value> {
        let offset = self.number(offset)?;
        let length = length.map_or(Ok(Some(i64::MAX)), |length| self.number(length))?;
        let unknown = undecided(&parameter.name);
        let Value::List { mut words, joined } = value else {
            return each(value, |text| {
                Ok(offset
                    .zip(length)
                    .and_then(|(offset, length)| substring(text, offset, length))
                    .unwrap_or_else(|| unknown.clone()))
            });
        };
        if parameter.index.is_none() {
            words
                .items
                .insert(0, Text::clone(&self.context.script_name));
        }
        let is_dense = parameter.index.is_none()
            || self.visible(&parameter.name).next_index() == words.items.len() as i64;
        let range = offset
            .zip(length)
            .and_then(|(offset, length)| window(words.items.len(), offset, length));
        match range.filter(|_| is_dense && !words.vague) {
            Some(range) => words.items = words.items[range].to_vec(),
            None => {
                words = Words {
                    items: vec![unknown],
                    vague: true,
                }
            }
        }
        Ok(Value::List { words, joined })
    }
}

fn each(value: Value, mut change: impl FnMut(&Text) -> Outcome<Text>) -> Outcome<Value> {
    Ok(match value {
        Value::Unset => Value::Unset,
        Value::One(text) => Value::One(change(&text)?),
        Value::List { words, joined } => {
            let items = words.items.iter().map(change).collect::<Outcome<_>>()?;
            Value::List {
                words: Words { items, ..words },
                joined,
            }
        }
    })
}

fn length(name: &Text, value: &Value) -> Text {
    match value {
        Value::Unset => name.derive("0"),
        // Whether bytes or characters are counted depends on the shell and the locale.
        Value::One(text) if text.raw().is_ascii() => text.derive(&text.len().to_string()),
        Value::List { words, .. } if !words.vague => name.derive(&words.items.len().to_string()),
        _ => undecided(name),
    }
}

/// The part of `size` items that an offset and a length select; negative ones count from the end.
fn window(size: usize, offset: i64, length: i64) -> Option<Range<usize>> {
    let size = size as i64;
    let start = if offset < 0 { size + offset } else { offset };
    if !(0..=size).contains(&start) {
        return Some(0..0);
    }
    let end = if length < 0 {
        size + length
    } else {
        start.saturating_add(length).min(size)
    };
    (start <= end).then_some(start as usize..end as usize)
}

fn substring(text: &Text, offset: i64, length: i64) -> Option<Text> {
    let raw = text.raw();
    let range = window(raw.len(), offset, length)?;
    // Each end must be counted over ASCII only, from the side that it is counted from.
    let counted = |at: usize, from_end: bool| {
        if from_end {
            raw.as_bytes()[at..].is_ascii()
        } else {
            raw.as_bytes()[..at].is_ascii()
        }
    };
    let end_is_known = length == i64::MAX || counted(range.end, length < 0 || offset < 0);
    (raw.is_ascii() || !range.is_empty() && counted(range.start, offset < 0) && end_is_known)
        .then(|| text.slice(range))
}

fn change_case(text: &Text, upper: bool, all: bool) -> Text {
    let text = blur(text, |_| upper);
    let end = if all {
        text.len()
    } else {
        text.raw().ceil_char_boundary(1)
    };
    let start = &text.raw()[..end];
    if !all && start.starts_with(is_unknown) {
        return text;
    }
    let changed = if upper {
        start.to_ascii_uppercase()
    } else {
        start.to_ascii_lowercase()
    };
    Text::join([&text.derive(&changed), &text.slice(end..text.len())], "")
}
