//! What a run found. Nothing here holds a secret, so any field may be printed.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::rules::Severity;

/// The result of [`check`](crate::check). Serialised, it is the body of `--format json`.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Ordered by file, line and rule.
    pub findings: Vec<Finding>,
    /// The etcd workloads that were checked.
    pub workloads: Vec<Workload>,
    /// What could not be judged, and why.
    pub unchecked: Vec<Unchecked>,
    /// Inputs that could not be read.
    pub errors: Vec<InputError>,
    /// Remarks about the run itself, such as a file that was passed over.
    pub notes: Vec<String>,
    /// How many findings an ignore silenced.
    pub ignored: usize,
    /// The positions of the config file's ignores that matched a finding.
    #[serde(skip)]
    pub(crate) used_ignores: BTreeSet<usize>,
}

/// One fault.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the rule.
    pub rule: &'static str,
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong, with the user's own values, on one line.
    pub message: String,
    /// What to change.
    pub help: String,
    /// The primary place.
    #[serde(flatten)]
    pub location: Location,
    /// Helm's `# Source:` line of the primary place.
    pub template: Option<String>,
    /// The workload that has the fault.
    pub object: ObjectId,
    /// The pods that have it.
    pub members: Vec<String>,
    /// The path of the primary place in its object, such as `spec.replicas`.
    pub field: Option<String>,
    /// Every place involved, the primary one first. Never empty.
    #[serde(skip)]
    pub(crate) labels: Vec<Label>,
    #[serde(skip)]
    pub(crate) fix: Option<Fix>,
    /// Whether its object's `etcdlint/ignore` annotation names its rule.
    #[serde(skip)]
    pub(crate) annotated: bool,
    /// The position of its workload in [`Report::workloads`]. A Job that runs `etcdctl` has none.
    #[serde(skip)]
    pub(crate) workload: Option<usize>,
}

/// A place in an input. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The name of the input.
    pub file: String,
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// A remark on one line of source.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub(crate) text: String,
    pub(crate) location: Location,
    /// The column after the last one that is marked.
    pub(crate) end_column: usize,
    /// The line, or up to 300 bytes of it on either side of the mark. Each character of a
    /// secret is replaced by `*`, so columns still agree.
    pub(crate) excerpt: String,
    /// The column of the excerpt's first character.
    pub(crate) excerpt_column: usize,
    pub(crate) template: Option<String>,
}

/// Edits that remove a fault. Never offered for rendered Helm output.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub(crate) title: String,
    /// False if it may change the identity or data directory of a member that has data.
    pub(crate) safe: bool,
    pub(crate) edits: Vec<Edit>,
}

/// A replacement in an input's decoded text, where a byte order mark counts as U+FEFF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) file: String,
    pub(crate) bytes: Range<usize>,
    /// Already has the file's line ends.
    pub(crate) replacement: String,
}

/// Names a Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct ObjectId {
    /// Its kind.
    pub kind: String,
    /// Its namespace, if that is known.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// An object that runs etcd.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Workload {
    /// The name of its input.
    pub file: String,
    /// The object.
    pub object: ObjectId,
    /// How many members it runs.
    pub members: u64,
    /// The etcd version, if it is known.
    pub etcd_version: Option<String>,
    /// How etcd is started: `direct`, `script`, `bitnami`, `kubeadm`, `operator` or `unknown`.
    pub launch: &'static str,
    /// The ids in `etcdlint/ignore` on the object and on its pod template.
    #[serde(skip)]
    pub(crate) annotated_ignores: Vec<(String, Location)>,
    /// The ConfigMaps that its pods refer to.
    #[serde(skip)]
    #[cfg_attr(not(feature = "webhook"), expect(dead_code))]
    pub(crate) config_maps: Vec<String>,
}

/// Something that could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// The name of the input.
    pub file: String,
    /// The object concerned.
    pub object: ObjectId,
    /// What was not judged.
    pub what: String,
    /// Why not.
    pub reason: String,
    /// What would let it be judged.
    pub help: String,
}

/// An input, or one document of it, that could not be read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputError {
    /// The name of the input.
    pub file: String,
    /// The line, where there is one.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}
