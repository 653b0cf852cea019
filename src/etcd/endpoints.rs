//! What each listener answers, with and without a quorum.

use super::{Config, Role, Version};
use crate::value::Text;

const LIVEZ_SINCE: [Version; 2] = [Version::new(3, 4, 29), Version::new(3, 5, 11)];
const SERIALIZABLE_SINCE: [Version; 2] = [Version::new(3, 4, 29), Version::new(3, 5, 3)];

/// What a health check asks of a listener.
#[derive(Clone, Debug)]
pub(crate) enum Request {
    Connect,
    /// A GET of this path and query.
    Http(Text),
    GrpcHealth,
    /// A call by `etcdctl`, and whether it goes through the leader.
    Api {
        linearizable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Served {
    /// Or not known to be refused.
    Yes,
    /// Only by later releases.
    NotYet,
    No,
}

fn path_and_query(target: &Text) -> Option<(&str, &str)> {
    let target = target.known()?;
    Some(
        target
            .trim_start_matches('/')
            .split_once('?')
            .unwrap_or((target.trim_start_matches('/'), "")),
    )
}

impl Request {
    pub(crate) fn served(&self, role: Role, config: &Config, version: Option<Version>) -> Served {
        let served = match (self, role) {
            (Self::Connect, _) | (Self::GrpcHealth | Self::Api { .. }, Role::Client) => true,
            (Self::GrpcHealth | Self::Api { .. }, Role::Peer) => {
                Version::all_have(version, &[Version::new(3, 6, 0)]) != Some(true)
            }
            (Self::GrpcHealth | Self::Api { .. }, _) => false,
            (Self::Http(_), Role::Client)
                if config.listeners_of(Role::ClientHttp).next().is_some() =>
            {
                false
            }
            (Self::Http(target), _) => {
                let Some((path, _)) = path_and_query(target) else {
                    return Served::Yes;
                };
                match (path.split('/').next().unwrap_or(path), role) {
                    ("version" | "members" | "raft" | "leases" | "downgrade", Role::Peer) => true,
                    (_, Role::Peer) => false,
                    ("livez" | "readyz", _)
                        if Version::all_have(version, &LIVEZ_SINCE) == Some(false) =>
                    {
                        return Served::NotYet;
                    }
                    ("livez" | "readyz", _) => true,
                    ("health" | "metrics", _) => !path.contains('/'),
                    (_, Role::Metrics) => false,
                    (first, _) => {
                        matches!(first, "version" | "debug" | "config")
                            || first.starts_with("v2")
                            || first.starts_with("v3")
                    }
                }
            }
        };
        if served { Served::Yes } else { Served::No }
    }

    /// Whether it fails on a running member once the cluster has lost its quorum.
    pub(crate) fn needs_quorum(&self, version: Option<Version>) -> bool {
        match self {
            Self::Connect | Self::GrpcHealth => false,
            Self::Api { linearizable } => *linearizable,
            Self::Http(target) => match path_and_query(target) {
                Some(("health", query)) => {
                    !query.contains("serializable=true")
                        || Version::all_have(version, &SERIALIZABLE_SINCE) == Some(false)
                }
                Some(("readyz", query)) => !query.contains("exclude=linearizable_read"),
                Some((path, _)) => path == "readyz/linearizable_read",
                None => false,
            },
        }
    }

    /// Whether it fails on a member that has just started and has no quorum yet. Until then the
    /// client port accepts connections and answers nothing.
    pub(crate) fn needs_quorum_to_start(&self, role: Role, version: Option<Version>) -> bool {
        self.needs_quorum(version)
            || (matches!(role, Role::Client | Role::ClientHttp) && !matches!(self, Self::Connect))
    }

    /// The best path for a liveness probe, if this version has one that needs no quorum.
    pub(crate) fn liveness_path(version: Option<Version>) -> Option<&'static str> {
        if Version::all_have(version, &LIVEZ_SINCE) != Some(false) {
            return Some("/livez");
        }
        (Version::all_have(version, &SERIALIZABLE_SINCE) != Some(false))
            .then_some("/health?serializable=true&exclude=NOSPACE")
    }
}
