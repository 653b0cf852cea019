//! What etcd checks once all its settings are read.

mod auth_token;
mod combinations;
mod features;
mod listeners;
mod logging;
mod tls;

use super::{Config, Refusal};

pub(super) fn validate(config: &Config, refusals: &mut Vec<Refusal>) {
    refusals.extend(combinations::check(config));
    refusals.extend(features::check(config));
    refusals.extend(auth_token::check(config));
    refusals.extend(listeners::check(config));
    refusals.extend(logging::check(config));
    refusals.extend(tls::check(config));
}
