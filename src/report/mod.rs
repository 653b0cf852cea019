//! A report as text, JSON, SARIF and the rest.

mod ci;
mod escape;
mod json;
mod summary;
mod text;

pub(crate) use ci::{Places, concise, github, gitlab, junit, sarif};
pub(crate) use escape::{shell_word, visible};
pub(crate) use json::{json, versioned_json};
pub(crate) use summary::some_of;
pub(crate) use text::Look;
