//! Variables, arrays and positional parameters.

use std::collections::BTreeMap;

use crate::shell::limits::weight;
use crate::shell::partial::{Words, either, first_word, runtime};
use crate::value::{Span, Text};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::shell) enum Key {
    Index(i64),
    Name(String),
}

/// A scalar is an array of one item, and a variable with no items is unset.
#[derive(Clone, Default)]
pub(in crate::shell) struct Variable {
    pub(in crate::shell) items: BTreeMap<Key, Text>,
    /// An opaque item may stand for any number of items.
    pub(in crate::shell) vague: bool,
    pub(in crate::shell) array: bool,
    pub(in crate::shell) associative: bool,
    pub(in crate::shell) exported: bool,
    pub(in crate::shell) integer: bool,
    pub(in crate::shell) readonly: bool,
    /// Where its name was written.
    pub(in crate::shell) place: Option<Span>,
}

impl Variable {
    pub(in crate::shell) fn scalar(value: Text) -> Self {
        Self {
            items: BTreeMap::from([(Key::Index(0), value)]),
            ..Self::default()
        }
    }

    pub(in crate::shell) fn list(words: Words) -> Self {
        let mut list = Self::default();
        list.extend(words);
        list
    }

    /// Any value, or any list of them.
    pub(in crate::shell) fn unknown(value: Text) -> Self {
        Self {
            vague: true,
            ..Self::scalar(value)
        }
    }

    pub(in crate::shell) fn forget(&mut self, value: Text) {
        self.items = Self::scalar(value).items;
        self.vague = true;
    }

    pub(in crate::shell) fn next_index(&self) -> i64 {
        match self.items.last_key_value() {
            Some((Key::Index(last), _)) => last.saturating_add(1),
            _ => 0,
        }
    }

    pub(in crate::shell) fn extend(&mut self, words: Words) {
        self.vague |= words.vague;
        for item in words.items {
            self.items.insert(Key::Index(self.next_index()), item);
        }
    }

    pub(in crate::shell) fn words(&self) -> Words {
        Words {
            items: self.items.values().cloned().collect(),
            vague: self.vague,
        }
    }

    pub(in crate::shell) fn get(&self, key: &Key) -> Option<Text> {
        let shifted = || match key {
            Key::Index(0) => false,
            Key::Index(_) => self.items.range(..key).any(|(_, item)| item.is_opaque()),
            Key::Name(_) => !self.items.contains_key(key),
        };
        if self.vague && shifted() {
            return Some(runtime());
        }
        self.items.get(key).map(if self.vague && !self.associative {
            first_word
        } else {
            Text::clone
        })
    }

    pub(in crate::shell) fn weight(&self) -> usize {
        64 + self.items.values().map(weight).sum::<usize>()
    }

    pub(super) fn same(&self, other: &Self) -> bool {
        (self.vague, self.exported) == (other.vague, other.exported)
            && self.items.keys().eq(other.items.keys())
            && self
                .items
                .values()
                .map(Text::raw)
                .eq(other.items.values().map(Text::raw))
    }

    /// A variable that stands for both.
    pub(super) fn either(&self, other: &Self) -> Self {
        let mut joined = Self {
            items: BTreeMap::new(),
            vague: self.vague || other.vague,
            array: self.array || other.array,
            exported: self.exported || other.exported,
            readonly: self.readonly && other.readonly,
            place: self.place.or(other.place),
            ..*self
        };
        let (a, b) = (self.words().items, other.words().items);
        if self.exported != other.exported && !(a.is_empty() && b.is_empty()) {
            joined.forget(runtime());
        } else if self.same(other) || !joined.vague && self.items.keys().eq(other.items.keys()) {
            let items = a.iter().zip(&b).map(|(a, b)| either(a, b));
            joined.items = self.items.keys().cloned().zip(items).collect();
        } else if self.associative || self.next_index() != a.len() as i64 {
            joined.forget(runtime());
        } else {
            let alike = |(a, b): &(&Text, &Text)| a.raw() == b.raw() && !a.is_opaque();
            let pick = |(a, b)| either(a, b);
            let mut items: Vec<Text> = a.iter().zip(&b).take_while(alike).map(pick).collect();
            let ends = a[items.len()..]
                .iter()
                .rev()
                .zip(b[items.len()..].iter().rev());
            let tail: Vec<Text> = ends.take_while(alike).map(pick).collect();
            items.push(runtime());
            items.extend(tail.into_iter().rev());
            joined.extend(Words { items, vague: true });
        }
        joined
    }
}
