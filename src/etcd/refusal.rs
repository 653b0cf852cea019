use super::Setting;
use crate::value::{Span, Text};

/// The kind of thing that stops etcd at start-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    UnknownFlag,
    /// An argument that is no flag, or a flag that makes etcd exit.
    StrayArgument,
    InvalidValue,
    InvalidUrl,
    ListenHostNotIp,
    FlagAndVariable,
    Conflict,
    PortInUse,
    TlsIncomplete,
}

/// Why etcd exits at start-up.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub(crate) reason: Reason,
    /// The flag concerned: with the reason, it identifies the refusal across versions and members.
    pub(crate) subject: String,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) places: Vec<(Option<Span>, String)>,
    /// The text that etcd refuses.
    pub(crate) value: Text,
    /// Checked only on an empty data directory.
    pub(crate) bootstrap_only: bool,
    /// A piece of the source, and the one thing that it should be instead.
    pub(crate) correction: Option<(Text, String)>,
}

impl Refusal {
    pub(super) fn new(
        reason: Reason,
        subject: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            reason,
            subject: subject.to_owned(),
            message: message.into(),
            help: help.into(),
            places: Vec::new(),
            value: Text::default(),
            bootstrap_only: false,
            correction: None,
        }
    }

    /// A refusal of `value`, which is all or part of a setting, because it `problem`.
    pub(super) fn of_value(
        reason: Reason,
        setting: &Setting,
        value: &Text,
        problem: &str,
        help: impl Into<String>,
    ) -> Self {
        let message = match value.is_empty() {
            true => format!("an empty value in {setting} {problem}"),
            false => format!("`{}` in {setting} {problem}", value.brief()),
        };
        let refusal = Self::new(reason, setting.name, message, help)
            .at(value.span().or(setting.place), "etcd exits on this");
        Self {
            value: value.clone(),
            ..refusal
        }
    }

    pub(super) fn invalid(setting: &Setting, problem: &str, help: impl Into<String>) -> Self {
        Self::of_value(Reason::InvalidValue, setting, &setting.value, problem, help)
    }

    /// A refusal of settings that are each valid alone.
    pub(super) fn conflict(
        settings: &[&Setting],
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let refusal = Self::new(
            Reason::Conflict,
            settings.first().map_or("", |setting| setting.name),
            message,
            help,
        );
        settings.iter().fold(refusal, |refusal, setting| {
            refusal.at(setting.place, format!("sets {}", setting.name))
        })
    }

    pub(super) fn at(mut self, span: Option<Span>, label: impl Into<String>) -> Self {
        self.places.push((span, label.into()));
        self
    }
}

/// A setting that etcd drops without a word.
#[derive(Clone, Debug)]
pub(crate) struct Dropped {
    /// Settings dropped for one cause share it.
    pub(crate) cause: String,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) place: Option<Span>,
}
