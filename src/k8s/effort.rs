//! Replicas, containers, probes and script steps multiply, so one workload's share of work is
//! bounded as a whole.

use std::sync::atomic::{AtomicUsize, Ordering};

const MAX_BYTES: usize = 256 << 20;
const HEAVY_BYTES: usize = 4 << 20;

/// The work spent on one workload, in bytes handled. A step that handles few bytes is charged as
/// the number that would take as long. Once it is spent, results are cut short and must be dropped.
#[derive(Debug, Default)]
pub(crate) struct Effort(AtomicUsize);

impl Effort {
    pub(crate) const LIMIT: &str = "resolving it takes more than the limit of 256 MiB of work";

    pub(crate) const HEAVY: &str =
        "resolving it takes more than the limit of 4 MiB of work for a comparison";

    /// Charges `count` things of `size` bytes. False if that was too much.
    pub(crate) fn spend(&self, count: usize, size: usize) -> bool {
        if !self.is_spent() {
            let bytes = count.saturating_mul(size).min(MAX_BYTES + 1);
            self.0.fetch_add(bytes, Ordering::Relaxed);
        }
        !self.is_spent()
    }

    /// Whether the result may be too large to keep in memory until all other workloads are resolved.
    pub(crate) fn is_heavy(&self) -> bool {
        self.0.load(Ordering::Relaxed) > HEAVY_BYTES
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_BYTES
    }
}
