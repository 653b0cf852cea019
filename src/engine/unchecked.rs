//! What could not be judged. A run never passes in silence.

use super::Unchecked;
use super::finding::{object_id, sentence};
use crate::etcd::Source;
use crate::k8s::{
    ClusterName, Effort, Kind, MAX_PODS, Object, Purpose, Resolution, Store, Workload,
};
use crate::launch::Style;
use crate::model::Member;
use crate::value::Unknown;
use crate::yaml::Node;

/// Most rules depend on one of these.
const KEY_SETTINGS: [&str; 8] = [
    "name",
    "data-dir",
    "initial-cluster",
    "initial-cluster-state",
    "initial-advertise-peer-urls",
    "listen-peer-urls",
    "listen-client-urls",
    "listen-metrics-urls",
];

/// What, why, and what would help.
type Gap = (&'static str, String, &'static str);

fn entry(object: &Object, (what, reason, help): Gap, store: &Store) -> Unchecked {
    Unchecked {
        file: store.source(object.file).name.clone(),
        object: object_id(object),
        what: what.to_owned(),
        reason: sentence(reason),
        help: help.to_owned(),
    }
}

/// A patch, or a workload too incomplete for the API server, that seems to concern etcd.
pub(super) fn fragment(workload: &Workload, store: &Store) -> Option<Unchecked> {
    let object = Some(&workload.object).filter(|_| workload.kind != Kind::Job)?;
    let is_patch = store.source(object.file).purpose == Purpose::Patch;
    let names_etcd = |container: &Node| {
        ["name", "image"].iter().any(|field| {
            container
                .get(field)
                .as_str()
                .is_some_and(|text| text.contains("etcd"))
        })
    };
    if !(is_patch || workload.is_fragment())
        || !(object.name().contains("etcd") || workload.containers().any(names_etcd))
    {
        return None;
    }
    let reason = if is_patch {
        "it is a kustomize patch"
    } else {
        "it lacks a selector or an image, as a patch does"
    };
    Some(entry(
        object,
        (
            "the workload",
            reason.to_owned(),
            "check the rendered output, or the overlay's directory",
        ),
        store,
    ))
}

const LOOK_FOR_GROWTH: &str =
    "look for a list, a value or a loop that is far longer than it was meant to be";

pub(super) fn over_limit(object: &Object, limit: &str, store: &Store) -> Unchecked {
    entry(
        object,
        (Unchecked::OVER_LIMIT, limit.to_owned(), LOOK_FOR_GROWTH),
        store,
    )
}

pub(super) fn peers_elsewhere(object: &Object, store: &Store) -> Unchecked {
    let what = "agreement with members in other objects";
    entry(
        object,
        (what, Effort::HEAVY.to_owned(), LOOK_FOR_GROWTH),
        store,
    )
}

pub(super) fn job_over_limit(job: &Object, store: &Store) -> Unchecked {
    entry(
        job,
        (
            "the remaining containers",
            Effort::LIMIT.to_owned(),
            LOOK_FOR_GROWTH,
        ),
        store,
    )
}

impl Unchecked {
    /// What is left of a workload that passed a limit.
    pub(crate) const OVER_LIMIT: &str = "the remaining members";
}

pub(super) fn of_server(server: &[Member], store: &Store) -> Vec<Unchecked> {
    let member = &server[0];
    let mut gaps: Vec<Gap> = [replicas, version, domain, storage]
        .into_iter()
        .filter_map(|gap| gap(member))
        .collect();
    gaps.extend(server.iter().find_map(settings));
    gaps.extend(peer_names(member, store));
    gaps.into_iter()
        .map(|gap| entry(member.object(), gap, store))
        .collect()
}

fn replicas(member: &Member) -> Option<Gap> {
    match member.workload().replicas {
        None => Some((
            "the number of members",
            "it does not follow from `replicas`".to_owned(),
            "check the manifest after it is filled in",
        )),
        Some(0) => Some((
            "the members",
            "the workload is scaled to zero".to_owned(),
            "check it with the replicas that it will run",
        )),
        Some(replicas) if replicas > MAX_PODS && member.pod.ordinal.is_some() => Some((
            "the later members",
            format!("only the first {MAX_PODS} of {replicas} replicas are resolved"),
            "etcd works best with 3 or 5 members",
        )),
        Some(_) => None,
    }
}

