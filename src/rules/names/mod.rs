//! Whether names resolve and addresses lead to a listener.

pub(super) mod advertised_url_unreachable;
pub(super) mod cluster_domain_mismatch;
pub(super) mod headless_hides_unready_pods;
pub(super) mod listen_address_not_on_node;
pub(super) mod ordered_ready_deadlock;
pub(super) mod peer_name_unresolvable;
pub(super) mod unstable_peer_address;
