//! Receives request bodies within a bound on the bytes in flight.
//!
//! Bytes are charged as they arrive, not as they are announced, so a stalled client holds only what
//! it has sent. Ordinary reviews are never charged, so large ones cannot starve them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

const MAX_BODY_BYTES: usize = 32 << 20;
/// Free for each request. The limit on connections bounds the sum.
const ORDINARY_BYTES: usize = 64 << 10;
const SHARED_BYTES: usize = 16 << 20;
const RECEIVE_TIME: Duration = Duration::from_secs(10);
/// How long a client may pause while it holds bytes that others may be waiting for.
const CHARGED_PAUSE: Duration = Duration::from_secs(2);

pub(super) type Refusal = (StatusCode, String);

pub(super) struct Budget {
    shared: Arc<Semaphore>,
    /// Lets one body finish uncharged, or half-received bodies could wait for each other for ever.
    overflow: Arc<Semaphore>,
}

/// A body's share of the [`Budget`], given back on drop.
#[derive(Default)]
pub(super) struct Share {
    shared: Option<OwnedSemaphorePermit>,
    overflow: Option<OwnedSemaphorePermit>,
}

impl Share {
    pub(super) fn is_large(&self) -> bool {
        self.shared.is_some() || self.overflow.is_some()
    }
}

impl Budget {
    pub(super) fn new() -> Self {
        Self {
            shared: Arc::new(Semaphore::new(SHARED_BYTES)),
            overflow: Arc::new(Semaphore::new(1)),
        }
    }

    pub(super) async fn receive(&self, mut body: Body) -> Result<(Vec<u8>, Share), Refusal> {
        let received = timeout(RECEIVE_TIME, self.collect(&mut body)).await;
        let received = received.unwrap_or_else(|_| Err(too_slow()));
        if matches!(received, Err((StatusCode::PAYLOAD_TOO_LARGE, _))) {
            // Closing on unread bytes resets the connection, and the client never sees the answer.
            tokio::spawn(timeout(RECEIVE_TIME, async move {
                while let Ok(Some(_)) = next_chunk(&mut body).await {}
            }));
        }
        received
    }

    async fn collect(&self, body: &mut Body) -> Result<(Vec<u8>, Share), Refusal> {
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        if announced > MAX_BODY_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(announced.min(ORDINARY_BYTES));
        let mut share = Share::default();
        loop {
            let chunk = if share.is_large() {
                let chunk = timeout(CHARGED_PAUSE, next_chunk(body)).await;
                chunk.map_err(|_| too_slow())??
            } else {
                next_chunk(body).await?
            };
            let Some(chunk) = chunk else {
                return Ok((bytes, share));
            };
            let length = bytes.len() + chunk.len();
            if length > MAX_BODY_BYTES {
                return Err(too_large());
            }
            if length > ORDINARY_BYTES {
                self.charge(&mut share, chunk.len()).await;
                // A block this large is mapped on its own: only the pages written count, and they
                // go back to the system afterwards instead of fragmenting the heap.
                bytes.reserve_exact(MAX_BODY_BYTES - bytes.len());
            }
            bytes.extend_from_slice(&chunk);
        }
    }

    async fn charge(&self, share: &mut Share, bytes: usize) {
        if share.overflow.is_some() {
            return;
        }
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        tokio::select! {
            biased;
            Ok(permit) = Arc::clone(&self.shared).acquire_many_owned(bytes) => {
                match &mut share.shared {
                    Some(held) => held.merge(permit),
                    None => share.shared = Some(permit),
                }
            }
            permit = Arc::clone(&self.overflow).acquire_owned() => share.overflow = permit.ok(),
        }
    }
}

async fn next_chunk(body: &mut Body) -> Result<Option<Bytes>, Refusal> {
    match body.frame().await {
        None => Ok(None),
        Some(Ok(frame)) => Ok(Some(frame.into_data().unwrap_or_default())),
        Some(Err(_)) => Err((StatusCode::BAD_REQUEST, "the body broke off".to_owned())),
    }
}

fn too_large() -> Refusal {
    let text = format!("the body passes the limit of {} MiB", MAX_BODY_BYTES >> 20);
    (StatusCode::PAYLOAD_TOO_LARGE, text)
}

fn too_slow() -> Refusal {
    let text = "the body did not arrive in time".to_owned();
    (StatusCode::REQUEST_TIMEOUT, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(bytes: usize) -> Body {
        Body::from(vec![b' '; bytes])
    }

    #[tokio::test]
    async fn a_spent_budget_holds_up_large_bodies_only() {
        let budget = Budget::new();
        let first = budget.receive(body(SHARED_BYTES)).await.unwrap();
        let _second = budget.receive(body(1 << 20)).await.unwrap();

        let third = timeout(Duration::from_millis(50), budget.receive(body(1 << 20)));
        assert!(third.await.is_err());
        assert!(budget.receive(body(ORDINARY_BYTES)).await.is_ok());

        drop(first);
        assert!(budget.receive(body(1 << 20)).await.is_ok());
    }
}
