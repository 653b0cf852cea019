//! Members, clusters and cluster facts: each value with where it came from.

mod client;
mod cluster;
mod discovered;
mod domains;
mod facts;
mod helm;
mod history;
mod member;
mod network;
mod probe;
mod storage;

pub(crate) use client::{Call, job_calls};
pub(crate) use cluster::{Cluster, group};
pub(crate) use discovered::Surroundings;
pub(crate) use domains::DomainUse;
pub use facts::{Facts, IpFamily};
pub(crate) use helm::ReleaseDomains;
pub(crate) use history::{History, Past};
pub(crate) use member::{Member, Server};
pub(crate) use network::Reach;
pub(crate) use probe::{Check, Probe};
pub(crate) use storage::Directory;
