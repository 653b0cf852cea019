//! Reads a document's kind, name and namespace without parsing it.

use std::sync::LazyLock;

use memchr::memmem::Finder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header<'a> {
    pub(crate) kind: &'a str,
    pub(crate) name: &'a str,
    pub(crate) namespace: Option<&'a str>,
}

/// Answers only for the plain block style that tools write; anything else needs the parser.
pub(crate) fn header(document: &str) -> Option<Header<'_>> {
    static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("kind:"));
    static METADATA: LazyLock<Finder> = LazyLock::new(|| Finder::new("metadata:"));
    let mut after_kind = after_top_key(document, &KIND)?.lines();
    let kind = word(after_kind.next()?)?;
    if after_kind.next().is_some_and(|line| line.starts_with(' ')) {
        return None;
    }
    let mut lines = after_top_key(document, &METADATA)?.lines();
    if !lines.next()?.trim().is_empty() {
        return None;
    }
    let (mut name, mut namespace, mut indent) = (None, None, None);
    for line in lines {
        let content = line.trim_start_matches(' ');
        let depth = line.len() - content.len();
        if content.is_empty() || content.starts_with('#') || depth > *indent.get_or_insert(depth) {
            continue;
        }
        if depth == 0 {
            break;
        }
        match content.split_once(':')? {
            ("name", value) => name = Some(word(value)?),
            ("namespace", value) => namespace = Some(word(value)?),
            (key, _) if key.bytes().all(|b| b.is_ascii_alphabetic()) || key.starts_with("- ") => {}
            _ => return None,
        }
    }
    Some(Header {
        kind,
        name: name?,
        namespace,
    })
}

/// The text after the only occurrence of `key` at the start of a line.
fn after_top_key<'a>(document: &'a str, key: &Finder) -> Option<&'a str> {
    let bytes = document.as_bytes();
    let mut found = key
        .find_iter(bytes)
        .filter(|&at| at == 0 || bytes[at - 1] == b'\n');
    let at = found.next()?;
    found
        .next()
        .is_none()
        .then(|| &document[at + key.needle().len()..])
}

fn word(value: &str) -> Option<&str> {
    let value = value.strip_prefix(' ')?.trim();
    let unquoted = ['"', '\'']
        .iter()
        .find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let word = unquoted.unwrap_or(value);
    let simple = word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"-._:".contains(&b))
        && !word.eq_ignore_ascii_case("null");
    simple.then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_plain_style() {
        let document = "kind: Service\r\nmetadata:\r\n  labels:\r\n    name: x\r\n  name: \"a\"\r\nspec:\r\n  namespace: b\r\n";
        assert_eq!(
            header(document),
            Some(Header {
                kind: "Service",
                name: "a",
                namespace: None
            })
        );
    }

    #[test]
    fn leaves_anything_else_to_the_parser() {
        for document in [
            "kind: Service\nmetadata: {name: a}\n",
            "kind: Service\nmetadata:\n  name: a\n  <<: *base\n",
            "kind: Service\nmetadata:\n  name: *a\n",
            "kind: Service\nkind: Pod\nmetadata:\n  name: a\n",
        ] {
            assert_eq!(header(document), None, "{document}");
        }
    }
}
