//! What a rule reports, and how its reports on many members become one.

use super::Severity;
use crate::k8s::Object;
use crate::model::Member;
use crate::value::{Span, Text};
use crate::yaml::Node;

#[derive(Debug)]
pub(crate) struct Diagnostic {
    pub(crate) rule: &'static str,
    pub(crate) severity: Severity,
    pub(crate) object: Object,
    pub(crate) members: Vec<String>,
    /// Tells apart several faults of one rule in one workload.
    subject: String,
    pub(crate) message: String,
    pub(crate) help: String,
    /// The primary place first.
    pub(crate) labels: Vec<(Span, String)>,
    pub(crate) repair: Option<Repair>,
    /// False for a fault of a probe or sidecar, in a rule whose other faults stop etcd itself.
    pub(super) stops_etcd: bool,
}

#[derive(Debug)]
pub(crate) struct Repair {
    pub(crate) title: String,
    pub(crate) safe: bool,
    pub(crate) changes: Vec<Change>,
}

#[derive(Debug)]
pub(crate) enum Change {
    /// Possible only where the text is written in one piece.
    Replace(Text, String),
    /// Gives a key of a mapping a value that needs no quotes in YAML.
    Set {
        mapping: Node,
        key: &'static str,
        value: &'static str,
    },
}

impl Diagnostic {
    pub(super) fn on(object: &Object, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            rule: "",
            severity,
            object: object.clone(),
            members: Vec::new(),
            subject: String::new(),
            message: message.into(),
            help: String::new(),
            labels: Vec::new(),
            repair: None,
            stops_etcd: true,
        }
    }

    pub(super) fn new(member: &Member, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            members: vec![member.label()],
            ..Self::on(member.object(), severity, message)
        }
    }

    pub(super) fn error(member: &Member, message: impl Into<String>) -> Self {
        Self::new(member, Severity::Error, message)
    }

    pub(super) fn warning(member: &Member, message: impl Into<String>) -> Self {
        Self::new(member, Severity::Warning, message)
    }

    /// A fault in a setting that etcd reads only on an empty data directory.
    pub(super) fn bootstrap(member: &Member, message: impl Into<String>) -> Self {
        if member.has_data == Some(true) {
            return Self::warning(
                member,
                format!(
                    "{}; it runs on its data today, and fails once its disk is replaced",
                    message.into()
                ),
            );
        }
        Self::error(member, message)
    }

    /// A fault that keeps members from starting together, which a running cluster need not do.
    pub(super) fn cold_start(member: &Member, message: impl Into<String>) -> Self {
        if member.has_data == Some(true) {
            return Self::warning(
                member,
                format!(
                    "{}; the cluster runs today, and cannot recover once most of its pods are gone",
                    message.into()
                ),
            );
        }
        Self::error(member, message)
    }

    pub(super) fn label(mut self, span: Option<Span>, text: impl Into<String>) -> Self {
        if let Some(span) = span.filter(|span| self.labels.iter().all(|(known, _)| known != span)) {
            self.labels.push((span, text.into()));
        }
        self
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    /// For a fault in the member list, which a failed first start leaves on the volume.
    pub(super) fn stored_at_first_start(mut self, member: &Member) -> Self {
        if self.severity == Severity::Error
            && member.has_data.is_none()
            && member.data.durable == Some(true)
        {
            self.help
                .push_str("; if an install has already failed this way, empty its volumes too");
        }
        self
    }

    pub(super) fn sparing_etcd(self, spared: bool) -> Self {
        Self {
            stops_etcd: !spared,
            ..self
        }
    }

    pub(super) fn about(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    pub(super) fn affecting<'a>(self, members: impl IntoIterator<Item = &'a Member>) -> Self {
        Self {
            members: members.into_iter().map(Member::label).collect(),
            ..self
        }
    }

    pub(super) fn repair(self, title: impl Into<String>, safe: bool, changes: Vec<Change>) -> Self {
        Self {
            repair: Some(Repair {
                title: title.into(),
                safe,
                changes,
            }),
            ..self
        }
    }
}

/// The findings on one cluster.
#[derive(Default)]
pub(crate) struct Findings {
    pub(super) rule: &'static str,
    pub(super) found: Vec<Diagnostic>,
}

impl Findings {
    /// One cause, one finding: the same fault in another replica only adds that member and its
    /// places, and the worst of them speaks.
    pub(super) fn add(&mut self, mut new: Diagnostic) {
        const MAX_LABELS: usize = 6;
        new.rule = self.rule;
        let mut of_rule = self
            .found
            .iter_mut()
            .rev()
            .take_while(|known| known.rule == new.rule);
        match of_rule.find(|known| known.subject == new.subject && known.object.is(&new.object)) {
            None => self.found.push(new),
            Some(known) if new.severity > known.severity => *known = new,
            Some(known) if new.severity == known.severity => {
                new.members.retain(|member| !known.members.contains(member));
                if new.members.is_empty() {
                    new.labels
                        .retain(|(span, _)| known.labels.iter().all(|(seen, _)| seen != span));
                    known.labels.extend(
                        new.labels
                            .into_iter()
                            .take(MAX_LABELS.saturating_sub(known.labels.len())),
                    );
                }
                known.members.append(&mut new.members);
            }
            Some(_) => {}
        }
    }
}

impl Extend<Diagnostic> for Findings {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics
            .into_iter()
            .for_each(|diagnostic| self.add(diagnostic));
    }
}

/// "`a`, `b` and `c`", cut short if there are many.
pub(super) fn listing<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 5;
    let items: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    match &items[..] {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= MOST => format!("{} and {last}", first.join(", ")),
        _ => format!(
            "{} and {} more",
            items[..MOST - 1].join(", "),
            items.len() + 1 - MOST
        ),
    }
}
