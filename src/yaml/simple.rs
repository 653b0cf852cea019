//! The YAML that tools and most people write, read several times as fast as libyaml reads it.
//!
//! It takes block collections, `|` blocks, and scalars and flow collections that stay on one line,
//! in printable ASCII. At anything else, or at any mistake, it gives up and libyaml decides. Where
//! it answers, its tree must be libyaml's, spans included: see [`agrees_with_libyaml`].

use std::ops::Range;

use super::node::{Content, Node};
use super::source::Source;

/// Well short of libyaml's limit on a key, and of ours on nesting.
const LONGEST_KEY: usize = 512;
const DEEPEST: usize = 64;
/// Stands for the end of the text, which holds no control character.
const END: u8 = 0;

pub(super) fn parse(source: &Source) -> Option<Node> {
    let bytes = source.text.as_bytes();
    // Without an early exit the compiler checks many bytes at once.
    let is_printable = |all, &byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\n'));
    bytes.iter().fold(true, is_printable).then_some(())?;
    let mut reader = Reader {
        source,
        bytes,
        at: 0,
        line_start: 0,
        pairs: Vec::with_capacity(32),
        items: Vec::with_capacity(16),
    };
    reader.skip_to_token();
    let root = reader.block(0, 0).filter(Node::is_mapping)?;
    (reader.peek(0) == END).then_some(root)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    bytes: &'a [u8],
    at: usize,
    line_start: usize,
    /// The children of all the collections that are open.
    pairs: Vec<(Node, Node)>,
    items: Vec<Node>,
}

fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl Reader<'_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(END)
    }

    /// The column counted from 1. The end of the text is at 0, left of everything.
    fn column(&self) -> usize {
        match self.peek(0) {
            END => 0,
            _ => self.at - self.line_start + 1,
        }
    }

    fn sees(&self, indicator: u8) -> bool {
        self.peek(0) == indicator && is_blank(self.peek(1))
    }

    fn spaces(&self) -> usize {
        let rest = self.bytes[self.at..].iter();
        rest.take_while(|&&byte| byte == b' ').count()
    }

    fn line_end(&self) -> usize {
        let length = memchr::memchr(b'\n', &self.bytes[self.at..]);
        length.map_or(self.bytes.len(), |length| self.at + length)
    }

    /// Passes spaces, comments and line ends, and says whether that left the line.
    fn skip_to_token(&mut self) -> bool {
        let (start, line) = (self.at, self.line_start);
        loop {
            self.at += self.spaces();
            match self.peek(0) {
                b'#' if self.at > start || self.at == self.line_start => self.at = self.line_end(),
                b'\n' => (self.at, self.line_start) = (self.at + 1, self.at + 1),
                next => return next == END || self.line_start > line,
            }
        }
    }

    /// The node that starts here, in a collection at the column `parent`. Like all that read a
    /// block node, it goes on to the next token.
    fn block(&mut self, parent: usize, depth: usize) -> Option<Node> {
        let (start, column) = (self.at, self.column());
        match self.peek(0) {
            _ if depth > DEEPEST => None,
            b'-' if self.sees(b'-') => self.sequence(depth),
            b'|' => self.literal(parent),
            _ => {
                let first = self.inline(false, depth)?;
                if self.sees(b':') {
                    return self.mapping(first, start, column, depth);
                }
                self.skip_to_token().then_some(first)
            }
        }
    }

    fn sequence(&mut self, depth: usize) -> Option<Node> {
        let (start, column, first) = (self.at, self.column(), self.items.len());
        while self.column() == column && self.sees(b'-') {
            self.at += 1;
            let empty = self.at..self.at;
            self.skip_to_token();
            let item = match self.column() > column {
                true => self.block(column, depth + 1)?,
                false => self.source.node(empty, Content::Null),
            };
            self.items.push(item);
        }
        let content = Content::Sequence(self.items.drain(first..).collect());
        (self.column() <= column).then(|| self.source.node(start..self.at, content))
    }

    fn mapping(
        &mut self,
        mut key: Node,
        start: usize,
        column: usize,
        depth: usize,
    ) -> Option<Node> {
        let first = self.pairs.len();
        loop {
            self.colon(&key)?;
            let empty = self.at..self.at;
            let value = match self.skip_to_token() {
                false if self.peek(0) == b'|' => self.literal(column)?,
                false => self.inline(false, depth).filter(|_| self.skip_to_token())?,
                true if self.column() > column => self.block(column, depth + 1)?,
                true if self.column() == column && self.sees(b'-') => self.sequence(depth + 1)?,
                true => self.source.node(empty, Content::Null),
            };
            self.pairs.push((key, value));
            if self.column() != column {
                let content = Content::mapping(self.pairs.drain(first..).collect());
                return (self.column() < column).then(|| self.source.node(start..self.at, content));
            }
            key = self.inline(false, depth)?;
        }
    }

    /// Passes the `:` after a key.
    fn colon(&mut self, key: &Node) -> Option<()> {
        let is_ordinary = matches!(key.content, Content::Scalar { .. })
            && key.span?.len() <= LONGEST_KEY
            && !key.is("<<");
        (is_ordinary && self.sees(b':')).then(|| self.at += 1)
    }

    /// A scalar or a flow collection.
    fn inline(&mut self, in_flow: bool, depth: usize) -> Option<Node> {
        let start = self.at;
        let content = match self.bytes[start..] {
            [b'[' | b'{', ..] if depth <= DEEPEST => self.flow(depth + 1)?,
            [quote @ (b'"' | b'\''), ..] => {
                Content::string(self.source.verbatim(self.quoted(quote)?))
            }
            [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [b'-', b',' | b']' | b'}', ..] => {
                return None;
            }
            [b'-', ..] if self.sees(b'-') => return None,
            [first, ..] if first.is_ascii_alphanumeric() || b"-/._$(+~".contains(&first) => {
                Content::plain(self.source.verbatim(self.plain(in_flow)?))
            }
            _ => return None,
        };
        Some(self.source.node(start..self.at, content))
    }

    /// The first half of a doubled quote ends the scalar, and its caller then finds no line end.
    fn quoted(&mut self, quote: u8) -> Option<Range<usize>> {
        let start = self.at + 1;
        let escape = if quote == b'"' { b'\\' } else { quote };
        let end = start + memchr::memchr3(quote, escape, b'\n', &self.bytes[start..])?;
        self.at = end + 1;
        (self.bytes[end] == quote).then_some(start..end)
    }

    fn plain(&mut self, in_flow: bool) -> Option<Range<usize>> {
        const MAY_END: [bool; 256] = {
            let (ends, mut table, mut at) = (b"\n:#,[]{}?", [false; 256], 0);
            while at < ends.len() {
                table[ends[at] as usize] = true;
                at += 1;
            }
            table
        };
        let start = self.at;
        loop {
            let rest = self.bytes[self.at..].iter();
            self.at += rest
                .take_while(|&&byte| !MAY_END[usize::from(byte)])
                .count();
            match (self.peek(0), self.peek(1)) {
                (b'\n' | END, _) => break,
                (b':', next) if is_blank(next) => break,
                (b'#', _) if self.bytes[self.at - 1] == b' ' => break,
                _ if !in_flow => {}
                (b'?', _) | (b':', b',' | b'[' | b']' | b'{' | b'}' | b'?') => return None,
                (b':' | b'#', _) => {}
                _ => break,
            }
            self.at += 1;
        }
        while self.bytes[self.at - 1] == b' ' {
            self.at -= 1;
        }
        Some(start..self.at)
    }

    fn flow(&mut self, depth: usize) -> Option<Content> {
        let is_mapping = self.peek(0) == b'{';
        let close = if is_mapping { b'}' } else { b']' };
        let (first_pair, first_item) = (self.pairs.len(), self.items.len());
        self.at += 1;
        self.at += self.spaces();
        while self.peek(0) != close {
            let first = self.inline(true, depth)?;
            if is_mapping {
                self.colon(&first)?;
                self.at += self.spaces();
                let value = self.inline(true, depth)?;
                self.pairs.push((first, value));
            } else {
                self.items.push(first);
            }
            self.at += self.spaces();
            if self.peek(0) != close {
                (self.peek(0) == b',').then(|| self.at += 1)?;
                self.at += self.spaces();
            }
        }
        self.at += 1;
        Some(match is_mapping {
            true => Content::mapping(self.pairs.drain(first_pair..).collect()),
            false => Content::Sequence(self.items.drain(first_item..).collect()),
        })
    }

    /// A `|` or `|-` block whose first line has text.
    fn literal(&mut self, parent: usize) -> Option<Node> {
        let (start, strips) = (self.at, self.peek(1) == b'-');
        self.at += 1 + usize::from(strips);
        (self.peek(0) == b'\n').then(|| self.at += 1)?;
        let indent = self.spaces();
        if indent < parent.max(1) || is_blank(self.peek(indent)) {
            return None;
        }
        let (body, mut value) = (self.at + indent, String::new());
        while self.peek(0) != END {
            let (spaces, end) = (self.spaces().min(indent), self.line_end());
            if spaces < indent && self.at + spaces < end {
                break;
            }
            value.extend([&self.source.text[self.at + spaces..end], "\n"]);
            self.at = self.bytes.len().min(end + 1);
        }
        value.truncate(value.trim_end_matches('\n').len() + usize::from(!strips));
        let value = self.source.value(&value, body..self.at, false);
        let node = self.source.node(start..self.at, Content::string(value));
        self.line_start = self.at;
        self.skip_to_token();
        Some(node)
    }
}

