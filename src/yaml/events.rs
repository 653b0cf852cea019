//! Any YAML to a tree, from libyaml's events.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use base64::prelude::{BASE64_STANDARD, Engine};
use libyaml_safer::{Encoding, Event, EventData, Parser, ScalarStyle};

use super::node::{Content, Node};
use super::source::Source;
use super::{MAX_ALIASED_NODES, MAX_DEPTH, ParseError};

pub(super) fn parse(source: &Source) -> Result<Node, ParseError> {
    let text = source.text;
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // The library panics on a block scalar that ends without a line break.
    parser.set_input(text.as_bytes().chain(&b"\n"[..]));
    let mut builder = Builder {
        parser,
        source,
        anchors: HashMap::new(),
        aliased: 0,
        at: 0,
    };
    contained(|| builder.root())
        .unwrap_or_else(|| Err(builder.error("the YAML parser cannot read this")))
}

/// Runs `read`, turning a panic of the YAML library into `None` without printing it.
fn contained<T>(read: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static CONTAINING: Cell<bool> = const { Cell::new(false) });
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let in_library = info
                .location()
                .is_some_and(|at| at.file().contains("libyaml-safer"));
            if !(CONTAINING.get() && in_library) {
                hook(info);
            }
        }));
    });
    CONTAINING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    CONTAINING.set(false);
    result.ok()
}

/// A node, with its size and height once aliases are expanded.
#[derive(Clone)]
struct Built {
    node: Node,
    size: usize,
    height: usize,
}

struct Builder<'a, R> {
    parser: Parser<R>,
    source: &'a Source<'a>,
    anchors: HashMap<String, Built>,
    aliased: usize,
    /// Where the latest event starts.
    at: usize,
}

impl<R: std::io::BufRead> Builder<'_, R> {
    fn error(&self, message: &str) -> ParseError {
        ParseError {
            at: self.source.offset + self.at,
            message: message.to_owned(),
            limit: false,
        }
    }

    fn limit(&self, message: &str) -> ParseError {
        ParseError {
            limit: true,
            ..self.error(message)
        }
    }

    fn index(&self, index: u64) -> usize {
        self.source.text.floor_char_boundary(index as usize)
    }

    fn next(&mut self) -> Result<Event, ParseError> {
        match self.parser.parse() {
            Ok(event) => {
                self.at = self.index(event.start_mark.index);
                Ok(event)
            }
            Err(error) => {
                let control = || {
                    self.source
                        .text
                        .find(|c: char| c.is_control() && !c.is_whitespace())
                };
                let mut at = error
                    .problem_mark()
                    .map(|mark| self.index(mark.index))
                    .or_else(control);
                // What is never closed is best shown where it opens.
                if at.is_some_and(|at| self.source.text[at..].trim().is_empty()) {
                    at = error
                        .context_mark()
                        .map(|mark| self.index(mark.index))
                        .or(at);
                }
                self.at = at.unwrap_or(self.at).min(self.source.text.trim_end().len());
                let context = error
                    .context()
                    .map(|context| format!(" {context}"))
                    .unwrap_or_default();
                Err(self.error(&format!("{}{context}", error.problem())))
            }
        }
    }

    fn root(&mut self) -> Result<Node, ParseError> {
        loop {
            let event = self.next()?;
            match event.data {
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
                EventData::StreamEnd => return Ok(Node::absent().clone()),
                _ => return Ok(self.node(event, 0)?.node),
            }
        }
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Built, ParseError> {
        let range = self.index(event.start_mark.index)..self.index(event.end_mark.index);
        let (anchor, built) = match event.data {
            EventData::Alias { anchor } => {
                let built = self
                    .anchors
                    .get(&anchor)
                    .ok_or_else(|| self.error("an alias names no earlier anchor"))?
                    .clone();
                self.aliased += built.size;
                if self.aliased > MAX_ALIASED_NODES {
                    return Err(
                        self.limit("aliases expand to more than the limit of 1,000,000 nodes")
                    );
                }
                (None, built)
            }
            EventData::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => {
                let content = self.scalar(value, style, tag.as_deref(), range.clone());
                // Long text is weighed too, since each use of an alias may be expanded on its own.
                (
                    anchor,
                    Built {
                        size: 1 + range.len() / 64,
                        height: 0,
                        node: self.source.node(range, content),
                    },
                )
            }
            EventData::SequenceStart { anchor, .. } if depth < MAX_DEPTH => {
                (anchor, self.collection(range, depth, false)?)
            }
            EventData::MappingStart { anchor, .. } if depth < MAX_DEPTH => {
                (anchor, self.collection(range, depth, true)?)
            }
            _ => return Err(self.too_deep()),
        };
        if depth + built.height > MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.anchors
            .extend(anchor.map(|anchor| (anchor, built.clone())));
        Ok(built)
    }

    fn too_deep(&self) -> ParseError {
        self.limit("nesting is deeper than the limit of 128")
    }

    fn collection(
        &mut self,
        mut range: Range<usize>,
        depth: usize,
        mapping: bool,
    ) -> Result<Built, ParseError> {
        let (mut items, mut pairs, mut key) = (Vec::new(), Vec::new(), None);
        let (mut size, mut height) = (1, 1);
        loop {
            let event = self.next()?;
            if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
                range.end = range.end.max(self.index(event.end_mark.index));
                break;
            }
            let child = self.node(event, depth + 1)?;
            (size, height) = (size + child.size, height.max(child.height + 1));
            match key.take() {
                _ if !mapping => items.push(child.node),
                None if child.node.ty().is_none() => {
                    return Err(self.error("a key is a list or a mapping"));
                }
                None => key = Some(child.node),
                // A merge overrides the keys before it, and among several sources the first wins.
                Some(key) if key.is("<<") && child.node.ty().is_none() => {
                    let sources = child.node.items().iter().rev().chain([&child.node]);
                    pairs.extend(sources.flat_map(Node::pairs).cloned());
                }
                Some(key) => pairs.push((key, child.node)),
            }
        }
        let content = if mapping {
            Content::mapping(pairs.into())
        } else {
            Content::Sequence(items.into())
        };
        Ok(Built {
            node: self.source.node(range, content),
            size,
            height,
        })
    }

    fn scalar(
        &self,
        mut value: String,
        style: ScalarStyle,
        tag: Option<&str>,
        range: Range<usize>,
    ) -> Content {
        let may_be_typed = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
            None => style == ScalarStyle::Plain,
            Some(Some("int" | "float" | "bool" | "null")) => true,
            Some(Some("binary")) => {
                let bytes = BASE64_STANDARD
                    .decode(value.split_whitespace().collect::<String>())
                    .unwrap_or_default();
                value = String::from_utf8_lossy(&bytes).into_owned();
                false
            }
            _ => false,
        };
        let mut body = self.source.text.get(range.clone()).unwrap_or_default();
        while body.starts_with(['&', '!']) {
            body = body
                .trim_start_matches(|c: char| !c.is_whitespace())
                .trim_start();
        }
        let (body, closing) = match style {
            ScalarStyle::Literal | ScalarStyle::Folded => (
                body.trim_start_matches(|c| c != '\n' && c != '\r')
                    .trim_start(),
                0,
            ),
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => (
                body.get(1..body.len().saturating_sub(1))
                    .unwrap_or_default(),
                1,
            ),
            _ => (body, 0),
        };
        let start = range.end.saturating_sub(closing + body.len());
        let escapes = style == ScalarStyle::DoubleQuoted;
        let value = self
            .source
            .value(&value, start..start + body.len(), escapes);
        match may_be_typed {
            true => Content::plain(value),
            false => Content::string(value),
        }
    }
}
