//! Runs the `etcdlint` binary as users do.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod acceptance;
mod config;
mod diagnose;
mod fixes;
mod formats;
mod ignores;
mod inputs;
mod manual;
mod policy;
mod project;
mod rendering;
mod text;
