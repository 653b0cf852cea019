//! A line on the terminal that shows a slow run is alive.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::console::is_dumb_terminal;
use crate::report::visible;

const QUIET_START: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
const CLEAR_LINE: &str = "\r\x1b[K";
/// A line that wraps cannot be cleared.
const LONGEST_STEP: usize = 50;

/// Dropping it clears the line.
pub(super) struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    pub(super) fn start() -> Self {
        if !io::stderr().is_terminal() || is_dumb_terminal() {
            return Self(None);
        }
        let (sender, steps) = mpsc::channel();
        let painter = thread::Builder::new().spawn(move || paint(&steps));
        Self(painter.ok().map(|painter| (sender, painter)))
    }

    /// Says what is being done now. Nothing is shown before the first step.
    pub(super) fn step(&self, step: &str) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(visible(step).chars().take(LONGEST_STEP).collect());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.0.take() {
            drop(sender);
            let _ = painter.join();
        }
    }
}

fn paint(steps: &Receiver<String>) {
    let Ok(mut step) = steps.recv() else { return };
    let start = Instant::now();
    let mut painted = false;
    loop {
        match steps.recv_timeout(TICK) {
            Ok(next) => step = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if start.elapsed() >= QUIET_START {
            let seconds = start.elapsed().as_secs();
            let _ = write!(io::stderr(), "{CLEAR_LINE}{step}… {seconds} s");
            painted = true;
        }
    }
    if painted {
        let _ = write!(io::stderr(), "{CLEAR_LINE}");
    }
}
