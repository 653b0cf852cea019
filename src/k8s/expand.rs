//! `$(VAR)` references, and `${NAME}` placeholders that a later tool fills.

use super::Store;
use crate::value::{Environment, Text, Unknown};

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The kubelet's expansion: one pass, `$$` becomes `$`, and an undefined reference stays as written.
pub(super) fn expand(text: Text, env: &Environment) -> Text {
    let raw = text.raw();
    if !text.contains('$') {
        return text;
    }
    let (mut expanded, mut copied, mut at) = (Text::default(), 0, 0);
    while let Some(dollar) = memchr::memchr(b'$', &raw.as_bytes()[at..]).map(|found| at + found) {
        let rest = &raw[dollar + 1..];
        let (end, value) = match rest.strip_prefix('(').map(|rest| rest.split_once(')')) {
            Some(Some((name, _))) => {
                // An unseen source is unlikely to define `hostname`, which a shell would run.
                let conventional = name.chars().all(|c| in_name(c) && !c.is_ascii_lowercase());
                (
                    dollar + name.len() + 3,
                    if conventional {
                        env.lookup(name)
                    } else {
                        env.get(name).cloned()
                    },
                )
            }
            Some(None) => (raw.len(), None),
            None if rest.starts_with('$') => (dollar + 2, Some(text.slice(dollar..dollar + 1))),
            None => (dollar + 1, None),
        };
        if let Some(value) = value {
            expanded.push(&text.slice(copied..dollar));
            expanded.push(&value);
            copied = end;
        }
        at = end;
        if expanded.is(Unknown::TooLarge.as_str()) {
            return expanded;
        }
    }
    expanded.push(&text.slice(copied..raw.len()));
    expanded
}

/// Each `$NAME`, `${NAME...}` and `$(NAME)` in `text`: the whole reference, and the name.
fn references(text: &str) -> impl Iterator<Item = (&str, &str)> {
    memchr::memchr_iter(b'$', text.as_bytes()).filter_map(|at| {
        let rest = &text[at + 1..];
        let (inner, close) = [('(', ')'), ('{', '}')]
            .iter()
            .find_map(|&(open, close)| Some((rest.strip_prefix(open)?, Some(close))))
            .unwrap_or((rest, None));
        let name = &inner[..inner.find(|c| !in_name(c)).unwrap_or(inner.len())];
        let length = match close {
            Some(close) => {
                3 + inner
                    .find([close, '$', '\n'])
                    .filter(|&end| inner[end..].starts_with(close))?
            }
            None => 1 + name.len(),
        };
        name.starts_with(|c: char| !c.is_ascii_digit())
            .then(|| (&text[at..at + length], name))
    })
}

/// The first reference that is still in a value, and the variable that it names.
pub(crate) fn unexpanded(value: &Text) -> Option<(Text, Text)> {
    references(value.raw())
        .next()
        .map(|(reference, name)| (value.part(reference), value.part(name)))
}

impl Store<'_> {
    /// Makes the configured placeholders unknown.
    pub(crate) fn fill(&self, text: Text) -> Text {
        if self.placeholders.is_empty() {
            return text;
        }
        let (raw, mut filled, mut copied) = (text.raw(), Text::default(), 0);
        for (reference, name) in references(raw) {
            if !reference.starts_with("$(") && self.placeholders.iter().any(|known| known == name) {
                let start = reference.as_ptr() as usize - raw.as_ptr() as usize;
                filled.push(&text.slice(copied..start));
                filled.push(&Text::unknown(
                    Unknown::Placeholder,
                    text.part(reference).span(),
                ));
                copied = start + reference.len();
            }
        }
        filled.push(&text.slice(copied..raw.len()));
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_as_the_kubelet_does() {
        let mut env = Environment::default();
        env.set("A", "$(B)".into(), None);
        env.set("B", "b".into(), None);
        let expanded = expand(
            "$(A) $(B) $$(B) $(C) $B ${B} $((1 + $(B))) $(B".into(),
            &env,
        );
        assert_eq!(expanded.raw(), "$(B) b $(B) $(C) $B ${B} $((1 + $(B))) $(B");
    }

    #[test]
    fn an_unseen_source_may_define_a_reference() {
        let mut env = Environment::default();
        env.open("");
        assert_eq!(
            expand("$(NAME) $(hostname)".into(), &env).to_string(),
            "<not in the input> $(hostname)"
        );
    }
}
