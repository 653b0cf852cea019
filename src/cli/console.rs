//! Standard output and standard error.

use std::env;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use clap::ColorChoice;
use terminal_size::terminal_size;

use crate::report::Look;

#[derive(Clone, Copy, Debug)]
pub(super) struct Console {
    color: ColorChoice,
}

impl Console {
    pub(super) fn new(color: ColorChoice) -> Self {
        Self { color }
    }

    /// Writes to standard output. A reader that has left, as `head` does, is no failure.
    pub(super) fn out(
        self,
        write: impl FnOnce(&mut dyn Write, Look) -> io::Result<()>,
    ) -> Result<(), String> {
        match self.write_to(io::stdout().lock(), write) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }

    /// Writes to standard error. If that fails there is nowhere left to say so.
    pub(super) fn err(self, write: impl FnOnce(&mut dyn Write, Look) -> io::Result<()>) {
        let _ = self.write_to(io::stderr().lock(), write);
    }

    fn write_to(
        self,
        stream: impl Write + IsTerminal,
        write: impl FnOnce(&mut dyn Write, Look) -> io::Result<()>,
    ) -> io::Result<()> {
        let look = self.look(stream.is_terminal());
        let mut stream = BufWriter::new(stream);
        write(&mut stream, look)?;
        stream.flush()
    }

    fn look(self, is_terminal: bool) -> Look {
        let no_color = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let stated = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
        let measured = || terminal_size().map(|(width, _)| usize::from(width.0));
        Look {
            color: match self.color {
                ColorChoice::Auto => is_terminal && !no_color && !is_dumb_terminal(),
                choice => choice == ColorChoice::Always,
            },
            columns: stated.or_else(|| is_terminal.then(measured).flatten()),
        }
    }
}

pub(super) fn is_dumb_terminal() -> bool {
    env::var_os("TERM").is_some_and(|term| term == "dumb")
}
