//! One etcd process, and everything that it is given.

use std::sync::Arc;

use super::{Check, Directory, Facts, Past, Probe, Surroundings, client};
use crate::etcd::{Config, Role, State, Version};
use crate::k8s::{self, Container, Effort, Kind, Object, Pod, Store, Volume, Workload};
use crate::launch::{self, Generation, ImageFacts, Launch, Runner};
use crate::value::{Span, Text};
use crate::yaml::Node;

/// Only the first this many containers of a pod are looked at.
const MAX_CONTAINERS: usize = 32;

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) pod: Pod,
    pub(crate) container: Container,
    pub(crate) image: ImageFacts,
    pub(crate) launch: Launch,
    pub(crate) probes: Vec<Probe>,
    /// Where a hook removes the member from the cluster each time its pod stops.
    pub(crate) removal_hook: Option<Span>,
    pub(crate) data: Directory,
    /// Where the etcd version is written.
    pub(crate) version_place: Option<Span>,
    /// The Service under which the pod gets its DNS record.
    pub(crate) service: Option<Object>,
    pub(crate) surroundings: Arc<Surroundings>,
    /// `None` is unknown. See [`History::settle`](super::History::settle).
    pub(crate) has_data: Option<bool>,
    /// What its workload is now, before the change.
    pub(crate) past: Option<Arc<Past>>,
}

/// The members that one container of one workload makes. Never empty.
pub(crate) type Server = Vec<Member>;

impl Member {
    /// The servers in an object: one for each container that runs etcd, or that a resource describes.
    /// With them comes the limit, if one was passed, that left others out.
    pub(crate) fn all_in(
        object: &Object,
        surroundings: &Arc<Surroundings>,
        store: &Store,
    ) -> (Vec<Server>, Option<&'static str>) {
        let Some(workload) = Workload::of(object, store).map(Arc::new) else {
            let descriptions = launch::descriptions(object, store, surroundings.facts.etcd_version);
            let servers = descriptions
                .into_iter()
                .map(|description| vec![Self::described(description, surroundings, store)])
                .collect();
            return (servers, None);
        };
        if workload.kind == Kind::Job || workload.is_fragment() {
            return (Vec::new(), None);
        }
        let pods = workload.pods(store);
        let service = workload.subdomain().non_empty();
        let service = service.and_then(|name| store.find("Service", name, object));
        let server = |node| {
            pods.iter()
                .map_while(|pod| Self::resolve(pod, node, service, surroundings, store))
                .take_while(|_| !workload.effort.is_spent())
                .collect::<Vec<_>>()
        };
        let servers = workload
            .containers()
            .take(MAX_CONTAINERS)
            .take_while(|_| !workload.effort.is_spent())
            .map(server)
            .filter(|server| !server.is_empty())
            .collect();
        let crowded = workload.containers().nth(MAX_CONTAINERS);
        let limit = (workload.effort.is_spent().then_some(Effort::LIMIT))
            .or(crowded.map(|_| "its pods have more than the limit of 32 containers"));
        (servers, limit)
    }

    fn resolve(
        pod: &Pod,
        node: &Node,
        service: Option<&Object>,
        surroundings: &Arc<Surroundings>,
        store: &Store,
    ) -> Option<Self> {
        let container = Container::resolve(node, pod, store);
        let runner = Runner::new(pod, &container, store);
        let mut launch = Launch::of(&runner, surroundings.facts.etcd_version)?;
        let probes = k8s::Probe::all(node)
            .map(|probe| Probe::resolve(probe, &runner, &launch))
            .collect();
        let removal_hook = client::removal_hook(&runner, &mut launch);
        let workload = &pod.workload;
        // Rules go through the whole pod again for each member.
        let size = workload.spec.span().map_or(0, |span| span.len());
        let containers = workload.containers().chain(workload.init_containers());
        workload.effort.spend(8, size + 512 * containers.count());
        Some(Self {
            data: Directory::of(
                &launch.startup.config.get("data-dir").value,
                &launch,
                &container,
            ),
            image: runner.image,
            version_place: node.get("image").span(),
            service: service.cloned(),
            pod: pod.clone(),
            surroundings: surroundings.clone(),
            has_data: None,
            past: None,
            container,
            launch,
            probes,
            removal_hook,
        })
    }

    fn described(
        description: launch::Description,
        surroundings: &Arc<Surroundings>,
        store: &Store,
    ) -> Self {
        let workload = Arc::new(description.workload);
        let pod = Pod {
            name: workload.object.name().into(),
            ordinal: None,
            workload,
        };
        Self {
            container: Container::resolve(Node::absent(), &pod, store),
            pod,
            image: ImageFacts::default(),
            launch: description.launch,
            probes: Vec::new(),
            removal_hook: None,
            data: Directory::described(description.durable),
            version_place: description.version.span(),
            service: None,
            surroundings: surroundings.clone(),
            has_data: None,
            past: None,
        }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.launch.startup.config
    }

