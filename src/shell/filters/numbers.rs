//! `seq` and `expr`.

use super::{Attempt, Fault, supported};
use crate::shell::machine::{Machine, Status};
use crate::shell::partial::{integer, is_empty, undecided};
use crate::shell::pattern::Found;
use crate::shell::regex::Regex;
use crate::value::Text;

fn numbers(operands: &[Text]) -> Attempt<Vec<i64>> {
    match operands.iter().find(|operand| operand.known().is_none()) {
        Some(unknown) => Err(Fault::Undecided(undecided(unknown))),
        None => operands
            .iter()
            .map(|operand| supported(integer(operand)))
            .collect(),
    }
}

impl Machine<'_> {
    pub(super) fn seq(&mut self, mut arguments: &[Text]) -> Attempt {
        let (mut separator, mut format, mut padded) = (Text::from("\n"), Text::from("%g"), false);
        while let Some(option) = arguments
            .first()
            .filter(|word| word.raw().starts_with('-') && integer(word).is_none())
        {
            arguments = &arguments[1..];
            let attached = Some(option.slice(2..option.len())).filter(|value| !value.is_empty());
            let mut value = || {
                supported(
                    attached
                        .clone()
                        .or_else(|| arguments.split_off_first().cloned()),
                )
            };
            match option.raw().get(..2) {
                Some("-s") => separator = value()?,
                Some("-f") => format = value()?,
                Some("-w") => padded = true,
                _ => return Err(Fault::Unsupported),
            }
        }
        let (first, step, last) = match numbers(arguments)?[..] {
            [last] => (1, 1, last),
            [first, last] => (first, 1, last),
            [first, step, last] if step != 0 => (first, step, last),
            _ => return Err(Fault::Unsupported),
        };
        let (before, after) = supported(
            format
                .raw()
                .split_once("%g")
                .or(format.raw().split_once("%.0f")),
        )?;
        let width = if padded {
            arguments.iter().map(Text::len).max().unwrap_or(0).min(32)
        } else {
            0
        };
        let origin = Text::join(arguments, " ");
        let values = std::iter::successors(Some(first), |value| value.checked_add(step));
        let mut items = Vec::new();
        for value in values.take_while(|value| {
            if step > 0 {
                *value <= last
            } else {
                *value >= last
            }
        }) {
            self.budget.steps(1)?;
            self.budget
                .bytes(128 + format.len() + separator.len() + origin.len())?;
            items.extend((value != first).then(|| separator.clone()));
            items.extend([
                format.part(before),
                origin.derive(&format!("{value:0width$}")),
                format.part(after),
            ]);
        }
        if items.is_empty() {
            Ok(Status::OK)
        } else {
            self.emit_line(Text::join(&items, ""))
        }
    }

    pub(super) fn expr(&mut self, arguments: &[Text]) -> Attempt {
        let origin = Text::join(arguments, " ");
        let result = match arguments {
            [keyword, text] if keyword.raw() == "length" && text.raw().is_ascii() => {
                text.derive(&text.len().to_string())
            }
            [text, sign, pattern] if sign.raw() == ":" => self.anchored_match(text, pattern)?,
            [keyword, text, pattern] if keyword.raw() == "match" => {
                self.anchored_match(text, pattern)?
            }
            [left, sign, right] if matches!(sign.raw(), "=" | "!=") && integer(left).is_none() => {
                let equal = left
                    .equals(right)
                    .ok_or_else(|| Fault::Undecided(undecided(&origin)))?;
                origin.derive(if equal == (sign.raw() == "=") {
                    "1"
                } else {
                    "0"
                })
            }
            _ => {
                let mut expression = String::new();
                let mut wants_number = true;
                for word in arguments {
                    match word.raw() {
                        sign @ ("(" | ")") => expression.push_str(sign),
                        "+" | "-" | "*" | "/" | "%" | "<" | ">" | "<=" | ">=" | "!=" | "="
                            if !wants_number =>
                        {
                            expression.push_str(if word.raw() == "=" { "==" } else { word.raw() });
                            wants_number = true;
                        }
                        _ => {
                            expression.push_str(&format!(
                                "({})",
                                numbers(std::slice::from_ref(word))?[0]
                            ));
                            wants_number = false;
                        }
                    }
                }
                self.calculate(&origin.derive(&expression))?
            }
        };
        let truth = is_empty(&result).map(|empty| !empty && integer(&result) != Some(0));
        self.emit_line(result).map(|_| truth.into())
    }

    fn anchored_match(&mut self, text: &Text, pattern: &Text) -> Attempt<Text> {
        let source = format!("^{}", pattern.raw().trim_start_matches('^'));
        let regex = supported(Regex::new(&source, false, false, &mut self.budget)?)?;
        Ok(
            match (
                regex.find(text.raw(), 0, true, &mut self.budget)?,
                source.contains("\\("),
            ) {
                (Found::Yes(groups), true) => {
                    text.slice(groups.get(1).cloned().flatten().unwrap_or(0..0))
                }
                (Found::Yes(groups), false) if text.raw().is_ascii() => {
                    text.derive(&groups[0].clone().map_or(0, |whole| whole.len()).to_string())
                }
                (Found::No, grouped) => text.derive(if grouped { "" } else { "0" }),
                _ => undecided(text),
            },
        )
    }
}