fn version(member: &Member) -> Option<Gap> {
    let what = "version-dependent settings";
    match member.version() {
        _ if matches!(member.launch.style, Style::Unknown) => None,
        None => Some((
            what,
            "the manifest does not say which etcd this is".to_owned(),
            "pass --etcd-version",
        )),
        Some(version) if !version.is_tabled() => Some((
            what,
            format!("etcd {version} is not in the flag table"),
            "use a version from 3.3 to 3.7, or a newer etcdlint",
        )),
        Some(_) => None,
    }
}

fn domain(member: &Member) -> Option<Gap> {
    let used = member
        .facts()
        .cluster_domains
        .is_empty()
        .then(|| member.domain_uses().into_iter().next())??;
    Some((
        "cluster domain",
        format!(
            "names end in `svc.{}`, and the cluster's domain is not known",
            used.domain
        ),
        "pass --cluster-domain",
    ))
}

fn storage(member: &Member) -> Option<Gap> {
    let mount = member
        .data
        .mount
        .as_ref()
        .filter(|mount| mount.is_durable().is_none())?;
    Some((
        "the data directory",
        format!("the pod defines no volume `{}`", mount.name()),
        "name a volume or a claim template in the mount",
    ))
}

fn settings(member: &Member) -> Option<Gap> {
    let what = "etcd's settings";
    let hidden: Vec<_> = KEY_SETTINGS
        .iter()
        .map(|name| member.config().get(name))
        .filter(|setting| setting.value.is_opaque())
        .collect();
    match (&member.launch.style, &member.launch.script.gave_up) {
        (_, Some((reason, _))) => Some((
            what,
            format!("the start script cannot be followed: {reason}"),
            "give etcd its settings as flags or variables",
        )),
        (Style::Unknown, _) => Some((
            what,
            "etcd is started by a program or script that is not in the input".to_owned(),
            "if it comes from a ConfigMap, add that to the input",
        )),
        (Style::Kubeadm, _) => Some((
            "the pods",
            "kubeadm writes them on each node".to_owned(),
            "check /etc/kubernetes/manifests/etcd.yaml there",
        )),
        (Style::Operator, _) => Some((
            "the pods",
            "an operator creates them".to_owned(),
            "check the live objects, from `kubectl get -o yaml`",
        )),
        _ => {
            let why = hidden
                .first()?
                .value
                .unknowns()
                .find(|unknown| unknown.is_opaque())?;
            let all_unset = hidden
                .iter()
                .all(|setting| setting.source == Source::Unknown);
            let names = hidden
                .iter()
                .map(|setting| format!("`{}`", setting.name))
                .collect::<Vec<_>>()
                .join(", ");
            let (reason, help) = match why {
                Unknown::Runtime => (
                    "decided when the container runs",
                    "check the values in etcd's log",
                ),
                Unknown::Placeholder => (
                    "filled in later",
                    "check the manifest after it is filled in",
                ),
                Unknown::TooLarge => (
                    "larger than the limit of 1 MiB",
                    "look for a variable that repeats itself",
                ),
                _ if all_unset => (
                    "possibly set by a ConfigMap, Secret, file or image that is not in the input",
                    "add the ConfigMap or Secret to the input, or set them in the manifest",
                ),
                _ => (
                    "held by a ConfigMap, Secret or file that is not in the input",
                    "add it to the input",
                ),
            };
            Some((what, format!("{names}: {reason}"), help))
        }
    }
}

fn peer_names(member: &Member, store: &Store) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let urls = member.config().stored_peer_urls();
    let Some(url) = urls.first().filter(|_| member.has_peers()) else {
        return gaps;
    };
    if member.service.is_some() && member.object().namespace.is_some() {
        return gaps;
    }
    let resolution = member.pod.resolve(&url.host, store);
    if matches!(
        resolution,
        Resolution::Pod { .. } | Resolution::BareName { .. }
    ) && member.service.is_none()
    {
        let reason = member.workload().subdomain().non_empty().map_or(
            "no Service of that name is in the input".to_owned(),
            |name| format!("the Service `{name}` is not in the input"),
        );
        gaps.push(("peer names", reason, "add the Service to the input"));
    }
    let namespace = ClusterName::parse(&url.host)
        .labels
        .into_iter()
        .nth(2)
        .filter(|namespace| namespace.known().is_some());
    if let (Resolution::Pod { .. }, Some(namespace), None) =
        (resolution, namespace, &member.object().namespace)
    {
        gaps.push((
            "namespace",
            format!("peer names assume `{namespace}`, and the object names none"),
            "pass --namespace",
        ));
    }
    gaps
}