    pub(crate) fn name(&self) -> &Text {
        &self.config().name
    }

    pub(crate) fn version(&self) -> Option<Version> {
        self.launch.version
    }

    pub(crate) fn workload(&self) -> &Workload {
        &self.pod.workload
    }

    pub(crate) fn object(&self) -> &Object {
        &self.workload().object
    }

    pub(crate) fn facts(&self) -> &Facts {
        &self.surroundings.facts
    }

    pub(crate) fn probe(&self, kind: k8s::ProbeKind) -> Option<&Probe> {
        self.probes.iter().find(|probe| probe.spec.kind == kind)
    }

    /// Every request that a probe makes.
    pub(crate) fn checks(&self) -> impl Iterator<Item = (&Probe, &Check)> {
        self.probes
            .iter()
            .flat_map(|probe| probe.checks.iter().map(move |check| (probe, check)))
    }

    /// What findings call it. Static pods are all called `etcd`, so those go by their member name.
    pub(crate) fn label(&self) -> String {
        if self.is_static()
            && self.name().known().is_some()
            && self.config().get("name").is_written()
        {
            self.name()
        } else {
            &self.pod.name
        }
        .to_string()
    }

    /// A pod that a kubelet runs from a file. Its peers normally live in files that we were not given.
    pub(crate) fn is_static(&self) -> bool {
        let workload = self.workload();
        let on_host = matches!(
            self.data.mount.as_ref().map(|mount| &mount.volume),
            Some(Volume::HostPath(_))
        );
        workload.is_mirror_pod()
            || (workload.kind == Kind::Pod
                && workload.object.owners().next().is_none()
                && workload.host_network()
                && on_host)
    }

    /// The other containers that keep running in its pod.
    pub(crate) fn sidecars(&self) -> impl Iterator<Item = &Node> {
        self.workload()
            .containers()
            .filter(|node| node.span() != self.container.node.span())
    }

    /// Whether it is a private store beside an application, rather than the pod's purpose.
    pub(crate) fn is_embedded(&self) -> bool {
        let config = self.config();
        let private = config.knows_all_listeners()
            && config
                .listeners_of(Role::Client)
                .all(|listener| listener.url.address().is_loopback() || listener.url.unix);
        let named_otherwise =
            !self.object().name().contains("etcd") && self.workload().kind != Kind::StatefulSet;
        self.sidecars().next().is_some()
            && self.cluster_size() == Some(1)
            && (private || named_otherwise)
    }

    /// How many members it expects its cluster to have.
    pub(crate) fn cluster_size(&self) -> Option<usize> {
        let replicas = || {
            self.workload()
                .replicas
                .filter(|_| matches!(self.workload().kind, Kind::StatefulSet | Kind::Description))
        };
        self.config()
            .list
            .as_ref()
            .map(|list| list.size())
            .or_else(|| replicas()?.try_into().ok())
    }

    pub(crate) fn has_peers(&self) -> bool {
        self.cluster_size() > Some(1)
    }

    /// The state that decides its first start. `None` if something else decides.
    pub(crate) fn state(&self) -> Option<State> {
        match self.launch.bitnami().filter(|_| self.has_peers()) {
            Some(bitnami) if bitnami.generation == Generation::Asking => None,
            // The script reads the variable itself, and bootstraps only if it says `new`.
            Some(bitnami) => Some(
                if bitnami
                    .env
                    .lookup("ETCD_INITIAL_CLUSTER_STATE")
                    .unwrap_or_default()
                    .known()?
                    == "new"
                {
                    State::New
                } else {
                    State::Existing
                },
            ),
            None => self.config().state,
        }
    }

    /// Whether something in the pod may put data in place before etcd's first start.
    pub(crate) fn may_be_seeded(&self) -> bool {
        let script = &self.launch.script;
        let from_source = |mount: &k8s::Mount| match &mount.volume {
            Volume::Claim { template, .. } => template
                .at("spec.dataSource")
                .or(template.at("spec.dataSourceRef"))
                .is_set(),
            _ => false,
        };
        script.restores
            || self.data.mount.as_ref().is_some_and(|mount| {
                script.prepared_volumes.contains(mount.name()) || from_source(mount)
            })
    }

    /// Whether Bitnami's script waits for an address of every listed member before it starts etcd.
    pub(crate) fn waits_for_all_members(&self) -> bool {
        let on_kubernetes = self
            .launch
            .bitnami()
            .is_some_and(|bitnami| bitnami.is_yes("ETCD_ON_K8S") == Some(true));
        // The check is absent from images before 3.5.
        on_kubernetes
            && self.has_peers()
            && self.state() != Some(State::Existing)
            && self.has_data != Some(true)
            && self
                .version()
                .is_none_or(|version| version.series() >= (3, 5))
    }

    /// What it is before the change, if it has data that the change could lose.
    pub(crate) fn previous(&self) -> Option<&Self> {
        self.past
            .as_ref()
            .filter(|_| self.has_data == Some(true))?
            .running(self)
    }
}
