//! JSON to a tree. libyaml refuses some valid JSON (surrogate pairs, tabs, long keys), and is slower.

use super::node::{Content, Node};
use super::source::Source;
use super::{MAX_DEPTH, Type, scalar};

/// `None` if the document is not one JSON object within the limits.
pub(super) fn parse(source: &Source) -> Option<Node> {
    let mut reader = Reader {
        source,
        text: source.text,
        at: 0,
    };
    let root = reader
        .peek()
        .filter(|&first| first == b'{')
        .and_then(|_| reader.value(0))?;
    reader.peek().is_none().then_some(root)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    text: &'a str,
    at: usize,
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
        Some(self.source.node(start..self.at, content))
    }

    fn list<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<std::sync::Arc<[T]>> {
        self.at += 1;
        let mut items = Vec::with_capacity(8);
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
        if !escaped {
            return Some(Content::string(self.source.verbatim(start..end)));
        }
        let value: String = serde_json::from_str(&self.text[start - 1..=end]).ok()?;
        Some(Content::string(self.source.value(&value, start..end, true)))
    }

    fn literal(&mut self) -> Option<Content> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let word =
            &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c))?];
        self.at += word.len();
        match scalar::resolve(word) {
            Type::Null => (word == "null").then_some(Content::Null),
            Type::String => None,
            _ => Some(Content::plain(self.source.verbatim(start..self.at))),
        }
    }
}
