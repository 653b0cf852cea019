//! One rule a file: model in, findings out.

mod changes;
mod diagnostic;
mod guide;
mod images;
mod lookup;
mod membership;
mod names;
mod page;
mod probes;
mod registry;
mod scheduling;
mod settings;
mod storage;
mod tls;

pub(crate) use diagnostic::{Change, Diagnostic, Repair};
use diagnostic::{Findings, listing};
pub(crate) use registry::{judge, obstacles};
pub(crate) use settings::flag_env_conflict::check_job;

pub(crate) use guide::{Guide, Kind, Signature, guides, runtime_guide, runtime_ids};
pub(crate) use lookup::{nearest, resolve_id};
pub use page::Severity;
pub(crate) use page::{Page, ids, is_opt_in, page, pages};
