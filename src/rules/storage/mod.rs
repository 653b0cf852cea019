//! Whether the data can be written, and is kept.

pub(super) mod compaction_off;
pub(super) mod data_dir_not_writable;
pub(super) mod data_not_persistent;
pub(super) mod quota_exceeds_volume;
pub(super) mod storage_class_unusable;
