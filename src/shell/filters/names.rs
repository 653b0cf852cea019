//! Host names, path names and the environment.

use super::{Attempt, Fault, supported};
use crate::shell::machine::{Machine, Status};
use crate::shell::partial::{is_empty, is_opaque, may_hide, undecided};
use crate::shell::syntax::{is_name, name_length};
use crate::value::Text;

/// A path's directory, if it names one, and its last name.
fn split_path(path: &Text) -> Attempt<(Option<&str>, &str)> {
    let trimmed = path.raw().trim_end_matches('/');
    let (directory, name) = trimmed
        .rsplit_once('/')
        .map_or((None, trimmed), |(directory, name)| (Some(directory), name));
    if name.contains(is_opaque) {
        return Err(Fault::Undecided(undecided(path)));
    }
    supported((!name.is_empty() && !path.raw().starts_with('-')).then_some((directory, name)))
}

impl Machine<'_> {
    pub(super) fn hostname(&mut self, arguments: &[Text]) -> Attempt {
        let around_dot = |name: Text| {
            let (first, rest) = name
                .split_once('.')
                .unwrap_or_else(|| (name.clone(), Text::default()));
            if may_hide(first.raw(), |c| c == '.') {
                (undecided(&name), undecided(&name))
            } else {
                (first, rest)
            }
        };
        let name = match arguments.iter().map(Text::raw).collect::<Vec<_>>()[..] {
            [] => self.host.hostname(),
            ["-s" | "--short"] => around_dot(self.host.hostname()).0,
            ["-f" | "--fqdn" | "--long"] => self.host.fqdn(),
            ["-d" | "--domain"] => around_dot(self.host.fqdn()).1,
            ["-i" | "--ip-address"] => self.host.address(),
            _ => return Err(Fault::Unsupported),
        };
        self.emit_line(name)
    }

    pub(super) fn uname(&mut self, arguments: &[Text]) -> Attempt {
        match arguments.iter().map(Text::raw).collect::<Vec<_>>()[..] {
            ["-n" | "--nodename"] => self.hostname(&[]),
            [] | ["-s"] => self.emit_line("Linux".into()),
            _ => Err(Fault::Unsupported),
        }
    }

    pub(super) fn basename(&mut self, arguments: &[Text]) -> Attempt {
        let path = supported(arguments.first())?;
        let (_, name) = split_path(path)?;
        let suffix = supported(arguments.get(1).map_or(Some(""), |suffix| {
            suffix.known().filter(|_| name.is_ascii())
        }))?;
        self.emit_line(
            path.part(
                name.strip_suffix(suffix)
                    .filter(|stem| !stem.is_empty())
                    .unwrap_or(name),
            ),
        )
    }

    pub(super) fn dirname(&mut self, arguments: &[Text]) -> Attempt {
        let [path] = arguments else {
            return Err(Fault::Unsupported);
        };
        self.emit_line(
            match split_path(path)?
                .0
                .map(|directory| directory.trim_end_matches('/'))
            {
                None => path.derive("."),
                Some("") => path.derive("/"),
                Some(directory) => path.part(directory),
            },
        )
    }

    fn exported(&self, name: &str) -> Option<Text> {
        self.state
            .value(name)
            .filter(|_| self.state.variable(name).exported)
    }

    pub(super) fn printenv(&mut self, arguments: &[Text]) -> Attempt {
        let [name] = arguments else {
            return Err(Fault::Unsupported);
        };
        match self.exported(supported(name.known())?) {
            Some(value) if is_empty(&value).is_none() => Err(Fault::Undecided(value)),
            Some(value) => self.emit_line(value),
            None => Ok(Status::Code(1)),
        }
    }

    pub(super) fn envsubst(&mut self, arguments: &[Text]) -> Attempt {
        let only = arguments
            .first()
            .map(|list| supported(list.known().filter(|list| !list.starts_with('-'))))
            .transpose()?;
        let is_listed = |name: &str| {
            only.is_none_or(|list| {
                list.split('$')
                    .skip(1)
                    .any(|item| reference(item).is_some_and(|(found, _)| found == name))
            })
        };
        let input = self.read_input()?;
        let (mut out, mut rest) = (Text::default(), input.raw());
        while let Some((before, after)) = rest.split_once('$') {
            self.budget.bytes(64 + only.map_or(0, str::len))?;
            if let Some((name, length)) = reference(after).filter(|(name, _)| is_listed(name)) {
                let value = self.exported(name).unwrap_or_default();
                self.budget.text(&value)?;
                out.push(&input.part(before));
                out.push(&value);
                rest = &after[length..];
            } else {
                out.push(&input.part(&rest[..=before.len()]));
                rest = after;
            }
        }
        out.push(&input.part(rest));
        self.emit(&out)
    }
}

/// The name after a `$`, and the length of the reference.
fn reference(text: &str) -> Option<(&str, usize)> {
    let inside = text.strip_prefix('{');
    let (name, after) = inside
        .unwrap_or(text)
        .split_at(name_length(inside.unwrap_or(text)));
    (is_name(name) && (inside.is_none() || after.starts_with('}')))
        .then(|| (name, name.len() + 2 * usize::from(inside.is_some())))
}
