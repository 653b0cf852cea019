//! What was decided about a request, and why.

use serde::Serialize;

use super::wording;
use crate::engine::Finding;
use crate::rules::Severity;
use crate::webhook::cluster::FailedRead;

/// What an error does to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Deny the errors that a request introduces
    Enforce,
    /// Allow every request, with warnings
    Warn,
}

pub(in crate::webhook) struct Decision {
    pub(in crate::webhook) reason: Reason,
    pub(in crate::webhook) findings: Vec<Judged>,
    pub(in crate::webhook) failed_reads: Vec<FailedRead>,
    /// What the engine could not judge.
    pub(super) unchecked: Vec<String>,
    /// How many findings an ignore silenced.
    pub(super) ignored: usize,
    pub(super) denial: Option<String>,
    pub(super) warnings: Vec<String>,
}

/// Whether a request was judged, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::webhook) enum Reason {
    Judged,
    NotEtcd,
    Delete,
    BeingDeleted,
    UnchangedSpec,
    MirrorPod,
    ControllerMade,
    ScaledToZero,
    Unreadable,
    Panicked,
}

pub(in crate::webhook) struct Judged {
    pub(in crate::webhook) finding: Finding,
    pub(super) excuse: Option<Excuse>,
}

/// Why an error does not deny the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Excuse {
    WarnMode,
    Operator,
    Rollback,
    AlreadyThere,
    /// It shows only with objects that may be about to change.
    UnsettledContext,
}

impl Judged {
    pub(super) fn denies(&self) -> bool {
        self.finding.severity == Severity::Error && self.excuse.is_none()
    }
}

impl Reason {
    pub(in crate::webhook) fn name(self) -> &'static str {
        match self {
            Self::Judged => "judged",
            Self::NotEtcd => "not-etcd",
            Self::Delete => "delete",
            Self::BeingDeleted => "being-deleted",
            Self::UnchangedSpec => "unchanged-spec",
            Self::MirrorPod => "mirror-pod",
            Self::ControllerMade => "controller-made",
            Self::ScaledToZero => "scaled-to-zero",
            Self::Unreadable => "unreadable",
            Self::Panicked => "panicked",
        }
    }
}

impl Decision {
    pub(super) fn allow(reason: Reason) -> Self {
        Self {
            reason,
            findings: Vec::new(),
            failed_reads: Vec::new(),
            unchecked: Vec::new(),
            ignored: 0,
            denial: None,
            warnings: Vec::new(),
        }
    }

    /// Allows a request that should have been judged, and tells the user.
    pub(super) fn unchecked(reason: Reason, why: &str) -> Self {
        Self {
            warnings: vec![wording::not_checked(why)],
            ..Self::allow(reason)
        }
    }

    pub(in crate::webhook) fn outcome(&self) -> &'static str {
        match (&self.denial, self.warnings.as_slice()) {
            (Some(_), _) => "denied",
            (None, []) => "allowed",
            (None, _) => "warned",
        }
    }
}
