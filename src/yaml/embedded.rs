//! YAML inside a value, such as a config file in a ConfigMap.

use super::node::{Content, Node};
use super::{ParseError, parse, split};
use crate::value::{FileId, Text};

/// Parses the first document of `outer`. Spans point to where `outer` was written, and values keep
/// their secrecy. An error's offset is into `outer`.
pub(crate) fn parse_embedded(outer: &Text) -> Result<Node, ParseError> {
    for document in split(outer.raw()) {
        let root = parse(outer.raw(), document.range, FileId(0))?;
        // Unlike the tree, the relocated copy holds every alias in full.
        if room_after(&root, 4096 + 4 * outer.len()).is_none() {
            return Err(ParseError {
                at: 0,
                message: "aliases make it more than the limit of 4 times as long".to_owned(),
                limit: true,
            });
        }
        if root.is_set() {
            return Ok(relocate(&root, outer));
        }
    }
    Ok(Node::absent().clone())
}

fn room_after(node: &Node, room: usize) -> Option<usize> {
    let room = room.checked_sub(1 + node.as_str().map_or(0, str::len))?;
    (node.children()).try_fold(room, |room, child| room_after(child, room))
}

fn relocate(node: &Node, outer: &Text) -> Node {
    let range = node.span.map(|span| span.range()).unwrap_or_default();
    let source = outer.slice(if node.ty().is_some() {
        range
    } else {
        range.start..outer.raw().ceil_char_boundary(range.start + 1)
    });
    let content = match &node.content {
        Content::Null => Content::Null,
        Content::Scalar { value, plain } => {
            let inner = node.text();
            let mut text = Text::default();
            inner
                .spans()
                .for_each(|span| text.push(&outer.slice(span.range())));
            if text.raw() != inner.raw() {
                text = source.derive(value.raw());
            }
            Content::Scalar {
                value: text,
                plain: *plain,
            }
        }
        Content::Sequence(items) => {
            Content::Sequence(items.iter().map(|item| relocate(item, outer)).collect())
        }
        Content::Mapping(pairs, _) => Content::mapping(
            pairs
                .iter()
                .map(|(key, value)| (relocate(key, outer), relocate(value, outer)))
                .collect(),
        ),
    };
    Node {
        span: source.span(),
        content,
    }
}
