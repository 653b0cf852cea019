//! One rule a file: model in, findings out.

mod lookup;
mod page;

pub(crate) use lookup::{nearest, resolve_id};
pub use page::Severity;
pub(crate) use page::{Page, ids, page, pages};
