//! What a request changes, and the requests that are never judged.

use super::object::Object;
use super::review::{Objects, Request};
use super::{Decision, Reason};
use crate::webhook::cluster::Read;

const MIRROR: &str = "kubernetes.io/config.mirror";

/// A workload that is about to be stored.
pub(super) struct Change {
    pub(super) new: Object,
    pub(super) old: Option<Object>,
}

/// A new replica count for a workload that the request does not carry.
pub(super) struct Scale {
    pub(super) workload: Read,
    replicas: u64,
    /// A guess from names. It only decides whether failing to judge deserves a warning.
    looks_like_etcd: bool,
}

pub(super) enum Subject {
    Change(Box<Change>),
    Scale(Scale),
}

/// `Err` is the decision on a request that is allowed without being judged.
pub(super) type Triage<T> = Result<T, Box<Decision>>;

fn exempt<T>(reason: Reason) -> Triage<T> {
    Err(Box::new(Decision::allow(reason)))
}

fn unchecked(why: &str) -> Box<Decision> {
    Box::new(Decision::unchecked(Reason::Unreadable, why))
}

impl Subject {
    pub(super) fn of(request: &Request, objects: Objects) -> Triage<Self> {
        match (request.operation.as_str(), request.sub_resource.as_str()) {
            ("DELETE", _) => return exempt(Reason::Delete),
            ("CREATE" | "UPDATE", "" | "scale") => {}
            _ => return exempt(Reason::NotEtcd),
        }
        let new = objects.new.unwrap_or(Err("the request has none"));
        let new = new.map_err(unchecked)?;
        let old = objects.old.transpose().map_err(unchecked)?;
        if request.sub_resource == "scale" {
            Scale::new(request, &new, old.as_ref()).map(Self::Scale)
        } else {
            Change::new(new, old).map(Self::Change)
        }
    }
}

impl Change {
    fn new(new: Object, old: Option<Object>) -> Triage<Box<Self>> {
        if new.metadata.deletion_timestamp.is_some() {
            return exempt(Reason::BeingDeleted);
        }
        if !new.has_spec() {
            return exempt(Reason::NotEtcd);
        }
        if new.kind == "Pod" && new.annotation(MIRROR).is_some() {
            return exempt(Reason::MirrorPod);
        }
        // Denying these would stop self-healing, and nobody would see a warning.
        if matches!(new.kind.as_str(), "Pod" | "ReplicaSet") && new.has_owner() {
            return exempt(Reason::ControllerMade);
        }
        let Some(mut old) = old else {
            return Ok(Box::new(Self { new, old: None }));
        };
        if new.has_same_spec(&old) {
            return exempt(Reason::UnchangedSpec);
        }
        match (old.spec().replicas, new.spec().replicas) {
            (_, Some(0)) => return exempt(Reason::ScaledToZero),
            // The count before zero is lost, so the change is taken to restore it.
            (Some(0), replicas) => old = old.with_replicas(replicas.unwrap_or(1)),
            _ => {}
        }
        let old = Some(old);
        Ok(Box::new(Self { new, old }))
    }
}

impl Scale {
    fn new(request: &Request, new: &Object, old: Option<&Object>) -> Triage<Self> {
        // A Scale leaves zero out.
        let count = |scale: &Object| scale.spec().replicas.unwrap_or(0);
        let replicas = count(new);
        if replicas == 0 {
            return exempt(Reason::ScaledToZero);
        }
        if old.map(count) == Some(replicas) {
            return exempt(Reason::UnchangedSpec);
        }
        let workload = match request.resource.as_str() {
            "statefulsets" => Read::StatefulSet(request.name.clone()),
            "deployments" => Read::Deployment(request.name.clone()),
            _ => return exempt(Reason::NotEtcd),
        };
        Ok(Self {
            workload,
            replicas,
            looks_like_etcd: request.name.contains("etcd")
                || new.status().selector.contains("etcd"),
        })
    }

    /// `stored` is the workload as the API server has it.
    pub(super) fn applied_to(&self, stored: &[u8], request: &Request) -> Triage<Box<Change>> {
        let old = Object::parse(stored, &request.namespace).map_err(|why| self.unchecked(why))?;
        Change::new(old.with_replicas(self.replicas), Some(old))
    }

    pub(super) fn unchecked(&self, why: &str) -> Decision {
        if self.looks_like_etcd {
            Decision::unchecked(Reason::Unreadable, why)
        } else {
            Decision::allow(Reason::Unreadable)
        }
    }
}
