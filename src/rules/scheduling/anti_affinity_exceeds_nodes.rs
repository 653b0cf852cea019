use std::collections::BTreeSet;

use crate::etcd::quorum;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};
use crate::value::count;
use crate::yaml::Node;

const HOSTNAME: &str = "kubernetes.io/hostname";

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        findings.extend(
            server[0]
                .pod
                .spreading_terms()
                .find_map(|term| Some(too_few(&server[0], term)?.affecting(server))),
        );
    }
}

/// How many values of a topology key the pods can land on.
fn places(member: &Member, key: &str) -> Option<usize> {
    if let Some(nodes) = member.facts().nodes.filter(|_| key == HOSTNAME) {
        return nodes.try_into().ok();
    }
    let nodes = &member.surroundings.nodes;
    let values: Option<BTreeSet<_>> = nodes
        .iter()
        .filter(|node| member.pod.fits(node))
        .map(|node| {
            if key == HOSTNAME {
                Some(node.name())
            } else {
                node.label(key)
            }
        })
        .collect();
    // With no eligible node at all, the fault is not the anti-affinity's, or a pool is scaled to zero.
    values
        .map(|values| values.len())
        .filter(|places| *places > 0)
}

fn too_few(member: &Member, term: &Node) -> Option<Diagnostic> {
    let key = term.get("topologyKey").as_str()?;
    let (replicas, places) = (
        usize::try_from(member.workload().replicas?).ok()?,
        places(member, key)?,
    );
    let pending = replicas
        .checked_sub(places)
        .filter(|pending| *pending > 0)?;
    let size = member.cluster_size().unwrap_or(replicas);
    let unit = if key == HOSTNAME {
        "eligible node".to_owned()
    } else {
        format!("`{key}` value")
    };
    let fault = format!(
        "required anti-affinity spreads {replicas} members over {}",
        count(places, &unit)
    );
    let diagnostic = if size > 1 && size.saturating_sub(pending) < quorum(size) {
        Diagnostic::error(member, format!("{fault}, which leaves no quorum"))
    } else if member.waits_for_all_members() {
        Diagnostic::error(
            member,
            format!("{fault}, and Bitnami's script waits for all of them"),
        )
    } else {
        Diagnostic::warning(
            member,
            format!("{fault}, leaving {} Pending", count(pending, "pod")),
        )
    };
    Some(
        diagnostic
            .label(term.place("topologyKey"), "one member on each")
            .label(
                member.workload().replicas_place(),
                format!("needs {replicas}"),
            )
            .help(format!(
                "add nodes, lower `replicas`, or {}",
                member.advice(
                    "podAntiAffinityPreset",
                    "soft",
                    "make the anti-affinity preferred"
                )
            )),
    )
}
