//! What runs now, and whether a member has data.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Member, Server};
use crate::k8s::{Store, Volume};

/// The previous version of one server.
#[derive(Debug)]
pub(crate) struct Past {
    pub(crate) members: Server,
    /// For each member, whether it could start in a cluster that could form.
    ran: Vec<bool>,
}

impl Past {
    pub(crate) fn new(members: Server, ran: Vec<bool>) -> Self {
        Self { members, ran }
    }

    pub(crate) fn first(&self) -> &Member {
        &self.members[0]
    }

    /// The members that really ran.
    pub(crate) fn running_members(&self) -> impl Iterator<Item = &Member> {
        self.members
            .iter()
            .zip(&self.ran)
            .filter(|(_, ran)| **ran)
            .map(|(member, _)| member)
    }

    /// What `member` was, if it really ran.
    pub(super) fn running(&self, member: &Member) -> Option<&Member> {
        self.running_members()
            .find(|old| old.pod.ordinal == member.pod.ordinal)
    }

    /// Whether `member` is a replica that this version, though it ran, did not have.
    pub(crate) fn lacked(&self, member: &Member) -> bool {
        self.ran.contains(&true)
            && member
                .pod
                .ordinal
                .is_some_and(|ordinal| self.first().workload().creates(ordinal) == Some(false))
    }
}

/// A kind, a name and a namespace.
type Key = (String, String, Option<Arc<str>>);

/// Workloads pair by kind, namespace and name; static pods by member name.
#[derive(Default)]
pub(crate) struct History(HashMap<Key, Vec<Arc<Past>>>);

fn key(member: &Member) -> Key {
    let object = member.object();
    if member.is_static() {
        return (String::new(), member.name().raw().to_owned(), None);
    }
    (
        object.kind().to_owned(),
        object.name().to_owned(),
        object.namespace.clone(),
    )
}

impl History {
    pub(crate) fn add(&mut self, past: Past) {
        let (kind, name, namespace) = key(past.first());
        let past = Arc::new(past);
        // Under no namespace too, for a current version whose namespace is unknown.
        for namespace in namespace.map(Some).into_iter().chain([None]) {
            self.0
                .entry((kind.clone(), name.clone(), namespace))
                .or_default()
                .push(past.clone());
        }
    }

    /// The previous static pod that has this member name.
    pub(crate) fn static_pod(&self, name: &str) -> Option<&Past> {
        match self
            .0
            .get(&(String::new(), name.to_owned(), None))?
            .as_slice()
        {
            [past] => Some(past),
            _ => None,
        }
    }

    fn past_of(&self, member: &Member, store: &Store) -> Option<&Arc<Past>> {
        let (kind, name, namespace) = key(member);
        let exact = self.0.get(&(kind.clone(), name.clone(), namespace.clone()));
        let candidates = exact.or_else(|| self.0.get(&(kind, name, None)))?;
        let fits = |past: &&Arc<Past>| exact.is_some() || past.first().object().namespace.is_none();
        // Of several, the one whose container and path are most alike.
        let path = |member: &Member| store.source(member.object().file).name.rsplit('/');
        let likeness = |past: &&Arc<Past>| {
            let shared = path(member)
                .zip(path(past.first()))
                .take_while(|(a, b)| a == b)
                .count();
            (
                past.first().container.name() == member.container.name(),
                shared,
            )
        };
        let best = candidates.iter().filter(fits).max_by_key(likeness)?;
        (candidates
            .iter()
            .filter(fits)
            .filter(|other| likeness(other) == likeness(&best))
            .count()
            == 1)
            .then_some(best)
    }

    /// Pairs a server with its previous version, and decides whether each member has data.
    pub(crate) fn settle(&self, server: &mut Server, store: &Store) {
        let past = if self.0.is_empty() {
            None
        } else {
            self.past_of(&server[0], store)
        };
        for member in server {
            member.past = past.cloned();
            member.has_data = has_data(member, store);
        }
    }
}

fn has_data(member: &Member, store: &Store) -> Option<bool> {
    if member.facts().fresh_install {
        return Some(false);
    }
    let past = member.past.as_deref();
    let old = past.and_then(|past| past.running(member));
    if old.is_some_and(|old| old.data.durable == Some(true) && old.data.unstable_piece().is_none())
    {
        return Some(true);
    }
    let claim_name = match member.data.mount.as_ref().map(|mount| &mount.volume) {
        Some(Volume::Claim { name, .. }) => Some(name),
        _ => None,
    };
    let claim =
        claim_name.and_then(|name| store.find("PersistentVolumeClaim", name, member.object()));
    let ready = member
        .workload()
        .ready_replicas()
        .or_else(|| past?.first().workload().ready_replicas())
        > Some(0);
    if ready && claim.is_some_and(|claim| claim.node.at("status.phase").is("Bound")) {
        return Some(true);
    }
    // A mirror pod that is ready has been writing to its node.
    if ready && member.workload().is_mirror_pod() && member.data.durable == Some(true) {
        return Some(true);
    }
    let has_no_claim = member.facts().claims_listed
        && claim_name
            .is_some_and(|name| !store.has("PersistentVolumeClaim", name, member.object()));
    (has_no_claim || past.is_some_and(|past| past.lacked(member))).then_some(false)
}
