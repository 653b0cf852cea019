//! Says whether the etcd in Kubernetes manifests will start, form a cluster, stay up and keep its
//! data.

mod cli;
mod config;
mod diagnose;
mod engine;
mod etcd;
#[cfg(fuzzing)]
pub mod fuzz;
mod k8s;
mod launch;
mod model;
mod report;
mod rules;
mod shell;
mod value;
#[cfg(feature = "webhook")]
mod webhook;
mod yaml;

pub use cli::run;
pub use engine::{
    Finding, Input, InputError, Location, ObjectId, Report, Settings, Unchecked, Workload, check,
};
pub use etcd::Version;
pub use model::{Facts, IpFamily};
pub use rules::Severity;
