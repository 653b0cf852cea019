//! Reading variables and parameters.

use std::rc::Rc;

use super::{Pieces, Quoting};
use crate::shell::limits::{Outcome, Stop};
use crate::shell::machine::{Key, Machine, Status, Variable};
use crate::shell::partial::{Words, integer, is_empty, runtime, undecided};
use crate::shell::syntax::{Index, Operation, Parameter, Part, name_length};
use crate::value::Text;

/// What a shell sets by itself.
const AUTOMATIC: [&str; 21] = [
    "$",
    "-",
    "_",
    "BASH",
    "BASHPID",
    "EPOCHREALTIME",
    "EPOCHSECONDS",
    "EUID",
    "FUNCNAME",
    "GROUPS",
    "HOSTTYPE",
    "LINENO",
    "MACHTYPE",
    "OSTYPE",
    "PIPESTATUS",
    "PPID",
    "RANDOM",
    "SECONDS",
    "SHELL",
    "SHLVL",
    "UID",
];

pub(super) enum Value {
    Unset,
    One(Text),
    List { words: Words, joined: bool },
}

impl Value {
    /// Whether `${name-word}` takes the word, or with `colon`, `${name:-word}`.
    fn is_missing(&self, colon: bool) -> Option<bool> {
        let of = |text: &Text| is_empty(text).map(|empty| empty && colon);
        match self {
            Self::Unset => Some(true),
            Self::One(text) => of(text),
            Self::List { words, .. } if words.items.is_empty() => Some(true),
            Self::List { words, .. } if words.items.len() > 1 && !words.vague => Some(false),
            Self::List { words, .. } => of(&Text::join(&words.items, "")),
        }
    }
}

