//! What a change does to members that have data.

pub(super) mod data_dir_changed;
pub(super) mod peer_url_changed;
pub(super) mod simultaneous_restart;
pub(super) mod unsafe_scale;
pub(super) mod unsupported_version_change;
