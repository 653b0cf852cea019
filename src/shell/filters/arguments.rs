//! Short options and operands, as `getopt` reads them.

use crate::value::Text;

#[derive(Default)]
pub(in crate::shell) struct Arguments {
    options: Vec<(char, Text)>,
    pub(in crate::shell) operands: Vec<Text>,
    has_others: bool,
}

impl Arguments {
    /// `letters` lists the options, with a colon after each that takes a value. `None` if there
    /// is any other option.
    pub(in crate::shell) fn parse(words: &[Text], letters: &str) -> Option<Self> {
        Some(Self::parse_loosely(words, letters)).filter(|parsed| !parsed.has_others)
    }

    /// Takes any option that is not listed as one without a value.
    pub(in crate::shell) fn parse_loosely(words: &[Text], letters: &str) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.raw().as_bytes() {
                b"--" => parsed.operands.extend(words.by_ref().cloned()),
                [b'-', b'-', ..] => parsed.has_others = true,
                [b'-', _, ..] => {
                    for (at, letter) in word.raw().char_indices().skip(1).take(16) {
                        let listed = letters.split_once(letter).filter(|_| letter != ':');
                        parsed.has_others |= listed.is_none();
                        if listed.is_some_and(|(_, after)| after.starts_with(':')) {
                            let attached = Some(word.slice(at + 1..word.len()))
                                .filter(|rest| !rest.is_empty());
                            parsed.options.push((
                                letter,
                                attached
                                    .or_else(|| words.next().cloned())
                                    .unwrap_or_default(),
                            ));
                            break;
                        }
                        parsed.options.push((letter, Text::default()));
                    }
                }
                _ => parsed.operands.push(word.clone()),
            }
        }
        parsed
    }

    pub(in crate::shell) fn values(&self, letter: char) -> impl Iterator<Item = &Text> {
        self.options
            .iter()
            .filter(move |(found, _)| *found == letter)
            .map(|(_, value)| value)
    }

    pub(in crate::shell) fn value(&self, letter: char) -> Option<&Text> {
        self.values(letter).last()
    }

    pub(in crate::shell) fn has(&self, letter: char) -> bool {
        self.values(letter).next().is_some()
    }
}
