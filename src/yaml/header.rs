//! Reads a document's kind, name and namespace without parsing it.

use std::sync::LazyLock;

use memchr::memmem::Finder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header<'a> {
    pub(crate) kind: &'a str,
    pub(crate) name: &'a str,
    pub(crate) namespace: Option<&'a str>,
}

/// Answers only for the plain block style that tools write; anything else needs the parser. It does
/// not see a second `kind` or `metadata` that is spelled in another way, such as in quotes.
pub(crate) fn header(document: &str) -> Option<Header<'_>> {
    static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nkind:"));
    static METADATA: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nmetadata:"));
    // An indented mapping would end at the first key that is not, and the parser would stop there.
    let is_content =
        |line: &&str| !matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'));
    let first = document.split('\n').find(is_content)?;
    first
        .starts_with(|c: char| c.is_ascii_alphabetic())
        .then_some(())?;
    let (kind, after_kind) = split_line(after_top_key(document, &KIND)?);
    let (after_metadata, mut rest) = split_line(after_top_key(document, &METADATA)?);
    if after_kind.starts_with(' ') || !after_metadata.trim_ascii().is_empty() {
        return None;
    }
    let (mut name, mut namespace, mut indent) = (None, None, None);
    while !rest.is_empty() {
        let line;
        (line, rest) = split_line(rest);
        let depth = line.bytes().take_while(|&byte| byte == b' ').count();
        let content = &line[depth..];
        if content.is_empty() || content.starts_with('#') || depth > *indent.get_or_insert(depth) {
            continue;
        }
        if depth == 0 {
            break;
        }
        let (key, value) = content.split_at(content.bytes().position(|byte| byte == b':')?);
        match (key, &value[1..]) {
            ("name", value) => name = Some(word(value)?),
            ("namespace", value) => namespace = Some(word(value)?),
            (key, _) if key.bytes().all(|b| b.is_ascii_alphabetic()) || key.starts_with("- ") => {}
            _ => return None,
        }
    }
    Some(Header {
        kind: word(kind)?,
        name: name?,
        namespace,
    })
}

/// The first line without its end, and the others.
fn split_line(text: &str) -> (&str, &str) {
    match memchr::memchr(b'\n', text.as_bytes()) {
        Some(end) => (text[..end].trim_end_matches('\r'), &text[end + 1..]),
        None => (text, ""),
    }
}

/// The text after the only occurrence of a key at the start of a line. `key` starts with a line feed.
fn after_top_key<'a>(document: &'a str, key: &Finder) -> Option<&'a str> {
    let (bytes, needle) = (document.as_bytes(), key.needle());
    let end = match bytes.starts_with(&needle[1..]) {
        true => needle.len() - 1,
        false => key.find(bytes)? + needle.len(),
    };
    key.find(&bytes[end..]).is_none().then(|| &document[end..])
}

fn word(value: &str) -> Option<&str> {
    let value = value.strip_prefix(' ')?.trim_ascii();
    let unquoted = ['"', '\'']
        .iter()
        .find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let word = unquoted.unwrap_or(value);
    let simple = word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'.' | b'_' | b':'))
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
            "# a\n  kind: Pod\nkind: Service\nmetadata:\n  name: a\n",
            "kind: Service\nkind: Pod\nmetadata:\n  name: a\n",
        ] {
            assert_eq!(header(document), None, "{document}");
        }
    }
}
