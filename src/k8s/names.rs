//! Cluster DNS: what a host name means from inside a pod.

use smallvec::SmallVec;

use super::{Kind, Pod, Store};
use crate::value::{Text, Unknown};

/// Endings that make `pod.service.X` a name outside the cluster rather than a wrong namespace.
const PUBLIC_ENDINGS: [&str; 14] = [
    "com", "net", "org", "io", "dev", "cloud", "local", "internal", "lan", "test", "example",
    "corp", "home", "consul",
];

/// A host name, cut at `.svc`.
#[derive(Clone, Debug)]
pub(crate) struct ClusterName {
    /// Those before `.svc`, or all of them.
    pub(crate) labels: SmallVec<[Text; 4]>,
    has_svc: bool,
    /// What follows `.svc.`, without a final dot.
    pub(crate) domain: Option<Text>,
    rooted: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Resolution {
    /// The record of a pod of this workload, given the right domain and a headless Service.
    Pod {
        ordinal: Option<u64>,
        own: bool,
    },
    /// A pod's name alone, which only that pod resolves.
    BareName {
        own: bool,
    },
    /// A Service of the pod's own namespace, if there is one of this name.
    Service(String),
    /// Meant for a pod of this workload, and no record: the part at fault, why, and what it should be.
    Broken {
        part: Text,
        why: String,
        instead: Option<String>,
    },
    Unknown,
}

impl ClusterName {
    /// The domain alone, which is much cheaper to find than the labels.
    pub(crate) fn domain_of(host: &Text) -> Option<Text> {
        let name = host.raw().strip_suffix('.').unwrap_or(host.raw());
        let dots = name.bytes().enumerate().filter(|(_, byte)| *byte == b'.');
        // A Service or namespace may itself be called `svc`.
        let is_svc = |start: &usize| {
            let label = name.as_bytes()[*start..].split(|byte| *byte == b'.').next();
            label.is_some_and(|label| label.eq_ignore_ascii_case(b"svc"))
        };
        let starts = dots.map(|(dot, _)| dot + 1);
        let start = starts.skip(1).take(2).filter(is_svc).last()?;
        Some(host.slice(start + 4..name.len())).filter(|domain| !domain.is_empty())
    }

    pub(crate) fn parse(host: &Text) -> Self {
        const MAX_LABELS: usize = 32;
        let name = host.part(host.raw().strip_suffix('.').unwrap_or(host.raw()));
        let domain = Self::domain_of(host);
        let before_domain =
            name.slice(0..name.len() - domain.as_ref().map_or(0, |domain| domain.len() + 1));
        let mut labels: SmallVec<_> = before_domain.split('.').take(MAX_LABELS).collect();
        let has_svc = matches!(labels.len(), 3 | 4)
            && labels
                .last()
                .is_some_and(|last: &Text| last.raw().eq_ignore_ascii_case("svc"));
        labels.truncate(labels.len() - usize::from(has_svc));
        Self {
            labels,
            has_svc,
            domain,
            rooted: name.len() < host.len(),
        }
    }
}

fn same(a: &Text, b: &Text) -> Option<bool> {
    if a.len() == b.len() && a.raw().eq_ignore_ascii_case(b.raw()) && a.known().is_some() {
        Some(true)
    } else {
        a.equals(b)
    }
}

impl Pod {
    /// Whether the pod's own settings may give `host` a meaning that cluster DNS does not.
    pub(crate) fn overrides_name(&self, host: &Text) -> bool {
        /// Each name of a member list is looked for, so a longer list is taken to hold any.
        const MAX_ALIASES: usize = 256;
        if !self.workload.has_own_names {
            return false;
        }
        let spec = &self.workload.spec;
        let mut aliases = spec
            .get("hostAliases")
            .items()
            .iter()
            .flat_map(|alias| alias.get("hostnames").items())
            .enumerate();
        let searched =
            spec.at("dnsConfig.searches").is_set() && ClusterName::domain_of(host).is_none();
        searched
            || spec.at("dnsConfig.nameservers").is_set()
            || aliases
                .any(|(at, alias)| at >= MAX_ALIASES || same(&alias.text(), host) != Some(false))
    }

    /// Whether the pod asks the node's resolver instead of the cluster's.
    pub(crate) fn lacks_cluster_dns(&self) -> bool {
        match self
            .workload
            .spec
            .get("dnsPolicy")
            .non_empty()
            .unwrap_or("ClusterFirst")
        {
            "ClusterFirst" => self.workload.host_network(),
            policy => policy == "Default",
        }
    }

