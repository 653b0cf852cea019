//! Where the pods run, and what stops them.

pub(super) mod anti_affinity_exceeds_nodes;
pub(super) mod pdb_breaks_quorum;
pub(super) mod prestop_removes_member;
pub(super) mod static_pod_duplicate;
