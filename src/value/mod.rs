//! Source spans, and partly known text that remembers where each piece came from.

mod environment;
mod path;
mod plural;
mod secrecy;
mod span;
mod storage;
mod text;
mod unknown;

pub(crate) use environment::Environment;
pub(crate) use path::{absolute, base_name};
pub(crate) use plural::count;
pub(crate) use secrecy::{is_plain_value, is_secret_name, secrets_in, url_credentials};
pub(crate) use span::{FileId, Span};
pub(crate) use text::Text;
pub(crate) use unknown::Unknown;

/// A value that grows past this many bytes becomes [`Unknown::TooLarge`].
pub(crate) const MAX_VALUE_BYTES: usize = 1 << 20;
