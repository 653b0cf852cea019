//! Threads that take work in turn, away from the async runtime.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::{io, thread};

use tokio::sync::oneshot;

use crate::webhook::STACK_BYTES;

type Work = Box<dyn FnOnce() + Send>;

/// The threads end when this is dropped.
pub(super) struct Workers(Sender<Work>);

impl Workers {
    pub(super) fn start(threads: usize) -> io::Result<Self> {
        let (sender, queue) = mpsc::channel::<Work>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..threads {
            let queue = Arc::clone(&queue);
            let next = move || queue.lock().ok()?.recv().ok();
            let thread = thread::Builder::new().name("lint".into());
            (thread.stack_size(STACK_BYTES))
                .spawn(move || std::iter::from_fn(next).for_each(|work| work()))?;
        }
        Ok(Self(sender))
    }

    /// `None` if `work` panics. If the caller leaves while it waits, `work` is freed and never run.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (done, result) = oneshot::channel();
        let waiting = Arc::new(Mutex::new(Some(work)));
        let wanted = Arc::downgrade(&waiting);
        let turn = move || {
            if let Some(work) = wanted.upgrade().and_then(|work| work.lock().ok()?.take()) {
                let _ = done.send(catch_unwind(AssertUnwindSafe(work)).ok());
            }
        };
        self.0.send(Box::new(turn)).ok()?;
        result.await.ok()?
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::time::timeout;

    use super::*;

    #[tokio::test]
    async fn neither_a_panic_nor_a_caller_that_left_costs_a_turn() {
        let workers = Workers::start(1).unwrap();
        assert_eq!(workers.run::<()>(|| panic!("a bug")).await, None);

        let ((release, held), (mark, marks)) = (mpsc::channel::<()>(), mpsc::channel());
        let briefly = Duration::from_millis(20);
        workers.0.send(Box::new(move || _ = held.recv())).unwrap();
        assert!(
            timeout(briefly, workers.run(move || mark.send(())))
                .await
                .is_err()
        );
        assert_eq!(marks.try_recv(), Err(mpsc::TryRecvError::Disconnected));
        drop(release);
        assert_eq!(workers.run(|| 7).await, Some(7));
    }
}