/// Whether this reader takes `text`. Panics if it then differs from libyaml in anything.
#[cfg(any(test, fuzzing))]
pub(crate) fn agrees_with_libyaml(text: &str) -> bool {
    fn assert_same(ours: &Node, theirs: &Node, text: &str) {
        let describe = |node: &Node| {
            let spans: Vec<_> = node.text().spans().collect();
            let shape = (node.is_mapping(), node.pairs().len(), node.items().len());
            format!("{:?}", (node.span, node.ty(), node.as_str(), spans, shape))
        };
        assert_eq!(describe(ours), describe(theirs), "in {text:?}");
        for (ours, theirs) in ours.children().zip(theirs.children()) {
            assert_same(ours, theirs, text);
        }
    }
    let source = Source::new(text, 0..text.len(), crate::value::FileId(0));
    let Some(ours) = parse(&source) else {
        return false;
    };
    match super::events::parse(&source) {
        Ok(theirs) => assert_same(&ours, &theirs, text),
        Err(error) => panic!("libyaml refuses {text:?}: {error:?}"),
    }
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::agrees_with_libyaml;

    const SAMPLE: &str = "\
# comment
a: b c # comment
'q': \"x: y\"
empty:
list:
- one
-
- - nested
  - [a, 'b', {c: d:1, e: []}, ]
- k: ~
  l: |-
    text
      more

    # no comment

  m:
    - |
      x
    - --flag=http://a:1#b,c
n:
  5
";

    const PIECES: [&str; 20] = [
        "", " ", "  ", "\n", "\n  ", ":", ": ", "-", "- ", "#", "|\n", "'", "\"", "[", "]", "{",
        "}", ",", "?", "a",
    ];

    #[test]
    fn takes_the_usual_styles_and_leaves_the_rest() {
        assert!(agrees_with_libyaml(SAMPLE));
        for text in [
            "a: b\n  c\n",
            "a: 'it''s'\n",
            "a: \"\\n\"\n",
            "a: &x b\nc: *x\n",
            "<<: {a: b}\n",
            "a: >\n  b\n",
            "a: [b,\n  c]\n",
            "a: b: c\n",
            "a: é\n",
            "a: b\r\n",
            "a: b\n...\nc: d\n",
        ] {
            assert!(!agrees_with_libyaml(text), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn no_edit_makes_it_differ_from_libyaml(
            edits in prop::collection::vec((
                any::<Index>(),
                0..3usize,
                select(&PIECES[..]),
            ), 1..4),
            end in any::<Option<Index>>(),
        ) {
            let mut text = SAMPLE.to_owned();
            for (at, removed, added) in edits {
                let at = at.index(text.len() - removed);
                text.replace_range(at..at + removed, added);
            }
            text.truncate(end.map_or(text.len(), |end| end.index(text.len())));
            agrees_with_libyaml(&text);
        }
    }
}
