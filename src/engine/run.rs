//! One pass over the inputs: read, resolve, pair with the past, and hand each cluster to a visitor.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Input, InputError, MAX_INPUT_BYTES, Role, Settings, Unchecked, unchecked};
use crate::etcd::quorum;
use crate::k8s::{Object, Purpose, Source, Store, Workload};
use crate::model::{self, Cluster, History, Member, Past, ReleaseDomains, Server, Surroundings};
use crate::value::{FileId, Span};
use crate::{rules, yaml};

/// The decoded inputs.
pub(super) struct Inputs {
    pub(super) sources: Vec<Source>,
    pub(super) roles: Vec<Role>,
    pub(super) errors: Vec<InputError>,
}

impl Inputs {
    pub(super) fn decode(current: Vec<Input>, previous: Vec<Input>, settings: &Settings) -> Self {
        let mut inputs = Self {
            sources: Vec::new(),
            roles: Vec::new(),
            errors: Vec::new(),
        };
        for (input, is_previous) in current
            .into_iter()
            .map(|input| (input, false))
            .chain(previous.into_iter().map(|input| (input, true)))
        {
            if input.bytes.len() > MAX_INPUT_BYTES {
                inputs.errors.push(InputError {
                    file: input.name,
                    line: None,
                    message: "larger than the limit of 512 MiB".to_owned(),
                });
                continue;
            }
            let purpose = match input.role {
                Role::Context => Purpose::Context,
                Role::Patch | Role::Backup if is_previous => continue,
                Role::Patch => Purpose::Patch,
                Role::Backup => Purpose::Backup,
                Role::File | Role::Stream if is_previous => Purpose::Previous,
                Role::File | Role::Stream => Purpose::Current,
            };
            let namespace = settings.facts_for(&input.name).namespace;
            inputs.sources.push(Source {
                name: input.name,
                text: yaml::decode(input.bytes),
                purpose,
                namespace,
            });
            inputs.roles.push(input.role);
        }
        inputs
    }
}

pub(super) struct Run<'a> {
    pub(super) store: &'a Store<'a>,
    settings: &'a Settings,
    candidates: Vec<&'a Object>,
    surroundings: Vec<OnceLock<Arc<Surroundings>>>,
    releases: ReleaseDomains,
    history: History,
    over_limit: Mutex<Vec<(Span, Unchecked)>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(store: &'a Store<'a>, settings: &'a Settings) -> Self {
        let mut run = Self {
            store,
            settings,
            candidates: without_owned(store.candidates(), store),
            surroundings: store.sources.iter().map(|_| OnceLock::new()).collect(),
            releases: ReleaseDomains::new(store),
            history: History::default(),
            over_limit: Mutex::default(),
        };
        for past in run.clusters(Purpose::Previous, pasts).into_iter().flatten() {
            run.history.add(past);
        }
        run
    }

    /// The objects of these inputs that may run etcd.
    pub(super) fn objects(&self, purpose: Purpose) -> impl Iterator<Item = &'a Object> {
        self.candidates
            .iter()
            .copied()
            .filter(move |object| self.store.source(object.file).purpose == purpose)
    }

    /// Visits each cluster. One that stands alone is dropped as soon as it is visited, so that
    /// memory does not grow with the number of workloads.
    pub(super) fn clusters<T: Send>(
        &self,
        purpose: Purpose,
        visit: impl Fn(Cluster) -> T + Sync,
    ) -> Vec<T> {
        let visit = |servers| {
            visit(Cluster {
                servers,
                store: self.store,
                history: &self.history,
                releases: &self.releases,
            })
        };
        let resolve = |object: &Object| {
            let (alone, linked): (Vec<_>, Vec<_>) = self
                .servers(object)
                .into_iter()
                .partition(|server| Cluster::stands_alone(server) || self.cannot_wait(server));
            (
                alone
                    .into_iter()
                    .map(|server| visit(vec![server]))
                    .collect::<Vec<_>>(),
                linked,
            )
        };
        let (visited, linked): (Vec<_>, Vec<_>) = self
            .store
            .map(self.objects(purpose).collect(), resolve)
            .into_iter()
            .unzip();
        let groups = model::group(linked.into_iter().flatten().collect(), self.store);
        visited
            .into_iter()
            .flatten()
            .chain(self.store.map(groups, visit))
            .collect()
    }

    /// The workloads visited so far that a limit cut short, in order.
    pub(super) fn over_limit(&self) -> Vec<(Span, Unchecked)> {
        let gaps = self.over_limit.lock();
        let mut gaps = gaps.unwrap_or_else(PoisonError::into_inner).clone();
        gaps.sort_by_key(|(place, _)| *place);
        gaps
    }

    /// Whether a server is too large to be kept until its peers are known.
    fn cannot_wait(&self, server: &Server) -> bool {
        let member = &server[0];
        let is_heavy = member.workload().effort.is_heavy();
        if is_heavy && member.has_peers() {
            self.leave(
                member.object(),
                unchecked::peers_elsewhere(member.object(), self.store),
            );
        }
        is_heavy
    }

    fn leave(&self, object: &Object, gap: Unchecked) {
        let gaps = self.over_limit.lock();
        gaps.unwrap_or_else(PoisonError::into_inner)
            .push((object.span(), gap));
    }

    fn servers(&self, object: &Object) -> Vec<Server> {
        let (mut servers, limit) =
            Member::all_in(object, self.surroundings(object.file), self.store);
        if let Some(limit) = limit {
            // Members missing from the past would be taken for new ones.
            if self.store.source(object.file).purpose == Purpose::Previous {
                servers.clear();
            }
            self.leave(object, unchecked::over_limit(object, limit, self.store));
        }
        servers
            .iter_mut()
            .for_each(|server| self.history.settle(server, self.store));
        servers
    }

    fn surroundings(&self, file: FileId) -> &Arc<Surroundings> {
        self.surroundings[file.0 as usize].get_or_init(|| {
            let source = self.store.source(file);
            let mut facts = self.settings.facts_for(&source.name);
            // What runs now is judged as it was first installed, which these say nothing about.
            if source.purpose == Purpose::Previous {
                (facts.fresh_install, facts.claims_listed, facts.nodes) = (false, false, None);
            }
            Arc::new(Surroundings::of(file, facts, self.store))
        })
    }
}

