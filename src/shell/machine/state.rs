//! What is true at one point of a script, on every path that reaches it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::files::Entry;
use super::variables::{Key, Variable};
use crate::shell::limits::{Budget, weight};
use crate::shell::partial::either;
use crate::shell::syntax::Node;
use crate::value::{Environment, Span, Text, Unknown};

#[derive(Clone, Copy, PartialEq, Default)]
pub(in crate::shell) enum Status {
    Code(i32),
    /// Not zero.
    Failure,
    #[default]
    Unknown,
}

impl Status {
    pub(in crate::shell) const OK: Self = Self::Code(0);

    pub(in crate::shell) fn success(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self == Self::OK)
    }

    pub(super) fn either(self, other: Self) -> Self {
        match (self.success(), other.success()) {
            _ if self == other => self,
            (Some(false), Some(false)) => Self::Failure,
            _ => Self::Unknown,
        }
    }
}

impl From<Option<bool>> for Status {
    fn from(success: Option<bool>) -> Self {
        success.map_or(Self::Unknown, |success| Self::Code((!success).into()))
    }
}

#[derive(Clone, Copy, Default)]
pub(in crate::shell) struct Options {
    pub(in crate::shell) export_all: bool,
    pub(in crate::shell) exit_on_error: bool,
    pub(in crate::shell) unset_is_error: bool,
    pub(in crate::shell) no_glob: bool,
    pub(in crate::shell) null_glob: bool,
    pub(in crate::shell) pipefail: bool,
}

/// The commands that one `&` started.
#[derive(Clone, PartialEq)]
pub(in crate::shell) struct Job {
    pub(in crate::shell) commands: std::ops::Range<usize>,
    /// Where the `&` was written. `$!` carries this span, which is how `kill` finds the job.
    pub(in crate::shell) span: Option<Span>,
}

pub(in crate::shell) type Table<T> = Rc<BTreeMap<String, Rc<T>>>;

/// The default is the state that no path reaches. Copies share their tables until one changes.
#[derive(Clone, Default)]
pub(in crate::shell) struct State {
    pub(in crate::shell) reached: bool,
    pub(in crate::shell) status: Status,
    /// Something such as `set -e` may have ended the shell before this point.
    pub(in crate::shell) may_have_failed: bool,
    pub(in crate::shell) options: Options,
    pub(in crate::shell) variables: Table<Variable>,
    /// Holds no variables, only the prefixes under which unseen ones may exist.
    pub(super) unseen: Rc<Environment>,
    /// What `local` hid in the current function.
    pub(in crate::shell) hidden: Table<Option<Rc<Variable>>>,
    pub(in crate::shell) functions: Table<Node>,
    pub(in crate::shell) arguments: Rc<Variable>,
    pub(in crate::shell) cwd: Rc<Text>,
    pub(super) files: Table<Entry>,
    /// Output being captured and input not yet read.
    pub(super) streams: BTreeMap<usize, Rc<Text>>,
    pub(in crate::shell) jobs: Rc<Vec<Job>>,
    /// The number, from 1, of the last command that every path to here has run.
    pub(super) last: usize,
    /// The same, over only the paths on which the last status is not a failure.
    pub(super) last_if_ok: Option<usize>,
}

impl State {
    /// Moves the state out, and leaves the unreached one.
    pub(super) fn take(&mut self) -> Box<Self> {
        Box::new(std::mem::take(self))
    }

    pub(in crate::shell) fn variable(&self, name: &str) -> Rc<Variable> {
        self.variables.get(name).cloned().unwrap_or_else(|| {
            let mut absent = Variable::default();
            if self.unseen.may_hide(name) {
                absent.forget(Unknown::Unseen.into());
            }
            Rc::new(absent)
        })
    }

    pub(in crate::shell) fn value(&self, name: &str) -> Option<Text> {
        self.variable(name).get(&Key::Index(0))
    }

    /// Puts back a variable that was hidden, or its absence.
    pub(super) fn restore(&mut self, name: &str, saved: Option<Rc<Variable>>) {
        let variables = Rc::make_mut(&mut self.variables);
        match saved {
            Some(saved) => variables.insert(name.to_owned(), saved),
            None => variables.remove(name),
        };
    }

