//! Who the members are, and how they find each other at the first start.

pub(super) mod duplicate_member;
pub(super) mod even_member_count;
pub(super) mod force_new_cluster;
pub(super) mod local_member_missing;
pub(super) mod members_disagree;
pub(super) mod peer_url_mismatch;
pub(super) mod quorum_unreachable;
pub(super) mod replicas_without_clustering;
pub(super) mod self_only_bootstrap_list;
pub(super) mod state_existing_on_fresh_install;
pub(super) mod state_new_on_join;
