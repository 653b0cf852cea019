//! JSON to a tree. libyaml refuses some valid JSON (surrogate pairs, tabs, long keys), and is slower.

use std::borrow::Cow;

use super::layout::layout;
use super::node::{Content, Node};
use super::{MAX_DEPTH, Type, scalar};
use crate::value::FileId;

/// `None` if `text`, which starts at `offset` in its file, is not one JSON object within the limits.
pub(super) fn parse(text: &str, file: FileId, offset: usize) -> Option<Node> {
    let mut reader = Reader {
        text,
        at: 0,
        file,
        offset,
    };
    let root = reader
        .peek()
        .filter(|&first| first == b'{')
        .and_then(|_| reader.value(0))?;
    reader.peek().is_none().then_some(root)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    file: FileId,
    offset: usize,
}

impl Reader<'_> {
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while bytes.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(bytes[self.at])
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        let first = self.peek()?;
        let start = self.at;
        let content = match first {
            b'{' | b'[' if depth >= MAX_DEPTH => return None,
            b'{' => Content::mapping(self.list(b'}', |reader| {
                let key = reader
                    .peek()
                    .filter(|&quote| quote == b'"')
                    .and_then(|_| reader.value(depth))?;
                reader.eat(b':').then_some(())?;
                Some((key, reader.value(depth + 1)?))
            })?),
            b'[' => Content::Sequence(self.list(b']', |reader| reader.value(depth + 1))?),
            b'"' => self.string()?,
            _ => self.literal()?,
        };
        Some(Node::new(
            self.file,
            self.offset + start..self.offset + self.at,
            content,
        ))
    }

    fn list<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<std::sync::Arc<[T]>> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            (items.is_empty() || self.eat(b',')).then_some(())?;
            items.push(item(self)?);
        }
        Some(items.into())
    }

    fn string(&mut self) -> Option<Content> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let (mut end, mut escaped) = (start, false);
        loop {
            end += memchr::memchr3(b'"', b'\\', b'\n', bytes.get(end..)?)?;
            match bytes[end] {
                b'"' => break,
                b'\\' => (end, escaped) = (end + 2, true),
                _ => return None,
            }
        }
        self.at = end + 1;
        let body = &self.text[start..end];
        let value: Cow<str> = if escaped {
            serde_json::from_str::<String>(&self.text[start - 1..=end])
                .ok()?
                .into()
        } else {
            body.into()
        };
        let layout = layout(&value, body, true, self.file, self.offset + start);
        Some(Content::Scalar {
            value: value.into(),
            plain: false,
            layout,
        })
    }

    fn literal(&mut self) -> Option<Content> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let word =
            &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c))?];
        self.at += word.len();
        match scalar::resolve(word) {
            Type::Null => (word == "null").then_some(Content::Null),
            Type::String => None,
            _ => Some(Content::Scalar {
                value: word.into(),
                plain: true,
                layout: layout(word, word, false, self.file, self.offset + start),
            }),
        }
    }
}
