//! The fuzzer's way into the webhook: one review, without a server or a cluster.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::admission::{Judge, Lane, Mode, Record, Reviewer};
use crate::engine::Settings;

/// The answer to `body` and its log line, unless it is refused as no review.
pub(crate) fn review(body: &[u8]) -> Option<[String; 2]> {
    thread_local!(static RUNTIME: Runtime = Builder::new_current_thread().build().expect("a runtime"));
    static REVIEWER: LazyLock<Reviewer> =
        LazyLock::new(|| Reviewer::new(Judge::new(Settings::default()), None, 1).expect("threads"));
    let review = REVIEWER.review(body.to_vec(), Mode::Enforce, Lane::Ordinary);
    let (request, decision) = RUNTIME.with(|runtime| runtime.block_on(review)).ok()?;
    let record = Record::new(&request, &decision, Duration::ZERO);
    let logged = serde_json::to_string(&record).expect("a record is JSON");
    Some([request.answer(&decision), logged])
}
