//! etcd alone, by version.

mod version;

pub use version::Version;
