//! Whether probes can pass, and mean what they should.

pub(super) mod liveness_depends_on_quorum;
pub(super) mod probe_target_not_listening;
pub(super) mod probe_tls_mismatch;
pub(super) mod probe_unsupported;
pub(super) mod probes_conflict;
