//! etcd alone, by version: its flags, their syntax, and how argv, environment and config file combine.

mod argv;
mod config;
mod config_file;
mod endpoints;
mod etcdctl;
mod flags;
mod gates;
mod member_list;
mod refusal;
mod settings;
mod startup;
mod url;
mod validate;
mod values;
mod variables;
mod version;

pub(crate) use config::{Config, Listener, Role, Side, State};
pub(crate) use endpoints::{Request, Served};
pub(crate) use etcdctl::Etcdctl;
pub(crate) use flags::{Flag, variable_name};
pub(crate) use member_list::MemberList;
pub(crate) use refusal::{Dropped, Reason, Refusal};
pub(crate) use settings::{Setting, Source};
pub(crate) use startup::{Invocation, Startup};
pub(crate) use url::{Address, Url};
pub(crate) use values::quantity;
pub use version::Version;

/// How many of `size` members make a majority.
pub(crate) fn quorum(size: usize) -> usize {
    size / 2 + 1
}