impl Machine<'_> {
    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoting: Quoting,
        out: &mut Pieces,
    ) -> Outcome {
        // A plain `$name` is not a level of nesting.
        let nests = parameter.index.is_some() || !matches!(parameter.operation, Operation::Value);
        if nests {
            self.descend()?;
        }
        let mut value = self.read_parameter(parameter)?;
        if let Operation::Default { sign, colon, word } = &parameter.operation {
            match (value.is_missing(*colon), sign) {
                (Some(true), '?') => return Err(Stop::ShellError),
                (None, '?') => self.state.may_have_failed = true,
                (Some(true), '-') | (Some(false), '+') => {
                    value = Value::Unset;
                    self.expand(word, quoting, out)?;
                }
                (Some(true), '=') => value = self.assign_default(&parameter.name, word)?,
                (None, '-' | '+' | '=') => {
                    value = self.undecided_default(&parameter.name, *sign, word, value)?
                }
                _ => {}
            }
        } else if matches!(value, Value::Unset) && self.state.options.unset_is_error {
            return Err(Stop::ShellError);
        } else {
            value = self.operate(parameter, value)?;
        }
        if nests {
            self.ascend();
        }
        self.add_value(value, quoting, out)
    }

    fn assign_default(&mut self, name: &Text, word: &[Part]) -> Outcome<Value> {
        let text = self.text(word)?;
        self.set(name, text.clone());
        Ok(Value::One(text))
    }

    fn undecided_default(
        &mut self,
        name: &Text,
        sign: char,
        word: &[Part],
        value: Value,
    ) -> Outcome<Value> {
        // The value is wholly unknown either way, so only the word's side effects matter.
        if !word
            .iter()
            .all(|part| matches!(part, Part::Bare(_) | Part::Quoted(_)))
        {
            self.perhaps(|machine| machine.text(word).map(drop))?;
        }
        Ok(if sign == '+' {
            Value::One(undecided(name))
        } else {
            value
        })
    }

    fn add_value(&mut self, value: Value, quoting: Quoting, out: &mut Pieces) -> Outcome {
        let (words, joined) = match value {
            Value::Unset => return self.add(out, quoting, &Text::default()),
            Value::One(text) => return self.add(out, quoting, &text),
            Value::List { words, joined } => (words, joined && quoting == Quoting::Quoted),
        };
        let between = if joined {
            (quoting, self.separators().first())
        } else {
            (Quoting::Break, " ".into())
        };
        out.vague |= words.vague && !joined;
        if joined {
            self.add(out, quoting, &Text::default())?;
        }
        for (at, item) in words.items.iter().enumerate() {
            out.items.extend((at > 0).then(|| between.clone()));
            self.add(out, quoting, item)?;
        }
        Ok(())
    }

    fn read_parameter(&mut self, parameter: &Parameter) -> Outcome<Value> {
        let name = &parameter.name;
        if name.known().is_none() || matches!(parameter.operation, Operation::Unsupported) {
            return Ok(Value::One(undecided(name)));
        }
        let value = match &parameter.index {
            None => self.named(name),
            Some(Index::All { joined }) => self.all_items(name, parameter.indirect, *joined),
            Some(Index::One(word)) => {
                let index = self.quoted_text(word)?;
                self.item(name, &index)?
            }
        };
        let value = match value {
            Value::One(target) if parameter.indirect => self.indirect(&target)?,
            value => value,
        };
        match &value {
            Value::Unset => {}
            Value::One(text) => self.budget.text(text)?,
            Value::List { words, .. } => words
                .items
                .iter()
                .try_for_each(|text| self.budget.text(text))?,
        }
        Ok(value)
    }

    fn indirect(&mut self, target: &Text) -> Outcome<Value> {
        if target.known().is_none() {
            return Ok(Value::One(undecided(target)));
        }
        let (name, rest) = target.raw().split_at(name_length(target.raw()));
        match rest
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(all @ ("@" | "*")) => Ok(self.all_items(&target.part(name), false, all == "*")),
            Some(index) => self.item(&target.part(name), &target.part(index)),
            None => Ok(self.named(target)),
        }
    }

    fn all_items(&self, name: &Text, keys: bool, joined: bool) -> Value {
        let variable = self.visible(name);
        let mut words = variable.words();
        // Bash keeps an associative array in the order of its hash table.
        if variable.associative && words.items.len() > 1 || keys && words.vague {
            words.items.fill(undecided(name));
        } else if keys {
            let spell = |key: &Key| match key {
                Key::Index(index) => name.derive(&index.to_string()),
                Key::Name(key) => name.derive(key),
            };
            words.items = variable.items.keys().map(spell).collect();
        }
        Value::List { words, joined }
    }

    pub(super) fn item(&mut self, name: &Text, index: &Text) -> Outcome<Value> {
        Ok(match self.key(name, index)? {
            Some(key) => self
                .visible(name)
                .get(&key)
                .map_or(Value::Unset, Value::One),
            None => Value::One(undecided(name)),
        })
    }

    /// What a subscript of this variable names, if that is known.
    pub(in crate::shell) fn key(&mut self, name: &Text, index: &Text) -> Outcome<Option<Key>> {
        let variable = self.state.variable(name.raw());
        if variable.associative {
            return Ok(index.known().map(|key| Key::Name(key.to_owned())));
        }
        let (end, vague) = (variable.next_index(), variable.vague);
        drop(variable);
        Ok(
            integer(&self.calculate(index)?).and_then(|index| match index {
                0.. => Some(Key::Index(index)),
                _ => (!vague).then_some(Key::Index(end + index)),
            }),
        )
    }

    pub(super) fn visible(&self, name: &Text) -> Rc<Variable> {
        let raw = name.raw();
        Rc::new(match raw {
            _ if self.state.variables.contains_key(raw) => return self.state.variable(raw),
            "PWD" => Variable::scalar(Text::clone(&self.state.cwd)),
            _ if AUTOMATIC.contains(&raw) || raw.starts_with("BASH_") => {
                Variable::unknown(undecided(name))
            }
            _ => return self.state.variable(raw),
        })
    }

    pub(super) fn named(&self, name: &Text) -> Value {
        let arguments = &self.state.arguments;
        let text = match (name.raw(), name.raw().parse::<i64>()) {
            (sign @ ("@" | "*"), _) => {
                return Value::List {
                    words: arguments.words(),
                    joined: sign == "*",
                };
            }
            ("#", _) if arguments.vague => Some(runtime()),
            ("#", _) => Some(name.derive(&arguments.items.len().to_string())),
            ("?", _) => Some(match self.state.status {
                Status::Code(code) => name.derive(&code.to_string()),
                _ => undecided(name),
            }),
            (_, Ok(0)) => Some(Text::clone(&self.context.script_name)),
            (_, Ok(position @ 1..)) => arguments.get(&Key::Index(position - 1)),
            _ => self.visible(name).get(&Key::Index(0)),
        };
        text.map_or(Value::Unset, Value::One)
    }
}
