//! `read` and `mapfile`.

use crate::shell::filters::Arguments;
use crate::shell::limits::Outcome;
use crate::shell::machine::{Machine, Status, Variable};
use crate::shell::partial::{Words, first_word, is_opaque, runtime, undecided};
use crate::value::Text;

impl Machine<'_> {
    pub(super) fn read(&mut self, arguments: &[Text]) -> Outcome<Status> {
        let Some(parsed) = Arguments::parse(arguments, "rsea:d:p:t:n:N:u:") else {
            return Ok(Status::Unknown);
        };
        let delimiter = parsed
            .value('d')
            .map_or('\n', |value| value.raw().chars().next().unwrap_or('\0'));
        let input = if "nNu".chars().any(|option| parsed.has(option)) {
            runtime()
        } else {
            self.read_input()?
        };
        let (mut record, rest) = match input.split_once(delimiter) {
            Some((record, rest)) => (record, Some(rest)),
            None => (input, None),
        };
        let mut status = Some(rest.is_some());
        if record.is_opaque() || !parsed.has('r') && record.raw().contains('\\') {
            // It is unknown where the line ends.
            status = status.filter(|&found| found);
            let known = record
                .raw()
                .find(|c| is_opaque(c) || c == '\\')
                .unwrap_or(0);
            record = Text::join([&record.slice(0..known), &undecided(&record)], "");
            self.unread_input(runtime());
        } else {
            self.unread_input(rest.unwrap_or_default());
        }
        if let Some(array) = parsed.value('a') {
            let words = self.read_fields(&record, usize::MAX)?;
            self.update(array, |variable| {
                *variable = Variable {
                    array: true,
                    ..Variable::list(words)
                }
            });
        } else if parsed.operands.is_empty() {
            self.set(&"REPLY".into(), record);
        } else {
            let fields = self.read_fields(&record, parsed.operands.len())?;
            let mut shifted = false;
            let mut values = fields.items.into_iter();
            for name in &parsed.operands {
                let value = values.next().unwrap_or_default();
                let value = if shifted {
                    undecided(&record)
                } else {
                    first_word(&value)
                };
                shifted |= value.is_opaque();
                self.set(name, value);
            }
        }
        Ok(status.into())
    }

    /// Splits a line into at most `most` fields, the last of which takes all that is left.
    fn read_fields(&mut self, record: &Text, most: usize) -> Outcome<Words> {
        let separators = self.separators();
        let (blank, any) = (|c| separators.blank(c), |c| separators.any(c));
        let record = if most == 1 {
            record.clone()
        } else {
            separators.blur(record)
        };
        let mut rest = record.raw().trim_matches(blank);
        let mut items = Vec::new();
        while !rest.is_empty() {
            self.budget.bytes(128)?;
            let (field, after) = rest.split_at(rest.find(any).unwrap_or(rest.len()));
            let after = after.trim_start_matches(blank);
            let after = after
                .strip_prefix(any)
                .unwrap_or(after)
                .trim_start_matches(blank);
            if items.len() + 1 == most && !after.is_empty() {
                items.push(record.part(rest));
                break;
            }
            items.push(record.part(field));
            rest = after;
        }
        Ok(Words {
            items,
            vague: record.is_opaque(),
        })
    }

    pub(super) fn read_array(&mut self, arguments: &[Text]) -> Outcome<Status> {
        let (input, mut words) = (self.read_input()?, Words::default());
        match Arguments::parse(arguments, "t").filter(|_| !input.is_opaque()) {
            Some(parsed) => {
                for line in input.raw().split_inclusive('\n') {
                    self.budget.bytes(128)?;
                    words.items.push(input.part(if parsed.has('t') {
                        line.trim_end_matches('\n')
                    } else {
                        line
                    }));
                }
            }
            None => {
                words = Words {
                    items: vec![undecided(&input)],
                    vague: true,
                }
            }
        }
        let name = arguments
            .last()
            .filter(|name| !name.raw().starts_with('-'))
            .cloned();
        self.update(&name.unwrap_or_else(|| "MAPFILE".into()), |variable| {
            *variable = Variable {
                array: true,
                ..Variable::list(words)
            }
        });
        Ok(Status::OK)
    }
}