    /// After code that we cannot see, any variable may have any value.
    pub(in crate::shell) fn forget_variables(&mut self) {
        Rc::make_mut(&mut self.unseen).open("");
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            // A library that left these two changed would break the script that loads it.
            if !variable.readonly && name != "IFS" && name != "HOSTNAME" {
                Rc::make_mut(variable).forget(Unknown::Unseen.into());
            }
        }
    }

    pub(in crate::shell) fn environment(&self) -> Environment {
        let mut environment = (*self.unseen).clone();
        for (name, variable) in self.variables.iter() {
            if variable.exported
                && !variable.array
                && let Some(value) = variable.get(&Key::Index(0))
            {
                environment.set(name, value, variable.place);
            }
        }
        environment
    }

    /// Whether another round of a loop would start from the same state.
    pub(super) fn same(&self, other: &Self) -> bool {
        fn tables<T>(a: &Table<T>, b: &Table<T>, same: impl Fn(&T, &T) -> bool) -> bool {
            a.keys().eq(b.keys())
                && a.values()
                    .zip(b.values())
                    .all(|(a, b)| Rc::ptr_eq(a, b) || same(a, b))
        }
        let mut streams = self.streams.iter();
        tables(&self.variables, &other.variables, Variable::same)
            && tables(&self.files, &other.files, Entry::same)
            && self.arguments.same(&other.arguments)
            && self.cwd.raw() == other.cwd.raw()
            && streams.all(|(id, a)| other.streams.get(id).is_none_or(|b| a.raw() == b.raw()))
    }

    /// Makes this state stand for the paths of `other` too. `earlier` gives, for each command's
    /// number, the last command that always runs before it.
    pub(super) fn join(&mut self, other: &Self, earlier: &[usize], budget: &mut Budget) {
        if !other.reached {
            return;
        }
        if !self.reached {
            return self.clone_from(other);
        }
        self.join_history(other, earlier);
        budget.owe(
            16 * (self.variables.len() + self.files.len() + self.functions.len() + self.jobs.len())
                + earlier.len() / 8,
        );
        let before = self.clone();
        for name in differing(&before.variables, &other.variables) {
            let (a, b) = (before.variable(name), other.variable(name));
            budget.owe(a.weight() + b.weight());
            self.restore(name, Some(Rc::new(a.either(&b))));
        }
        for path in differing(&before.files, &other.files) {
            let entry = Entry::either(before.files.get(path), other.files.get(path), budget);
            Rc::make_mut(&mut self.files).insert(path.clone(), Rc::new(entry));
        }
        if !Rc::ptr_eq(&self.arguments, &other.arguments) {
            budget.owe(self.arguments.weight() + other.arguments.weight());
            self.arguments = Rc::new(self.arguments.either(&other.arguments));
        }
        join_text(&mut self.cwd, &other.cwd, budget);
        self.join_streams(other, budget);
        add_missing(&mut self.functions, &other.functions);
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            // A function with two bodies counts as an external command.
            let has_one_body = |name: &String, body: &mut Rc<Node>| {
                other
                    .functions
                    .get(name)
                    .is_none_or(|other| Rc::ptr_eq(body, other))
            };
            Rc::make_mut(&mut self.functions).retain(has_one_body);
        }
        add_missing(&mut self.hidden, &other.hidden);
        if other.unseen.may_hide("") {
            self.unseen = Rc::clone(&other.unseen);
        }
        if self.jobs != other.jobs {
            budget.owe(self.jobs.len() * other.jobs.len());
            let others = other.jobs.iter().filter(|job| !before.jobs.contains(job));
            Rc::make_mut(&mut self.jobs).extend(others.cloned());
        }
        self.options.exit_on_error &= other.options.exit_on_error;
        self.options.unset_is_error &= other.options.unset_is_error;
        self.options.null_glob |= other.options.null_glob;
        self.options.export_all |= other.options.export_all;
        self.options.pipefail |= other.options.pipefail;
    }

    pub(super) fn join_streams(&mut self, other: &Self, budget: &mut Budget) {
        self.streams.retain(|id, text| {
            other
                .streams
                .get(id)
                .map(|other| join_text(text, other, budget))
                .is_some()
        });
    }

    fn join_history(&mut self, other: &Self, earlier: &[usize]) {
        let common = |mut a: usize, mut b: usize| {
            while a != b {
                (a, b) = (a.min(b), earlier[a.max(b)]);
            }
            a
        };
        let if_ok = |state: &Self| {
            (state.status.success() != Some(false)).then(|| state.last_if_ok.unwrap_or(state.last))
        };
        self.last_if_ok = match (if_ok(self), if_ok(other)) {
            (Some(a), Some(b)) => Some(common(a, b)),
            (a, b) => a.or(b),
        };
        self.last = common(self.last, other.last);
        self.status = self.status.either(other.status);
        self.may_have_failed |= other.may_have_failed;
    }
}

fn join_text(text: &mut Rc<Text>, other: &Rc<Text>, budget: &mut Budget) {
    if !Rc::ptr_eq(text, other) {
        budget.owe(weight(text) + weight(other));
        *text = Rc::new(either(text, other));
    }
}

fn differing<'a, T>(a: &'a Table<T>, b: &'a Table<T>) -> Vec<&'a String> {
    if Rc::ptr_eq(a, b) {
        return Vec::new();
    }
    let changed = a
        .iter()
        .filter(|(name, a)| b.get(*name).is_none_or(|b| !Rc::ptr_eq(a, b)));
    changed
        .map(|(name, _)| name)
        .chain(b.keys().filter(|name| !a.contains_key(*name)))
        .collect()
}

fn add_missing<T>(table: &mut Table<T>, other: &Table<T>) {
    if !Rc::ptr_eq(table, other) {
        for (name, value) in other.iter() {
            Rc::make_mut(table)
                .entry(name.clone())
                .or_insert_with(|| Rc::clone(value));
        }
    }
}
