//! Certificates, and the files that etcd opens.

pub(super) mod certificate_name_mismatch;
pub(super) mod file_not_mounted;
pub(super) mod plaintext_traffic;
pub(super) mod tls_ineffective;
