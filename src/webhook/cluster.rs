//! Reads from the API server. Replies stay unparsed here, since this runs on the async runtime.

use std::path::PathBuf;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::StatusCode;
use http_body_util::{BodyExt, Limited};
use k8s_openapi::api::apps::v1::{ControllerRevision, Deployment, StatefulSet};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Node, PersistentVolumeClaim, Service};
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::api::{GetParams, ListParams};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

use super::with_causes;

/// How long all the reads for one review may take together.
pub(super) const READ_TIME: Duration = Duration::from_secs(1);
const MAX_REPLY_BYTES: usize = 4 << 20;
const MAX_ITEMS: u32 = 500;
/// Nodes are large, and no etcd has more members than this.
const MAX_NODES: u32 = 100;
/// Keeps a burst of reviews from turning into a flood of requests to the API server.
const CONCURRENT_READS: usize = 32;
static READS: Semaphore = Semaphore::const_new(CONCURRENT_READS);

/// How to reach the API server.
pub(crate) enum Access {
    InCluster,
    Kubeconfig(PathBuf),
}

/// Everything that is ever read. The chart's ClusterRole grants exactly this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Read {
    StatefulSet(String),
    Deployment(String),
    Revision(String),
    ConfigMap(String),
    Namespace,
    Services,
    Claims,
    Budgets,
    Nodes,
    StorageClasses,
}

pub(super) struct Reply {
    pub(super) read: Read,
    pub(super) api_version: &'static str,
    pub(super) kind: &'static str,
    /// `Ok(None)` if there is no such object.
    pub(super) body: Result<Option<Bytes>, String>,
}

#[derive(Debug, Serialize)]
pub(super) struct FailedRead {
    pub(super) kind: &'static str,
    pub(super) cause: String,
}

#[derive(Clone)]
pub(super) struct Cluster {
    client: Client,
}

/// Where a [`Read`] goes.
struct Target {
    api_version: &'static str,
    kind: &'static str,
    path: String,
    name: Option<String>,
}

impl Target {
    fn of<K>(namespace: Option<&str>, name: Option<&str>) -> Self
    where
        K: k8s_openapi::Resource + kube::Resource<DynamicType = ()>,
    {
        Self {
            api_version: K::API_VERSION,
            kind: K::KIND,
            path: K::url_path(&(), namespace),
            name: name.map(str::to_owned),
        }
    }
}

impl Read {
    fn target(&self, namespace: &str) -> Target {
        let inside = Some(namespace);
        match self {
            Self::StatefulSet(name) => Target::of::<StatefulSet>(inside, Some(name)),
            Self::Deployment(name) => Target::of::<Deployment>(inside, Some(name)),
            Self::Revision(name) => Target::of::<ControllerRevision>(inside, Some(name)),
            Self::ConfigMap(name) => Target::of::<ConfigMap>(inside, Some(name)),
            Self::Namespace => Target::of::<Namespace>(None, Some(namespace)),
            Self::Services => Target::of::<Service>(inside, None),
            Self::Claims => Target::of::<PersistentVolumeClaim>(inside, None),
            Self::Budgets => Target::of::<PodDisruptionBudget>(inside, None),
            Self::Nodes => Target::of::<Node>(None, None),
            Self::StorageClasses => Target::of::<StorageClass>(None, None),
        }
    }
}

impl Cluster {
    /// Only prepares the client: an API server that is down must not stop the webhook starting.
    pub(super) async fn connect(access: &Access) -> Result<Self, String> {
        let mut config = match access {
            Access::InCluster => Config::incluster().map_err(|error| {
                let cause = with_causes(&error);
                format!("--in-cluster needs a pod with a service account token: {cause}")
            })?,
            Access::Kubeconfig(path) => {
                let unusable = |error| match error {
                    // The parser would quote the file, credentials and all.
                    KubeconfigError::Parse(_) => format!("{} is no kubeconfig", path.display()),
                    error => format!("cannot use {}: {error}", path.display()),
                };
                let file = Kubeconfig::read_from(path).map_err(unusable)?;
                Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
                    .await
                    .map_err(unusable)?
            }
        };
        // A retry would not fit into the deadline, and an overloaded API server needs none.
        config.default_retry = false;
        let client = Client::try_from(config)
            .map_err(|error| format!("cannot set up the API client: {}", with_causes(&error)))?;
        Ok(Self { client })
    }

    /// Makes all of `reads` at once, and replies in the same order.
    pub(super) async fn read(
        &self,
        namespace: &str,
        reads: Vec<Read>,
        deadline: Instant,
    ) -> Vec<Reply> {
        let mut tasks = JoinSet::new();
        for (position, read) in reads.into_iter().enumerate() {
            let (cluster, namespace) = (self.clone(), namespace.to_owned());
            tasks.spawn(async move { (position, cluster.reply(&namespace, read, deadline).await) });
        }
        let mut replies = Vec::new();
        while let Some(finished) = tasks.join_next().await {
            replies.extend(finished);
        }
        replies.sort_by_key(|(position, _)| *position);
        replies.into_iter().map(|(_, reply)| reply).collect()
    }

    async fn reply(&self, namespace: &str, read: Read, deadline: Instant) -> Reply {
        let target = read.target(namespace);
        let limit = match read {
            Read::Nodes => MAX_NODES,
            _ => MAX_ITEMS,
        };
        let body = if is_name(namespace) && target.name.as_deref().is_none_or(is_name) {
            timeout_at(deadline, self.fetch(&target, limit))
                .await
                .unwrap_or_else(|_| Err("no answer in time".to_owned()))
        } else {
            Err("not a valid name".to_owned())
        };
        Reply {
            read,
            api_version: target.api_version,
            kind: target.kind,
            body,
        }
    }

    async fn fetch(&self, target: &Target, limit: u32) -> Result<Option<Bytes>, String> {
        let _turn = READS.acquire().await;
        let resource = kube::core::Request::new(&target.path);
        let request = match &target.name {
            Some(name) => resource.get(name, &GetParams::default()),
            None => resource.list(&ListParams::default().limit(limit)),
        };
        let request = request.map_err(|error| error.to_string())?;
        let response = self.client.send(request.map(Into::into)).await;
        let response = response.map_err(|error| with_causes(&error))?;
        let status = response.status();
        let body = Limited::new(response.into_body(), MAX_REPLY_BYTES).collect();
        let body = body.await.map_err(|error| error.to_string())?;
        match status {
            StatusCode::OK => Ok(Some(body.to_bytes())),
            StatusCode::NOT_FOUND => Ok(None),
            status => Err(status.to_string()),
        }
    }
}

/// Names come from requests and go into a path, where `../secrets/x` must not.
fn is_name(text: &str) -> bool {
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'))
}
