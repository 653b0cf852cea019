//! `etcdlint serve`, driven over TLS on loopback, with a stand-in for the API server.
#![cfg(all(feature = "webhook", unix))]
#![expect(clippy::unwrap_used, reason = "the helpers of tests fail by panicking")]

mod answers;
mod context;
mod operations;
mod recovery;
mod support;
