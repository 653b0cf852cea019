//! Input that is huge, odd or confidential, through the `etcdlint` binary.
#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod limits;
mod manifest;
#[path = "../cli/project.rs"]
#[expect(dead_code, reason = "shared with the tests of the command line")]
mod project;
mod saved;
mod secrets;
mod size;
