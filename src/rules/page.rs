//! The pages in `rules/`, which hold everything about a rule but its logic.

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A real hazard that may never strike.
    Warning,
    /// etcd will not start, form a cluster, stay up or keep its data.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A rule's page: YAML front matter, then Markdown.
#[derive(Debug, Deserialize)]
pub(crate) struct Page {
    #[serde(skip)]
    pub(crate) id: &'static str,
    pub(crate) family: String,
    /// The worst that the rule reports.
    pub(crate) severity: Severity,
    /// Off until enabled.
    #[serde(default)]
    pub(crate) opt_in: bool,
    pub(crate) summary: String,
    #[serde(skip)]
    pub(crate) body: &'static str,
}

macro_rules! sources {
    ($directory:literal: $($id:literal,)*) => {
        &[$(($id, include_str!(concat!("../../", $directory, "/", $id, ".md")))),*]
    };
}

/// Each rule's id and page, family by family.
pub(super) const SOURCES: &[(&str, &str)] = sources!["rules":
    "local-member-missing",
    "peer-url-mismatch",
    "duplicate-member",
    "members-disagree",
    "quorum-unreachable",
    "replicas-without-clustering",
    "state-existing-on-fresh-install",
    "state-new-on-join",
    "force-new-cluster",
    "even-member-count",
    "self-only-bootstrap-list",
    "cluster-domain-mismatch",
    "peer-name-unresolvable",
    "headless-hides-unready-pods",
    "ordered-ready-deadlock",
    "advertised-url-unreachable",
    "unstable-peer-address",
    "listen-address-not-on-node",
    "probes-conflict",
    "probe-tls-mismatch",
    "probe-target-not-listening",
    "probe-unsupported",
    "liveness-depends-on-quorum",
    "unknown-flag",
    "invalid-flag-value",
    "invalid-url",
    "listen-url-not-ip",
    "flag-env-conflict",
    "conflicting-flags",
    "port-collision",
    "unexpanded-variable",
    "ignored-setting",
    "deprecated-flag",
    "tls-incomplete",
    "file-not-mounted",
    "tls-ineffective",
    "certificate-name-mismatch",
    "plaintext-traffic",
    "data-not-persistent",
    "data-dir-not-writable",
    "storage-class-unusable",
    "compaction-off",
    "quota-exceeds-volume",
    "anti-affinity-exceeds-nodes",
    "pdb-breaks-quorum",
    "prestop-removes-member",
    "static-pod-duplicate",
    "shell-in-distroless-image",
    "command-not-found",
    "bitnami-entrypoint-fails",
    "image-withdrawn",
    "known-bad-version",
    "operator-obsolete",
    "unsupported-version-change",
    "peer-url-changed",
    "data-dir-changed",
    "unsafe-scale",
    "simultaneous-restart",
];

/// The causes that only show at run time. They have pages, and are not rules.
pub(super) const RUNTIME_SOURCES: &[(&str, &str)] = sources!["rules/runtime":
    "authentication-failed",
    "certificate-expired",
    "certificate-untrusted",
    "clock-skew",
    "cluster-network-down",
    "crash-loop",
    "data-corruption",
    "data-dir-locked",
    "database-space-exceeded",
    "disk-full",
    "image-unusable",
    "member-data-lost",
    "no-leader",
    "node-not-ready",
    "out-of-memory",
    "peer-unreachable",
    "pod-unschedulable",
    "slow-disk",
    "stale-volume-state",
    "volume-not-attached",
];

pub(crate) fn ids() -> impl Iterator<Item = &'static str> {
    SOURCES.iter().map(|(id, _)| *id)
}

/// Pages are parsed one at a time, on first use: a run that finds nothing parses none.
pub(crate) fn page(id: &str) -> Option<&'static Page> {
    static PARSED: [OnceLock<Option<Page>>; SOURCES.len()] =
        [const { OnceLock::new() }; SOURCES.len()];
    let index = ids().position(|known| known == id)?;
    PARSED[index].get_or_init(|| parse(SOURCES[index])).as_ref()
}

/// Whether a rule is off until enabled. Every run asks, so this does not parse the pages.
pub(crate) fn is_opt_in(id: &str) -> bool {
    static OPT_IN: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let marked = |source| {
            split(source).is_some_and(|(front_matter, _)| front_matter.contains("\nopt_in: true"))
        };
        SOURCES
            .iter()
            .filter(|(_, source)| marked(source))
            .map(|(id, _)| *id)
            .collect()
    });
    OPT_IN.contains(&id)
}

pub(crate) fn pages() -> impl Iterator<Item = &'static Page> {
    ids().filter_map(page)
}

fn parse((id, source): (&'static str, &'static str)) -> Option<Page> {
    let (front_matter, body) = split(source)?;
    Some(Page {
        id,
        body,
        ..yaml_serde::from_str(front_matter).ok()?
    })
}

/// A page's front matter and its body.
pub(super) fn split(source: &str) -> Option<(&str, &str)> {
    let (front_matter, body) = source.strip_prefix("---\n")?.split_once("\n---\n")?;
    Some((front_matter, body.trim_start()))
}
