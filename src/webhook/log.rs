//! One JSON object a line on standard error. A thread of its own writes them, so that a stalled
//! log reader costs lines and never an answer.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{panic, thread};

use k8s_openapi::jiff::Timestamp;
use prometheus_client::metrics::counter::Counter;
use serde::Serialize;

use super::metrics::Metrics;

const QUEUED_LINES: usize = 4096;
/// Lines that arrive this close together share one wake-up and one write.
const BATCH: Duration = Duration::from_millis(5);
const LAST_WRITE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Info,
    Warning,
    Error,
}

enum Message {
    Line(Vec<u8>),
    End,
}

#[derive(Clone)]
pub(super) struct Log {
    queue: SyncSender<Message>,
    dropped: Counter,
}

/// The thread that writes.
pub(super) struct Writer {
    queue: SyncSender<Message>,
    ended: Receiver<()>,
}

#[derive(Serialize)]
struct Line<'a, T> {
    time: String,
    level: Level,
    event: &'a str,
    #[serde(flatten)]
    fields: &'a T,
}

impl Log {
    pub(super) fn start(metrics: &Metrics) -> io::Result<(Self, Writer)> {
        let (queue, messages) = mpsc::sync_channel(QUEUED_LINES);
        let (alive, ended) = mpsc::channel();
        thread::Builder::new().name("log".into()).spawn(move || {
            write_until_end(&messages);
            drop(alive);
        })?;
        let log = Self {
            queue: queue.clone(),
            dropped: metrics.dropped_log_lines.clone(),
        };
        Ok((log, Writer { queue, ended }))
    }

    /// `fields` must serialise as a map.
    pub(super) fn write(&self, level: Level, event: &str, fields: &impl Serialize) {
        let line = Line {
            time: format!("{:.3}", Timestamp::now()),
            level,
            event,
            fields,
        };
        let queued = serde_json::to_vec(&line)
            .is_ok_and(|line| self.queue.try_send(Message::Line(line)).is_ok());
        if !queued {
            self.dropped.inc();
        }
    }

    /// Logs where a panic happened, but not its message, which may quote a manifest's secrets.
    pub(super) fn report_panics(&self) {
        let log = self.clone();
        panic::set_hook(Box::new(move |panic| {
            let location = panic.location().map(ToString::to_string);
            let fields = serde_json::json!({ "location": location });
            log.write(Level::Error, "panic", &fields);
        }));
    }
}

impl Writer {
    /// Gives the queued lines a moment to get out.
    pub(super) fn finish(self) {
        let _ = self.queue.try_send(Message::End);
        let _ = self.ended.recv_timeout(LAST_WRITE);
    }
}

fn write_until_end(messages: &Receiver<Message>) {
    let mut batch = Vec::new();
    let mut ended = false;
    while !ended && let Ok(first) = messages.recv() {
        batch.clear();
        for message in std::iter::once(first).chain(messages.try_iter().take(QUEUED_LINES)) {
            match message {
                Message::Line(line) => {
                    batch.extend(line);
                    batch.push(b'\n');
                }
                Message::End => ended = true,
            }
        }
        // There is nowhere left to report a failure to log.
        let _ = io::stderr().write_all(&batch);
        thread::sleep(BATCH);
    }
}
