//! File descriptors and redirections.

use std::rc::Rc;

use super::{Machine, Status};
use crate::shell::limits::Outcome;
use crate::shell::partial::{is_empty, line, runtime};
use crate::shell::syntax::{Redirect, Target};
use crate::value::Text;

#[derive(Clone)]
pub(super) enum Stream {
    /// Text in the state's `streams`.
    Buffer(usize),
    File(String),
    Null,
}

impl Machine<'_> {
    /// Connects a descriptor to a new buffer.
    pub(super) fn open(&mut self, descriptor: u32, content: Text) -> usize {
        self.streams_opened += 1;
        self.budget.owe(16 * self.state.streams.len());
        self.state
            .streams
            .insert(self.streams_opened, Rc::new(content));
        self.connect(descriptor, Stream::Buffer(self.streams_opened));
        self.streams_opened
    }

    pub(super) fn close(&mut self, id: usize) -> Text {
        self.state
            .streams
            .remove(&id)
            .map_or_else(runtime, Rc::unwrap_or_clone)
    }

    fn connect(&mut self, descriptor: u32, stream: Stream) {
        self.budget.owe(32 * self.context.descriptors.len());
        Rc::make_mut(&mut self.context.descriptors).insert(descriptor, stream);
    }

    pub(in crate::shell) fn print(&mut self, text: &Text) -> Outcome {
        self.print_to(1, text)
    }

    pub(super) fn print_to(&mut self, descriptor: u32, text: &Text) -> Outcome {
        match self.context.descriptors.get(&descriptor).cloned() {
            Some(Stream::Buffer(id)) => {
                if let Some(buffer) = self.state.streams.get_mut(&id) {
                    if Rc::strong_count(buffer) > 1 {
                        self.budget.text(buffer)?;
                    }
                    Rc::make_mut(buffer).push(text);
                }
                self.budget.text(text)
            }
            Some(Stream::File(path)) => self.append(&path, text),
            Some(Stream::Null) | None => Ok(()),
        }
    }

    /// All that is left on standard input.
    pub(in crate::shell) fn read_input(&mut self) -> Outcome<Text> {
        let input = match self.context.descriptors.get(&0) {
            Some(Stream::Null) => Text::default(),
            Some(Stream::Buffer(id)) => self
                .state
                .streams
                .get_mut(id)
                .map_or_else(runtime, |buffer| {
                    Rc::unwrap_or_clone(std::mem::take(buffer))
                }),
            _ => runtime(),
        };
        self.budget.text(&input).map(|()| input)
    }

    pub(in crate::shell) fn unread_input(&mut self, rest: Text) {
        if let Some(Stream::Buffer(id)) = self.context.descriptors.get(&0) {
            self.state.streams.insert(*id, Rc::new(rest));
        }
    }

    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        evaluate: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return evaluate(self);
        }
        let (saved, opened) = (Rc::clone(&self.context.descriptors), self.streams_opened);
        let outcome = self.redirect(redirects).and_then(|made| {
            if made != Some(false) {
                evaluate(self)?;
            }
            if made != Some(true) {
                let status = made.map_or(self.state.status, |_| Status::Failure);
                self.state.status = status.either(Status::Failure);
            }
            Ok(())
        });
        self.state.streams.split_off(&(opened + 1));
        self.context.descriptors = saved;
        outcome
    }

    /// Applies redirections, and says whether they can be made.
    pub(super) fn redirect(&mut self, redirects: &[Redirect]) -> Outcome<Option<bool>> {
        let mut made = Some(true);
        for Redirect { descriptor, target } in redirects {
            let content = match target {
                Target::HereString(word) => Some(line(self.text(word)?)),
                Target::HereDocument(body) => {
                    Some(self.quoted_text(body.get().map_or(&[], Vec::as_slice))?)
                }
                Target::Read(word) => {
                    let path = self.text(word)?;
                    let content = self.read_file(&path)?;
                    made = made.filter(|_| {
                        content
                            .as_ref()
                            .is_none_or(|content| is_empty(content).is_some())
                    });
                    content
                }
                Target::Write { path, append } => {
                    let path = self.text(path)?;
                    // Bash opens a connection for these, which is how some probes test a port.
                    made = made.filter(|_| !path.raw().starts_with("/dev/tcp/"));
                    self.redirect_output(*descriptor, &path, *append, false)?;
                    continue;
                }
                Target::Duplicate(word) => {
                    let other = self.text(word)?;
                    self.redirect_output(*descriptor, &other, false, true)?;
                    continue;
                }
            };
            let Some(content) = content else {
                return Ok(Some(false));
            };
            self.open(*descriptor, content);
        }
        Ok(made)
    }

    fn redirect_output(
        &mut self,
        descriptor: u32,
        target: &Text,
        append: bool,
        duplicate: bool,
    ) -> Outcome {
        let other = match target.raw() {
            "/dev/stdout" => Some(1),
            "/dev/stderr" => Some(2),
            "-" if duplicate => Some(u32::MAX),
            number => number.parse().ok().filter(|_| duplicate),
        };
        let stream = if let Some(other) = other {
            self.context.descriptors.get(&other).cloned()
        } else if let Some(path) = self.writable(target) {
            if !append {
                self.write(&path, Text::default());
            }
            self.append(&path, &Text::default())?;
            Some(Stream::File(path))
        } else {
            None
        };
        self.connect(descriptor, stream.unwrap_or(Stream::Null));
        Ok(())
    }
}
