//! One rule a file: model in, findings out.

mod page;

pub use page::Severity;
pub(crate) use page::{Page, ids, page, pages};