    pub(crate) fn resolve(&self, host: &Text, store: &Store) -> Resolution {
        let name = ClusterName::parse(host);
        let workload = &self.workload;
        let foreign = name
            .domain
            .as_ref()
            .is_some_and(|domain| domain.raw().eq_ignore_ascii_case("clusterset.local"));
        let vague = |label: &Text| {
            label
                .unknowns()
                .any(|unknown| unknown != Unknown::Namespace)
                || label.raw().bytes().any(|b| matches!(b, b'$' | b'{'))
        };
        if foreign || name.labels.iter().any(vague) || self.overrides_name(host) {
            return Resolution::Unknown;
        }
        let first = &name.labels[0];
        let own = same(first, &self.dns_label()) == Some(true);
        let ordinal = self.ordinal_of(first);
        let is_pod = own || ordinal.is_some();
        let subdomain = workload.subdomain().text();
        let governs = |label: &Text| same(label, &subdomain) == Some(true);
        let in_namespace = |label: &Text| same(label, &workload.namespace);
        let broken = |part: &Text, why: String, instead: Option<String>| Resolution::Broken {
            part: part.clone(),
            why,
            instead,
        };
        let (service, namespace) = match (&name.labels[1..], name.has_svc) {
            ([], _) if is_pod && !store.has("Service", first.raw(), &workload.object) => {
                return Resolution::BareName { own };
            }
            ([service], true)
                if is_pod && governs(service) && in_namespace(service) == Some(false) =>
            {
                return broken(
                    service,
                    "it lacks the namespace before `.svc`".to_owned(),
                    Some(format!("{service}.{}", workload.namespace)),
                );
            }
            ([service], false)
                if governs(service) || (is_pod && in_namespace(service) != Some(true)) =>
            {
                (service, None)
            }
            ([], _) => return Resolution::Service(first.raw().to_owned()),
            ([namespace], _) if in_namespace(namespace) != Some(false) => {
                return Resolution::Service(first.raw().to_owned());
            }
            ([service, namespace], _) => (service, Some(namespace)),
            ([service, _, .., zone, ending], false)
                if is_pod
                    && governs(service)
                    && (zone.raw(), ending.raw()) == ("cluster", "local") =>
            {
                return broken(
                    host,
                    "it lacks `.svc` before the domain".to_owned(),
                    Some(format!("{first}.{service}.{}.svc", workload.namespace)),
                );
            }
            _ => return Resolution::Unknown,
        };
        let right_namespace = namespace.map_or(Some(true), in_namespace);
        if !is_pod {
            let ambiguous = namespace.is_none() && in_namespace(service) != Some(false);
            let by_address = first.raw().starts_with(|c: char| c.is_ascii_digit());
            if workload.kind != Kind::StatefulSet
                || !governs(service)
                || right_namespace == Some(false)
                || ambiguous
                || by_address
            {
                return Resolution::Unknown;
            }
            return broken(
                first,
                format!(
                    "the pods are called `{}-N`, not `{first}`",
                    workload.object.name()
                ),
                None,
            );
        }
        if let (Some(namespace), Some(false)) = (namespace, right_namespace) {
            if !name.has_svc
                && (!governs(service)
                    || PUBLIC_ENDINGS.contains(&namespace.raw())
                    || namespace.len() == 2)
            {
                return Resolution::Unknown;
            }
            return broken(
                namespace,
                format!(
                    "the pods are in namespace `{}`, not `{namespace}`",
                    workload.namespace
                ),
                Some(workload.namespace.to_string()),
            );
        }
        if !governs(service) {
            let meant_for_cluster = name.has_svc
                || (namespace.is_some() && right_namespace == Some(true))
                || store.has("Service", service.raw(), &workload.object);
            return match subdomain.known() {
                _ if !meant_for_cluster || subdomain.raw().contains('$') => Resolution::Unknown,
                Some("") if workload.kind == Kind::StatefulSet => broken(
                    service,
                    "the StatefulSet has no `serviceName`, so its pods get no records".to_owned(),
                    None,
                ),
                Some("") => broken(
                    service,
                    "the pod has no `subdomain`, so it gets no record".to_owned(),
                    None,
                ),
                _ => broken(
                    service,
                    format!("the pods get their records under `{subdomain}`, not `{service}`"),
                    Some(subdomain.to_string()),
                ),
            };
        }
        if name.rooted && name.domain.is_none() {
            return broken(
                host,
                "its final dot keeps the search path from completing it".to_owned(),
                Some(host.to_string().trim_end_matches('.').to_owned()),
            );
        }
        Resolution::Pod { ordinal, own }
    }

    /// The ordinal that a name has in this pod's StatefulSet, whether or not that pod is created.
    fn ordinal_of(&self, name: &Text) -> Option<u64> {
        self.ordinal?;
        let digits = name
            .raw()
            .strip_prefix(self.workload.object.name())?
            .strip_prefix('-')?;
        let is_padded = digits.len() > 1 && digits.starts_with(['0', '+']);
        digits.parse().ok().filter(|_| !is_padded)
    }
}
