//! Flags, variables and config files that etcd refuses or drops.

pub(super) mod deprecated_flag;
pub(super) mod flag_env_conflict;
pub(super) mod ignored_setting;
pub(super) mod invalid_url;
pub(super) mod refusals;
pub(super) mod unexpanded_variable;
