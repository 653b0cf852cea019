//! Assignments, `export`, `local`, `declare` and `unset`.

use std::rc::Rc;

use crate::shell::limits::Outcome;
use crate::shell::machine::{Dialect, Key, Machine, Status, Variable};
use crate::shell::partial::{Words, runtime, undecided};
use crate::shell::syntax::{Assigned, Assignment, Declared, Word};
use crate::value::Text;

/// The right side of an assignment, expanded.
enum Expanded {
    Scalar(Option<Text>, Text),
    Array(Vec<(Option<Text>, Words)>),
}

impl Machine<'_> {
    pub(in crate::shell) fn assign(&mut self, assignment: &Assignment) -> Outcome {
        let value = self.right_side(assignment)?;
        self.store(&assignment.name, assignment.append, value)
    }

    fn right_side(&mut self, assignment: &Assignment) -> Outcome<Expanded> {
        let index = self.subscript(assignment.index.as_ref())?;
        match &assignment.value {
            Assigned::Scalar(word) => self.text(word).map(|text| Expanded::Scalar(index, text)),
            Assigned::Array(elements) => self.elements(elements),
        }
    }

    fn subscript(&mut self, index: Option<&Word>) -> Outcome<Option<Text>> {
        index.map(|index| self.quoted_text(index)).transpose()
    }

    fn elements(&mut self, elements: &[(Option<Word>, Word)]) -> Outcome<Expanded> {
        let mut expanded = Vec::new();
        for (index, word) in elements {
            let words = match index {
                Some(_) => Words {
                    items: vec![self.text(word)?],
                    vague: false,
                },
                None => self.words(std::slice::from_ref(word))?,
            };
            expanded.push((self.subscript(index.as_ref())?, words));
        }
        Ok(Expanded::Array(expanded))
    }

    fn store(&mut self, name: &Text, append: bool, value: Expanded) -> Outcome {
        let elements = match value {
            Expanded::Scalar(index, text) => return self.store_item(name, index, append, text),
            Expanded::Array(elements) => elements,
        };
        self.update(name, |variable| {
            variable.array = true;
            if !append {
                (variable.items, variable.vague) = Default::default();
            }
        });
        for (index, mut words) in elements {
            match index {
                Some(_) => {
                    self.store_item(name, index, false, words.items.pop().unwrap_or_default())?
                }
                None => self.update(name, |variable| variable.extend(words)),
            }
        }
        Ok(())
    }

    fn store_item(
        &mut self,
        name: &Text,
        index: Option<Text>,
        append: bool,
        mut text: Text,
    ) -> Outcome {
        let key = index.map_or(Ok(Some(Key::Index(0))), |index| self.key(name, &index))?;
        let is_integer = self.state.variable(name.raw()).integer;
        if append
            && let Some(old) = key
                .as_ref()
                .and_then(|key| self.state.variable(name.raw()).get(key))
        {
            self.budget.text(&old)?;
            text = Text::join([&old, &text], if is_integer { "+" } else { "" });
        }
        if is_integer {
            text = self.calculate(&text)?;
        }
        self.set_item(name, key, text);
        Ok(())
    }

    /// Sets one item of a variable; with no key, it is unknown which.
    pub(in crate::shell) fn set_item(&mut self, name: &Text, key: Option<Key>, value: Text) {
        match key {
            Some(Key::Index(0)) => self.set(name, value),
            key => self.update(name, |variable| {
                variable.array = true;
                match key.filter(|_| !variable.vague || variable.associative) {
                    Some(key) => drop(variable.items.insert(key, value)),
                    None => variable.forget(undecided(name)),
                }
            }),
        }
    }

    pub(in crate::shell) fn declaration(
        &mut self,
        command: &str,
        declared: &[Declared],
    ) -> Outcome {
        // Every word is expanded before any takes effect.
        let (mut flags, mut settings) = (String::new(), Vec::new());
        for item in declared {
            match item {
                Declared::Assignment(assignment) => {
                    settings.push((
                        assignment.name.clone(),
                        assignment.append,
                        Some(self.right_side(assignment)?),
                    ));
                }
                Declared::Word(word) => self.declared_word(word, &mut flags, &mut settings)?,
            }
        }
        self.state.status = Status::OK;
        if flags.contains(['p', 'F'])
            || flags.contains('f') && command != "export"
            || settings.is_empty()
        {
            self.state.status = if settings.is_empty() {
                Status::OK
            } else {
                Status::Unknown
            };
            return self.print(&runtime());
        }
        settings
            .into_iter()
            .try_for_each(|setting| self.declare(command, &flags, setting))
    }

    fn declared_word(
        &mut self,
        word: &Word,
        flags: &mut String,
        settings: &mut Vec<Setting>,
    ) -> Outcome {
        for field in self.words(std::slice::from_ref(word))?.items {
            match field.split_once('=') {
                _ if field.raw().starts_with(['-', '+']) => {
                    flags.extend(field.raw().chars().take(8))
                }
                Some((name, value)) => {
                    settings.push((name, false, Some(Expanded::Scalar(None, value))))
                }
                None => settings.push((field, false, None)),
            }
        }
        Ok(())
    }

    fn declare(
        &mut self,
        command: &str,
        flags: &str,
        (mut name, append, value): Setting,
    ) -> Outcome {
        if name.known().is_none() {
            self.forget_variables();
            return Ok(());
        }
        if flags.contains('f') {
            name.push_str("%%");
            self.set(&name, Text::default());
        }
        if !matches!(command, "export" | "readonly") && !flags.contains('g') {
            self.make_local(&name);
        }
        let unexported = flags.contains('+') || command == "export" && flags.contains('n');
        self.update(&name, |variable| {
            variable.exported =
                !unexported && (variable.exported || command == "export" || flags.contains('x'));
            variable.associative |= flags.contains('A');
            variable.array |= flags.contains(['a', 'A']);
            variable.integer |= flags.contains('i');
            variable.readonly |= command == "readonly" || flags.contains('r');
        });
        if command != "export" && flags.contains(['n', 'l', 'u']) {
            // References and case conversion are not modelled.
            if let Some(Expanded::Scalar(_, target)) = value.filter(|_| flags.contains('n')) {
                self.update(&target, |variable| variable.forget(runtime()));
            }
            self.update(&name, |variable| variable.forget(runtime()));
            return Ok(());
        }
        value.map_or(Ok(()), |value| self.store(&name, append, value))
    }

    fn make_local(&mut self, name: &Text) {
        if !self.context.in_function || self.state.hidden.contains_key(name.raw()) {
            return;
        }
        let outer = self.state.variables.get(name.raw()).cloned();
        self.budget.owe(8 * self.state.hidden.len());
        Rc::make_mut(&mut self.state.hidden).insert(name.raw().to_owned(), Rc::new(outer));
        let dialect = self.context.dialect;
        self.update(name, |variable| match dialect {
            // Dash keeps the outer value.
            Dialect::Dash => {}
            Dialect::Sh if !variable.items.is_empty() => variable.forget(runtime()),
            _ => {
                *variable = Variable {
                    exported: variable.exported,
                    ..Variable::default()
                }
            }
        });
    }

    pub(super) fn unset(&mut self, arguments: &[Text]) -> Outcome<Status> {
        let functions = arguments.first().is_some_and(|flag| flag.raw() == "-f");
        for name in arguments.iter().filter(|name| !name.raw().starts_with('-')) {
            if functions {
                self.budget.owe(32 * self.state.functions.len());
                Rc::make_mut(&mut self.state.functions).remove(name.raw());
            } else if let Some((array, index)) = name.split_once('[') {
                let key = self.key(&array, &index.part(index.raw().trim_end_matches(']')))?;
                self.update(&array, |variable| match key.filter(|_| !variable.vague) {
                    Some(key) => drop(variable.items.remove(&key)),
                    None => variable.forget(runtime()),
                });
            } else if name.known().is_some() {
                self.update(name, |variable| *variable = Variable::default());
            } else {
                self.forget_variables();
            }
        }
        Ok(Status::OK)
    }
}

/// A name, whether it is appended to, and its value.
type Setting = (Text, bool, Option<Expanded>);
