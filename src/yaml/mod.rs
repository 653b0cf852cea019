//! Bytes to documents and a tree with spans, read the way kubectl reads them.

mod embedded;
mod encoding;
mod events;
mod header;
mod json;
mod node;
mod parse;
mod scalar;
mod simple;
mod source;
mod split;

pub(crate) use embedded::parse_embedded;
pub(crate) use encoding::{Encoding, decode};
pub(crate) use header::{Header, header};
pub(crate) use node::Node;
pub(crate) use parse::{ParseError, parse};
pub(crate) use scalar::{Type, split_radix};
#[cfg(fuzzing)]
pub(crate) use simple::agrees_with_libyaml;
pub(crate) use split::{Document, split};

const MAX_DEPTH: usize = 128;
const MAX_ALIASED_NODES: usize = 1_000_000;
