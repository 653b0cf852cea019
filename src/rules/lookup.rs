//! Names that users type, and what they may have meant.

use super::ids;

/// The rule of this id, or a message that suggests the nearest one.
pub(crate) fn resolve_id(id: &str) -> Result<&'static str, String> {
    ids()
        .find(|known| *known == id)
        .ok_or_else(|| match nearest(id, ids()) {
            Some(known) => format!("no rule is called `{id}`; did you mean `{known}`?"),
            None => format!("no rule is called `{id}`; `etcdlint rules` lists them"),
        })
}

/// The name that `typed` is a misspelling or a part of.
pub(crate) fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    names
        .map(|name| {
            let likeness = strsim::normalized_damerau_levenshtein(&typed, name);
            let is_part = typed.len() >= 4 && name.contains(&typed);
            (likeness + if is_part { 0.5 } else { 0.0 }, name)
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
