//! Whole lines of an input, as they may be printed.

use super::locate::{collect_secrets, secrets_around};
use super::run::Inputs;
use super::{Input, Settings};
use crate::k8s::Store;
use crate::value::{FileId, Span};

/// A line of an input, with its line end.
pub(crate) struct Line {
    pub(crate) text: String,
    /// Each character of a secret is replaced by `*`.
    pub(crate) masked: String,
}

pub(crate) fn lines(bytes: &[u8]) -> Vec<Line> {
    let inputs = Inputs::decode(
        vec![Input::new("", bytes)],
        Vec::new(),
        &Settings::default(),
    );
    let store = Store::new(&inputs.sources, &[], true);
    let texts = inputs
        .sources
        .iter()
        .flat_map(|source| source.text.split_inclusive('\n'));
    let mut start = 0;
    texts
        .map(|text| {
            let masked = masked(text, start, &store);
            start += text.len();
            Line {
                text: text.to_owned(),
                masked,
            }
        })
        .collect()
}

fn masked(line: &str, start: usize, store: &Store) -> String {
    let is_filler = |c: char| c.is_whitespace() || "-,[]{}\u{feff}".contains(c);
    let text = &store.source(FileId(0)).text;
    let mut secrets = secrets_around(text, start..start + line.trim_end().len());
    let content = line.trim_start_matches(is_filler);
    if !content.is_empty() && !content.starts_with('#') {
        let (first, end) = (
            line.len() - content.len(),
            line.trim_end_matches(is_filler).len(),
        );
        let object_at =
            |at: usize| store.object_at(Span::new(FileId(0), start + at..start + at + 1));
        // The line may end in a comment, which lies outside its object.
        let last = object_at(end - 1).map(|object| object.span());
        match object_at(first).filter(|object| last.is_none_or(|last| last == object.span())) {
            Some(object) => {
                let window = start..start + line.len();
                collect_secrets(
                    &object.node,
                    object.kind() == "Secret",
                    &window,
                    &mut secrets,
                );
            }
            // Nothing is known about text that is not of one Kubernetes object.
            None => secrets.push(start + first..start + end),
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut secrets = secrets.iter().peekable();
    let hide = |(at, c): (usize, char)| {
        while secrets.next_if(|secret| secret.end <= start + at).is_some() {}
        let is_secret = secrets
            .peek()
            .is_some_and(|secret| secret.start <= start + at);
        if is_secret && !c.is_whitespace() {
            '*'
        } else {
            c
        }
    };
    line.char_indices().map(hide).collect()
}
