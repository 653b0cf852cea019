//! Which nodes a pod may run on.

use super::{Object, Pod, selects};
use crate::yaml::Node;

impl Pod {
    /// The required anti-affinity terms that keep the pods of its own workload apart.
    pub(crate) fn spreading_terms(&self) -> impl Iterator<Item = &Node> {
        let terms = self
            .workload
            .spec
            .at("affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution");
        terms.items().iter().filter(|term| {
            let namespaces = term.get("namespaces").items();
            let own_namespace = namespaces.is_empty()
                || namespaces
                    .iter()
                    .any(|name| name.text().equals(&self.workload.namespace) == Some(true));
            own_namespace
                && term.get("labelSelector").is_set()
                && selects(term.get("labelSelector"), |key| self.label(key))
        })
    }

    /// Whether its node selector, node affinity and tolerations allow a node. A node that is only
    /// cordoned or unready counts, since that passes.
    pub(crate) fn fits(&self, node: &Object) -> bool {
        let spec = &self.workload.spec;
        let label = |key: &str| node.label(key).map(Into::into);
        let required =
            spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution");
        let terms = required.get("nodeSelectorTerms").items();
        let repels = |taint: &&Node| {
            !taint.get("effect").is("PreferNoSchedule")
                && !taint
                    .get("key")
                    .as_str()
                    .is_some_and(|key| key.starts_with("node.kubernetes.io/"))
        };
        let tolerated = |taint: &Node| {
            spec.get("tolerations").items().iter().any(|toleration| {
                let agrees = |field| {
                    toleration
                        .get(field)
                        .non_empty()
                        .is_none_or(|wanted| taint.get(field).is(wanted))
                };
                agrees("key")
                    && agrees("effect")
                    && (toleration.get("operator").is("Exists")
                        || toleration.get("value").non_empty() == taint.get("value").non_empty())
            })
        };
        selects(spec.get("nodeSelector"), label)
            && (terms.is_empty()
                || terms
                    .iter()
                    .any(|term| !term.get("matchExpressions").is_set() || selects(term, label)))
            && node
                .spec()
                .get("taints")
                .items()
                .iter()
                .filter(repels)
                .all(tolerated)
    }
}

/// A count or a percentage of `total`, which Kubernetes rounds up.
pub(crate) fn pod_count(amount: &Node, total: usize) -> Option<usize> {
    match amount.as_str()?.strip_suffix('%') {
        Some(percent) => Some(
            percent
                .parse::<usize>()
                .ok()?
                .checked_mul(total)?
                .div_ceil(100),
        ),
        None => amount.as_int()?.try_into().ok(),
    }
}