/// Drops the pods and ReplicaSets whose owner is in the input too.
fn without_owned<'a>(mut objects: Vec<&'a Object>, store: &Store) -> Vec<&'a Object> {
    let key = |object: &'a Object, kind: &'a str, name: &'a str| {
        (
            store.source(object.file).purpose == Purpose::Previous,
            object.namespace.clone(),
            kind,
            name,
        )
    };
    // Few runs have any owner, and this is the first look at each tree.
    if !store
        .map(objects.clone(), |object| object.owners().next().is_some())
        .contains(&true)
    {
        return objects;
    }
    let is_judged = |object: &&&Object| {
        matches!(
            store.source(object.file).purpose,
            Purpose::Current | Purpose::Previous
        ) && Workload::of(object, store).is_some()
    };
    let present: HashSet<_> = objects
        .iter()
        .filter(is_judged)
        .map(|object| key(object, object.kind(), object.name()))
        .collect();
    objects.retain(|object| {
        !object.owners().any(|(kind, name)| {
            let deployment = name
                .rsplit_once('-')
                .filter(|_| kind == "ReplicaSet")
                .map(|(deployment, _)| deployment);
            present.contains(&key(object, kind, name))
                || deployment.is_some_and(|name| present.contains(&key(object, "Deployment", name)))
        })
    });
    objects
}

/// Works out which members of a previous cluster really ran: those that could start, if they were a
/// majority. Correcting a version that never formed is no change to any data.
fn pasts(cluster: Cluster) -> Vec<Past> {
    let mut blocked: HashMap<_, HashSet<String>> = HashMap::new();
    for obstacle in rules::obstacles(&cluster) {
        blocked
            .entry(obstacle.object.node.span())
            .or_default()
            .extend(obstacle.members);
    }
    let starts = |member: &Member| {
        member.workload().replicas != Some(0)
            && blocked
                .get(&member.object().node.span())
                .is_none_or(|labels| !labels.contains(&member.label()))
    };
    let is_listed = |member: &&Member| {
        member
            .config()
            .list
            .as_ref()
            .is_none_or(|list| list.has(member.name()) != Some(false))
    };
    let size = cluster
        .members()
        .filter_map(Member::cluster_size)
        .max()
        .unwrap_or(1);
    let formed = size.saturating_sub(
        cluster
            .members()
            .filter(is_listed)
            .filter(|member| !starts(member))
            .count(),
    ) >= quorum(size);
    let past = |server: Server| {
        let ran = server
            .iter()
            .map(|member| formed && starts(member))
            .collect();
        Past::new(server, ran)
    };
    cluster.servers.into_iter().map(past).collect()
}
