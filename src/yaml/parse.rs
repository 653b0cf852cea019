//! One document to a tree.

use std::ops::Range;

use super::source::Source;
use super::{Node, events, json, simple};
use crate::value::FileId;

#[derive(Clone, Debug)]
pub(crate) struct ParseError {
    /// The byte offset in the file.
    pub(crate) at: usize,
    pub(crate) message: String,
    /// The document passed a limit, and may well be valid.
    pub(crate) limit: bool,
}

/// Reads the first root node in `range` of a file's text, and like kubectl ignores what follows it.
pub(crate) fn parse(text: &str, range: Range<usize>, file: FileId) -> Result<Node, ParseError> {
    let source = Source::new(text, range, file);
    let quick = json::parse(&source).or_else(|| simple::parse(&source));
    quick.map_or_else(|| events::parse(&source), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Node, ParseError> {
        parse(text, 0..text.len(), FileId(0))
    }

    #[test]
    fn spans_reach_inside_every_kind_of_scalar() {
        for source in [
            "a: |\n  x\n    --name=é one\n",
            "a: >-\r\n  x\r\n  --name=é one\r\n",
            "a: \"x\\n\\u00e9\\\n  --name=é one\"",
            "a: &x !!str 'it''s\n  --name=é one'",
            "a: \"x\\\u{85}--name=é one\"",
            "a: x\n  --name=é one",
            "{\"a\": \"\\ud83d\\ude00\\t--name=é one\"}",
        ] {
            let text = read(source).unwrap().get("a").text();
            let start = text.raw().find("--name").unwrap();
            let span = text
                .slice(start..start + "--name=é".len())
                .exact_span()
                .unwrap();
            assert_eq!(&source[span.range()], "--name=é", "{source}");
        }
    }

    #[test]
    fn a_merge_overrides_only_the_keys_before_it() {
        let root = read("base: &b {x: 1, z: 1}\nm: {x: 2, <<: *b, z: 2}").unwrap();
        assert_eq!(
            (root.at("m.x").as_int(), root.at("m.z").as_int()),
            (Some(1), Some(2))
        );
    }

    #[test]
    fn in_a_long_mapping_too_the_last_of_repeated_keys_wins() {
        let pairs = (0..200).map(|n| format!("k{}: {n}\n", n % 100));
        let root = read(&pairs.collect::<String>()).unwrap();
        assert!((0..100).all(|n| root.get(&format!("k{n}")).as_int() == Some(100 + n)));
        assert!(["a", "k100", "z"].iter().all(|key| !root.get(key).is_set()));
    }

    #[test]
    fn limits_are_refused_by_name() {
        let bomb = (1..10).fold("a0: &a0 [x]\n".to_owned(), |text, n| {
            format!(
                "{text}a{n}: &a{n} [{}]\n",
                format!("*a{},", n - 1).repeat(10)
            )
        });
        assert!(read(&bomb).unwrap_err().message.contains("1,000,000 nodes"));
        for deep in [
            "[".repeat(100_000),
            "{\"a\":".repeat(100_000),
            "- ".repeat(100_000),
        ] {
            assert!(read(&deep).unwrap_err().message.contains("limit of 128"));
        }
    }

    #[test]
    fn a_panic_of_the_library_is_an_error() {
        assert!(read("a: [!x,").is_err());
    }

    #[test]
    fn a_path_names_the_field_at_a_span() {
        let root = read("spec:\n  list:\n  - a\n  - {name: b}\n").unwrap();
        let span = root.at("spec.list").items()[1].get("name").span().unwrap();
        assert_eq!(root.path_to(span), "spec.list[1].name");
    }
}
