//! Members, clusters and cluster facts.

mod facts;

pub use facts::{Facts, IpFamily};
