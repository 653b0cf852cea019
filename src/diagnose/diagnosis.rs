//! What a text shows. Nothing here holds a secret, so any field may be printed.

use std::ops::Range;

use serde::Serialize;

use crate::engine::{Finding, InputError, Unchecked};
use crate::rules::Kind;

/// Serialised, it is the body of `diagnose --format json`.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Diagnosis {
    /// Best first.
    pub(crate) causes: Vec<Cause>,
    /// What the causes explain, or what tells less than they do.
    pub(crate) also_seen: Vec<Cause>,
    /// Errors in the manifests that confirm none of the causes.
    pub(crate) other_findings: Vec<Finding>,
    pub(crate) unchecked: Vec<Unchecked>,
    pub(crate) errors: Vec<InputError>,
    pub(crate) notes: Vec<String>,
    /// How many lines were read.
    pub(crate) lines: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Cause {
    /// The page of the first explanation.
    pub(crate) id: &'static str,
    pub(crate) kind: Kind,
    pub(crate) message: String,
    /// The first line that shows it.
    pub(crate) evidence: Evidence,
    /// How many lines do.
    pub(crate) count: usize,
    /// More than one if neither the text nor the manifests settle the cause.
    pub(crate) explanations: Vec<Explanation>,
    pub(crate) settle: Option<String>,
    pub(crate) help: Option<String>,
    /// Commands to run.
    pub(crate) next: Vec<String>,
    /// The rules that prevent it.
    pub(crate) rules: Vec<String>,
    /// `None` without manifests.
    pub(crate) manifests: Option<Verdict>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Explanation {
    pub(crate) id: &'static str,
    pub(crate) summary: String,
    /// It only shows at run time.
    pub(crate) runtime: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Evidence {
    pub(crate) file: String,
    pub(crate) line: usize,
    /// The part of the line around the match, with secrets masked.
    pub(crate) text: String,
    /// The bytes of `text` that matched.
    #[serde(skip)]
    pub(crate) mark: Range<usize>,
}

/// What the manifests say of a cause's rules.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Verdict {
    pub(crate) confirmed: Vec<Finding>,
    /// The rules that found nothing, with the facts given.
    pub(crate) not_confirmed: Vec<String>,
    /// The rules that judge a change, when there is nothing to compare with.
    pub(crate) needs_previous: Vec<String>,
}

impl Cause {
    pub(crate) fn is_settled(&self) -> bool {
        self.explanations.len() == 1
    }

    pub(crate) fn confirmations(&self) -> &[Finding] {
        self.manifests.as_ref().map_or(&[], |v| &v.confirmed)
    }
}
