//! Resources that describe etcd without a pod: kubeadm's configuration and operators' `EtcdCluster`.

use super::{ImageFacts, Launch, Style};
use crate::etcd::Version;
use crate::k8s::{Image, Object, Store, Workload};
use crate::value::{Environment, Text, Unknown};
use crate::yaml::{self, Node};

/// The flags that kubeadm always sets, so that a variable of the same name conflicts with them.
const KUBEADM_FLAGS: [&str; 15] = [
    "cert-file",
    "key-file",
    "trusted-ca-file",
    "peer-cert-file",
    "peer-key-file",
    "peer-trusted-ca-file",
    "name",
    "data-dir",
    "listen-client-urls",
    "advertise-client-urls",
    "listen-peer-urls",
    "initial-advertise-peer-urls",
    "listen-metrics-urls",
    "initial-cluster",
    "snapshot-count",
];

pub(crate) struct Description {
    pub(crate) workload: Workload,
    pub(crate) launch: Launch,
    /// Where the version is written.
    pub(crate) version: Node,
    /// Whether the members' data outlives their pods.
    pub(crate) durable: Option<bool>,
}

/// The etcd clusters that an object describes. `assumed` is the version where it names none.
pub(crate) fn descriptions(
    object: &Object,
    store: &Store,
    assumed: Option<Version>,
) -> Vec<Description> {
    let reader = Reader {
        object,
        store,
        assumed,
    };
    let spec = object.spec();
    match (object.kind(), object.group()) {
        ("ClusterConfiguration", "kubeadm.k8s.io" | "") => reader
            .kubeadm(&object.node, Node::absent())
            .into_iter()
            .collect(),
        (
            "KubeadmControlPlane"
            | "KubeadmControlPlaneTemplate"
            | "KubeadmConfig"
            | "KubeadmConfigTemplate",
            _,
        ) => {
            let spec = spec.at("template.spec").or(spec);
            reader
                .kubeadm(
                    spec.get("kubeadmConfigSpec")
                        .or(spec)
                        .get("clusterConfiguration"),
                    spec,
                )
                .into_iter()
                .collect()
        }
        ("Cluster", "kind.x-k8s.io") => (object
            .node
            .get("nodes")
            .items()
            .iter()
            .chain([&object.node]))
        .flat_map(|holder| holder.get("kubeadmConfigPatches").items())
        .filter_map(|patch| yaml::parse_embedded(&patch.text()).ok())
        .filter(|patch| patch.get("kind").is("ClusterConfiguration"))
        .filter_map(|patch| reader.kubeadm(&patch, Node::absent()))
        .collect(),
        ("EtcdCluster", "etcd.database.coreos.com") => {
            let durable = spec.at("pod.persistentVolumeClaimSpec").is_set();
            vec![reader.operator(
                spec.get("version"),
                Vec::new(),
                spec.at("pod.etcdEnv"),
                Some(durable),
            )]
        }
        ("EtcdCluster", "operator.etcd.io") => {
            // The operator splits `--flag value` itself.
            let options = spec
                .get("etcdOptions")
                .items()
                .iter()
                .map(|option| store.fill(option.text()).trim());
            let args = options.flat_map(|option| {
                option
                    .split_once(' ')
                    .filter(|(flag, _)| !flag.raw().contains('='))
                    .map_or(vec![option], |(flag, value)| vec![flag, value.trim()])
            });
            vec![reader.operator(
                spec.get("version"),
                args.collect(),
                Node::absent(),
                Some(spec.get("storageSpec").is_set()),
            )]
        }
        ("EtcdCluster", "etcd.aenix.io") => {
            let container = spec.at("podTemplate.spec.containers").named("etcd");
            let args = spec
                .get("options")
                .entries()
                .map(|(_, name, value)| reader.flag(name, value, true))
                .collect();
            let durable = spec
                .at("storage.volumeClaimTemplate")
                .is_set()
                .then_some(true)
                .filter(|_| !spec.at("storage.emptyDir").is_set());
            vec![reader.operator(container.get("image"), args, container.get("env"), durable)]
        }
        ("EtcdCluster" | "Etcd", group)
            if group.contains("etcd") || group == "druid.gardener.cloud" =>
        {
            vec![reader.operator(Node::absent(), Vec::new(), Node::absent(), None)]
        }
        _ => Vec::new(),
    }
}

