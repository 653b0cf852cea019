//! Ends connections whose client stalls.
//!
//! hyper has one timeout for both an idle connection and half-sent headers. These need two: closing
//! an idle connection races with the API server's next request, which it would not send again.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

/// From a request's first byte to its answer.
const EXCHANGE: Duration = Duration::from_secs(15);
/// Longer than the 90 seconds after which the API server closes an idle connection itself.
const IDLE: Duration = Duration::from_secs(100);

pub(super) struct Paced<S> {
    stream: S,
    deadline: Pin<Box<Sleep>>,
    answered: bool,
    exchange: Duration,
}

impl<S: Unpin> Paced<S> {
    pub(super) fn new(stream: S) -> Self {
        Self::allowing(EXCHANGE, stream)
    }

    fn allowing(exchange: Duration, stream: S) -> Self {
        Self {
            stream,
            deadline: Box::pin(sleep(exchange)),
            answered: false,
            exchange,
        }
    }

    fn enter(&mut self, answered: bool) {
        if self.answered != answered {
            self.answered = answered;
            let allowed = if answered { IDLE } else { self.exchange };
            self.deadline.as_mut().reset(Instant::now() + allowed);
        }
    }

    fn poll_in_time<T>(
        &mut self,
        cx: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut S>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        match poll(Pin::new(&mut self.stream), cx) {
            Poll::Pending => {
                let expired = self.deadline.as_mut().poll(cx);
                expired.map(|()| Err(io::ErrorKind::TimedOut.into()))
            }
            ready => ready,
        }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = self.poll_in_time(cx, |stream, cx| stream.poll_read(cx, buffer));
        if read.is_ready() {
            self.enter(false);
        }
        read
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = self.poll_in_time(cx, |stream, cx| stream.poll_write_vectored(cx, slices));
        if written.is_ready() {
            self.enter(true);
        }
        written
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_in_time(cx, AsyncWrite::poll_flush)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_in_time(cx, AsyncWrite::poll_shutdown)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
    use tokio::time::timeout;

    use super::*;

    const SHORT: Duration = Duration::from_millis(50);

    #[tokio::test]
    async fn a_connection_may_idle_after_an_answer_but_not_trickle_the_next_request() {
        let (mut client, server) = duplex(64);
        let mut server = Paced::allowing(SHORT, server);
        server.write_all(b"answer").await.unwrap();
        assert!(timeout(3 * SHORT, server.read_u8()).await.is_err());

        tokio::spawn(async move {
            while client.write_all(b"x").await.is_ok() {
                sleep(SHORT / 5).await;
            }
        });
        let read = timeout(IDLE / 2, server.read_to_end(&mut Vec::new())).await;
        assert_eq!(read.unwrap().unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
