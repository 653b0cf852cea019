//! Field splitting and pathname expansion.

use super::{Pieces, Quoting};
use crate::shell::File;
use crate::shell::limits::Outcome;
use crate::shell::machine::Machine;
use crate::shell::partial::{Words, blur, undecided};
use crate::value::Text;

/// The characters of `IFS`.
pub(in crate::shell) struct Separators(Text);

impl Separators {
    pub(in crate::shell) fn any(&self, c: char) -> bool {
        self.0.raw().contains(c)
    }

    pub(in crate::shell) fn blank(&self, c: char) -> bool {
        " \t\n".contains(c) && self.any(c)
    }

    /// `text`, made opaque wherever it is unknown whether it splits.
    pub(in crate::shell) fn blur(&self, text: &Text) -> Text {
        match self.0.known() {
            None if !text.is_empty() => undecided(text),
            _ => blur(text, |c| self.any(c)),
        }
    }

    pub(super) fn first(&self) -> Text {
        self.0.slice(0..self.0.raw().ceil_char_boundary(1))
    }
}

#[derive(Default)]
struct Field {
    text: Text,
    started: bool,
    wildcard: bool,
}

impl Field {
    fn push(&mut self, text: &Text, quoting: Quoting) {
        self.started |= quoting == Quoting::Quoted || !text.is_empty();
        self.wildcard |= quoting != Quoting::Quoted && text.raw().contains(['*', '?']);
        self.text.push(text);
    }
}

impl Machine<'_> {
    pub(in crate::shell) fn separators(&self) -> Separators {
        const MOST: usize = 64;
        let value = self
            .state
            .variables
            .get("IFS")
            .and_then(|ifs| ifs.items.values().next());
        Separators(value.map_or_else(
            || " \t\n".into(),
            |ifs| {
                if ifs.len() > MOST {
                    undecided(ifs)
                } else {
                    ifs.clone()
                }
            },
        ))
    }

    pub(super) fn split_fields(&mut self, pieces: Pieces, out: &mut Words) -> Outcome {
        let separators = self.separators();
        let mut field = Field::default();
        // A blank has ended a field, and takes a following `,` with it.
        let mut after_blank = false;
        out.vague |= pieces.vague;
        for (quoting, text) in pieces.items {
            if quoting == Quoting::Break {
                self.end_field(&mut field, out)?;
                continue;
            } else if quoting != Quoting::Expanded {
                out.vague |= quoting == Quoting::Bare && text.is_opaque();
                field.push(&text, quoting);
                continue;
            }
            let text = separators.blur(&text);
            out.vague |= text.is_opaque();
            let mut done = 0;
            for (at, separator) in text.raw().match_indices(|c| separators.any(c)) {
                field.push(&text.slice(done..at), quoting);
                done = at + separator.len();
                if separator.starts_with(|c| separators.blank(c)) {
                    after_blank |= field.started;
                } else {
                    field.started |= !std::mem::take(&mut after_blank);
                }
                self.end_field(&mut field, out)?;
            }
            field.push(&text.slice(done..text.len()), quoting);
        }
        self.end_field(&mut field, out)
    }

    fn end_field(&mut self, field: &mut Field, out: &mut Words) -> Outcome {
        let Field {
            text,
            started,
            wildcard,
        } = std::mem::take(field);
        // Nobody has files named like options or URLs.
        let is_path = !text.raw().starts_with('-') && !text.raw().contains(['=', ':']);
        if !wildcard || !is_path || self.state.options.no_glob {
            out.items.extend(started.then_some(text));
        } else if let Some(matches) = self.matching_paths(&text) {
            out.items.push(matches);
            out.vague = true;
        } else if !self.state.options.null_glob {
            out.items.push(text);
        }
        self.budget.bytes(64)
    }

    /// What a wildcard stands for, unless it can match nothing.
    fn matching_paths(&mut self, pattern: &Text) -> Option<Text> {
        let raw = pattern.raw();
        let end = raw[..raw.find(['*', '?'])?]
            .rfind('/')
            .map_or(0, |slash| slash + 1);
        let mut directory = pattern.slice(0..end);
        match self.file(&Text::join([&directory, &".".into()], "")) {
            File::Directory | File::Unknown => {
                directory.push(&undecided(pattern));
                Some(directory)
            }
            _ => None,
        }
    }
}
