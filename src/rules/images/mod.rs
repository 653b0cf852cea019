//! What images and operators do or lack.

pub(super) mod bitnami_entrypoint_fails;
pub(super) mod command_not_found;
pub(super) mod image_withdrawn;
pub(super) mod known_bad_version;
pub(super) mod operator_obsolete;
pub(super) mod shell_in_distroless_image;
