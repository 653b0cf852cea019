//! What the kubelet gives one container of one pod.

use super::expand::expand;
use super::{Effort, Image, Mount, Pod, Store, data};
use crate::value::{Environment, Text, Unknown};
use crate::yaml::Node;

/// All the variables or arguments of a process together may be this large. Linux allows about as much.
const MAX_PROCESS_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Container {
    pub(crate) node: Node,
    pub(crate) image: Image,
    pub(crate) env: Environment,
    pub(crate) command: Vec<Text>,
    pub(crate) args: Vec<Text>,
    pub(crate) mounts: Vec<Mount>,
}

/// Hands out values until they add up to [`MAX_PROCESS_BYTES`].
struct Budget<'a> {
    bytes: usize,
    effort: &'a Effort,
}

impl<'a> Budget<'a> {
    fn new(effort: &'a Effort) -> Self {
        Self { bytes: 0, effort }
    }

    fn spend(&mut self, make: impl FnOnce() -> Text) -> Text {
        if !self.effort.spend(1, 256) || self.bytes > MAX_PROCESS_BYTES {
            return Unknown::TooLarge.into();
        }
        let text = make();
        let size = if text.has(Unknown::TooLarge) {
            crate::value::MAX_VALUE_BYTES
        } else {
            text.len()
        };
        self.bytes += size;
        // The settings keep copies, with a record of where each piece came from.
        self.effort.spend(4, size + 32 * text.spans().count());
        text
    }
}

impl Container {
    pub(crate) fn resolve(node: &Node, pod: &Pod, store: &Store) -> Self {
        let env = environment(node, pod, store);
        let workload = &pod.workload;
        let mut sub_paths = Budget::new(&workload.effort);
        let volumes = workload.spec.get("volumes").items().len()
            + (workload.object.spec().get("volumeClaimTemplates").items()).len();
        Self {
            node: node.clone(),
            image: Image::parse(node.get("image").as_str().unwrap_or_default()),
            command: words(node.get("command"), &env, pod, store),
            args: words(node.get("args"), &env, pod, store),
            mounts: node
                .get("volumeMounts")
                .items()
                .iter()
                .take_while(|_| workload.effort.spend(16 + volumes, 32))
                .map(|mount| {
                    Mount::resolve(mount, pod, |text| sub_paths.spend(|| expand(text, &env)))
                })
                .collect(),
            env,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.node.get("name").as_str().unwrap_or_default()
    }

    /// An exec probe's command. The kubelet expands it from the literal `env` values alone.
    pub(crate) fn probe_command(&self, command: &Node, pod: &Pod, store: &Store) -> Vec<Text> {
        let mut literal = Environment::default();
        for variable in self.node.get("env").items() {
            let name = variable.get("name").as_str().unwrap_or_default();
            literal.set(
                name,
                store.fill(variable.get("value").text()).guarded(name),
                None,
            );
        }
        words(command, &literal, pod, store)
    }

    /// A field of its security context, else of the pod's.
    pub(crate) fn security<'a>(&'a self, pod: &'a Pod, field: &str) -> &'a Node {
        self.node.get("securityContext").get(field).or(pod
            .workload
            .spec
            .get("securityContext")
            .get(field))
    }
}

fn words(list: &Node, env: &Environment, pod: &Pod, store: &Store) -> Vec<Text> {
    let mut budget = Budget::new(&pod.workload.effort);
    list.items()
        .iter()
        .map(|item| budget.spend(|| expand(store.fill(item.text()), env)))
        .collect()
}

fn environment(container: &Node, pod: &Pod, store: &Store) -> Environment {
    let effort = &pod.workload.effort;
    let (mut env, mut budget) = (Environment::default(), Budget::new(effort));
    let owner = &pod.workload.object;
    for source in container.get("envFrom").items() {
        if !effort.spend(env.iter().count(), 32) {
            break;
        }
        let prefix = source.get("prefix").as_str().unwrap_or_default();
        let kind = if source.get("secretRef").is_set() {
            "Secret"
        } else {
            "ConfigMap"
        };
        if let Some(data) = store.data(
            kind,
            source
                .at("configMapRef.name")
                .or(source.at("secretRef.name")),
            owner,
        ) {
            for (key, value) in data.entries() {
                let name = format!("{prefix}{}", key.as_str().unwrap_or_default());
                if !effort.spend(1, name.len() + value.len()) {
                    break;
                }
                env.set(&name, budget.spend(|| value.guarded(&name)), key.span());
            }
        } else if source.is_mapping() {
            // It comes later, so it may override what is already there.
            let overridden: Vec<_> = env
                .iter()
                .map(|(name, _)| name.to_owned())
                .filter(|name| name.starts_with(prefix))
                .collect();
            overridden.iter().for_each(|name| env.unset(name));
            env.open(prefix);
        }
    }
    for variable in container.get("env").items() {
        let Some(name) = variable
            .get("name")
            .as_str()
            .filter(|name| effort.spend(4, name.len()))
        else {
            continue;
        };
        let value = match variable.get("valueFrom") {
            from if from.is_set() && variable.get("value").non_empty().is_none() => {
                reference(from, pod, store)
                    .filter(|value| effort.spend(1, value.len()))
                    .map(|value| budget.spend(|| value))
            }
            _ => Some(budget.spend(|| expand(store.fill(variable.get("value").text()), &env))),
        };
        if let Some(value) = value {
            env.set(name, value.guarded(name), variable.get("name").span());
        }
    }
    env
}

/// `None` if the reference is optional and its key is known to be absent.
fn reference(from: &Node, pod: &Pod, store: &Store) -> Option<Text> {
    for (field, kind) in [("configMapKeyRef", "ConfigMap"), ("secretKeyRef", "Secret")] {
        let selector = from.get(field);
        if selector.is_set() {
            let optional = selector.get("optional").is_true();
            return match store
                .data(kind, selector.get("name"), &pod.workload.object)
                .map(|data| data.get(selector.get("key").as_str()?))
            {
                Some(Some(value)) => Some(value),
                Some(None) if optional => None,
                _ if optional => Some(Unknown::Unseen.into()),
                _ => Some(data::unseen(kind)),
            };
        }
    }
    Some(store.fill(field(
        from.at("fieldRef.fieldPath").as_str().unwrap_or_default(),
        pod,
    )))
}

/// The downward API.
pub(super) fn field(path: &str, pod: &Pod) -> Text {
    let workload = &pod.workload;
    let key = |prefix| path.strip_prefix(prefix)?.strip_suffix("']");
    let annotation = |key| {
        Some(workload.metadata.get("annotations").get(key))
            .filter(|value| value.is_set())
            .map(Node::text)
    };
    match path {
        // The kubelet adds the node's name to a static pod's.
        "metadata.name"
            if workload.kind == super::Kind::Pod
                && workload.host_network()
                && !workload.object.node.at("metadata.uid").is_set() =>
        {
            Unknown::Runtime.into()
        }
        "metadata.name" => pod.name.clone(),
        "metadata.namespace" => workload.namespace.clone(),
        "metadata.uid" => Unknown::PodUid.into(),
        "spec.nodeName" => Unknown::NodeName.into(),
        "status.podIP" => Unknown::PodIp.into(),
        "status.hostIP" if workload.host_network() => Unknown::PodIp.into(),
        "status.hostIP" => Unknown::NodeIp.into(),
        _ => (key("metadata.labels['").and_then(|key| pod.label(key)))
            .or_else(|| key("metadata.annotations['").and_then(annotation))
            .unwrap_or(Unknown::Runtime.into()),
    }
}
