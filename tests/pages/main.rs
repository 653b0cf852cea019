//! The pages in `rules/`: their form, their examples and their index. See `docs/rule-pages.md`.

mod behaviour;
mod diff;
mod example;
mod form;
mod index;
mod page;

use std::process::Command;

fn etcdlint() -> Command {
    Command::new(env!("CARGO_BIN_EXE_etcdlint"))
}

/// Fails with every fault at once, so that one run shows all there is to correct.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