struct Reader<'a> {
    object: &'a Object,
    store: &'a Store<'a>,
    assumed: Option<Version>,
}

impl Reader<'_> {
    /// `--name=value`, or with `bare_if_empty` a switch alone.
    fn flag(&self, name: &Node, value: &Node, bare_if_empty: bool) -> Text {
        let value = self.value(value);
        Text::join(
            [
                &"--".into(),
                &name.text(),
                &(if bare_if_empty && value.is_empty() {
                    ""
                } else {
                    "="
                })
                .into(),
                &value,
            ],
            "",
        )
    }

    /// cloud-init and clusterctl fill `{{ }}` and `${NAME}` before kubeadm sees the value.
    fn value(&self, node: &Node) -> Text {
        let text = self.store.fill(node.text());
        let filled_later = text.raw().contains("{{")
            || text.raw().contains("$(")
            || (self.object.group().ends_with("cluster.x-k8s.io") && text.raw().contains("${"));
        if filled_later {
            Text::unknown(Unknown::Placeholder, node.span())
        } else {
            text
        }
    }

    fn env(&self, variables: &Node) -> Environment {
        let mut env = Environment::default();
        for variable in variables.items() {
            let value = if variable.get("valueFrom").is_set() {
                Unknown::Unseen.into()
            } else {
                self.value(variable.get("value"))
            };
            env.set(
                variable.get("name").as_str().unwrap_or_default(),
                value,
                variable.get("name").span(),
            );
        }
        env
    }

    /// `control_plane` is the Cluster API spec around the configuration, if there is one.
    fn kubeadm(&self, configuration: &Node, control_plane: &Node) -> Option<Description> {
        let local = Some(configuration.at("etcd.local")).filter(|local| local.is_mapping())?;
        let extra = local.get("extraArgs");
        let v1beta3 = extra.entries().map(|(_, name, value)| (name, value));
        let v1beta4 = extra
            .items()
            .iter()
            .map(|arg| (arg.get("name"), arg.get("value")));
        let own = KUBEADM_FLAGS.iter().map(|flag| {
            format!("--{flag}={}", Unknown::Unseen.to_char())
                .as_str()
                .into()
        });
        // kubeadm gives etcd nothing else, so a flag that is not listed has its default.
        let args: Vec<Text> = own
            .chain(
                v1beta3
                    .chain(v1beta4)
                    .map(|(name, value)| self.flag(name, value, false)),
            )
            .collect();
        let kubernetes = configuration
            .get("kubernetesVersion")
            .or(control_plane.get("version"));
        let version = match local.get("imageTag").non_empty() {
            Some(tag) => tag.parse().ok().or(self.assumed),
            None => self
                .assumed
                .or_else(|| bundled_with(kubernetes.as_str()?.parse().ok()?)),
        };
        Some(Description {
            workload: Workload::described(
                self.object,
                control_plane.get("replicas"),
                1,
                self.store,
            ),
            launch: Launch::without_files(
                Style::Kubeadm,
                version,
                &args,
                &self.env(local.get("extraEnvs")),
            ),
            version: local.get("imageTag").or(kubernetes).clone(),
            // A control plane is upgraded by replacing its machines.
            durable: (!control_plane.is_set()).then_some(true),
        })
    }

    fn operator(
        &self,
        version: &Node,
        args: Vec<Text>,
        env: &Node,
        durable: Option<bool>,
    ) -> Description {
        let written = version.as_str().and_then(|text| {
            text.parse()
                .ok()
                .or_else(|| ImageFacts::of(&Image::parse(text)).version)
        });
        let spec = self.object.spec();
        Description {
            workload: Workload::described(
                self.object,
                spec.get("size").or(spec.get("replicas")),
                3,
                self.store,
            ),
            launch: Launch::partly_known(
                Style::Operator,
                written.or(self.assumed),
                &args,
                self.env(env),
            ),
            version: version.clone(),
            durable,
        }
    }
}

/// The etcd series that kubeadm installs with a Kubernetes version.
fn bundled_with(kubernetes: Version) -> Option<Version> {
    include_str!("../../rules/data/kubeadm-versions.tsv")
        .lines()
        .skip(1)
        .find_map(|line| {
            let mut cells = line
                .split('\t')
                .filter_map(|cell| cell.parse::<Version>().ok());
            let covered =
                (cells.next()?.series()..=cells.next()?.series()).contains(&kubernetes.series());
            cells.next().filter(|_| covered)
        })
}
