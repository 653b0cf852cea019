//! What etcd checks once all its settings are read.

mod combinations;
mod listeners;
mod logging;
mod tls;

use super::{Config, Refusal};

pub(super) fn validate(config: &Config, refusals: &mut Vec<Refusal>) {
    refusals.extend(combinations::check(config));
    refusals.extend(listeners::check(config));
    refusals.extend(logging::check(config));
    refusals.extend(tls::check(config));
}
