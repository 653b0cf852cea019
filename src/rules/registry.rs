//! The table of rules, and how they run together.

use super::diagnostic::{Diagnostic, Findings};
use super::{
    Severity, changes, images, membership, names, probes, scheduling, settings, storage, tls,
};
use crate::k8s::Kind;
use crate::model::{Cluster, Member};

enum Check {
    /// Judges one member. Replicas with the same fault make one finding.
    Member(fn(&Member, &Cluster) -> Option<Diagnostic>),
    /// Judges what every replica shares, on the first.
    Workload(fn(&Member, &Cluster) -> Option<Diagnostic>),
    Cluster(fn(&Cluster, &mut Findings)),
}

struct Rule {
    id: &'static str,
    check: Check,
    /// Also judges resources that describe etcd without a pod.
    descriptions: bool,
    /// An error of it means that the member never gets into a working cluster.
    blocks: bool,
    /// Rules that name the cause of what this one would report. When they fire, it is silent.
    yields_to: &'static [&'static str],
}

const fn rule(id: &'static str, check: Check) -> Rule {
    Rule {
        id,
        check,
        descriptions: false,
        blocks: false,
        yields_to: &[],
    }
}

const fn member(id: &'static str, check: fn(&Member, &Cluster) -> Option<Diagnostic>) -> Rule {
    rule(id, Check::Member(check))
}

const fn workload(id: &'static str, check: fn(&Member, &Cluster) -> Option<Diagnostic>) -> Rule {
    rule(id, Check::Workload(check))
}

const fn cluster(id: &'static str, check: fn(&Cluster, &mut Findings)) -> Rule {
    rule(id, Check::Cluster(check))
}

impl Rule {
    const fn descriptions(self) -> Self {
        Self {
            descriptions: true,
            ..self
        }
    }

    const fn blocks(self) -> Self {
        Self {
            blocks: true,
            ..self
        }
    }

    const fn yields_to(self, yields_to: &'static [&'static str]) -> Self {
        Self { yields_to, ..self }
    }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    cluster("local-member-missing", membership::local_member_missing::check).blocks()
        .yields_to(&["unexpanded-variable", "duplicate-member"]),
    member("peer-url-mismatch", membership::peer_url_mismatch::check).blocks()
        .yields_to(&["unexpanded-variable", "duplicate-member", "cluster-domain-mismatch", "peer-name-unresolvable"]),
    cluster("duplicate-member", membership::duplicate_member::check).blocks().yields_to(&["unexpanded-variable"]),
    cluster("members-disagree", membership::members_disagree::check).blocks()
        .yields_to(&["unexpanded-variable", "duplicate-member", "state-new-on-join"]),
    cluster("quorum-unreachable", membership::quorum_unreachable::check).blocks().yields_to(&["unsafe-scale"]),
    cluster("replicas-without-clustering", membership::replicas_without_clustering::check),
    cluster("state-existing-on-fresh-install", membership::state_existing_on_fresh_install::check).blocks(),
    member("state-new-on-join", membership::state_new_on_join::check).yields_to(&["local-member-missing"]),
    member("force-new-cluster", membership::force_new_cluster::check).descriptions(),
    workload("even-member-count", membership::even_member_count::check).descriptions(),
    member("self-only-bootstrap-list", membership::self_only_bootstrap_list::check),

    member("cluster-domain-mismatch", names::cluster_domain_mismatch::check).blocks(),
    member("peer-name-unresolvable", names::peer_name_unresolvable::check).blocks()
        .yields_to(&["unexpanded-variable", "cluster-domain-mismatch", "local-member-missing"]),
    member("headless-hides-unready-pods", names::headless_hides_unready_pods::check).blocks().yields_to(&["peer-name-unresolvable"]),
    cluster("ordered-ready-deadlock", names::ordered_ready_deadlock::check).blocks(),
    cluster("advertised-url-unreachable", names::advertised_url_unreachable::check).blocks()
        .yields_to(&["unexpanded-variable", "peer-url-mismatch", "duplicate-member", "listen-address-not-on-node"]),
    member("unstable-peer-address", names::unstable_peer_address::check),
    member("listen-address-not-on-node", names::listen_address_not_on_node::check).blocks(),

    cluster("probes-conflict", probes::probes_conflict::check),
    cluster("probe-tls-mismatch", probes::probe_tls_mismatch::check),
    cluster("probe-target-not-listening", probes::probe_target_not_listening::check).yields_to(&["port-collision"]),
    cluster("probe-unsupported", probes::probe_unsupported::check),
    member("liveness-depends-on-quorum", probes::liveness_depends_on_quorum::check),

    cluster("unknown-flag", settings::refusals::unknown_flag).descriptions().blocks(),
    cluster("invalid-flag-value", settings::refusals::invalid_flag_value).descriptions().blocks(),
    cluster("invalid-url", settings::invalid_url::check).descriptions().blocks(),
    cluster("listen-url-not-ip", settings::refusals::listen_url_not_ip).descriptions().blocks(),
    cluster("flag-env-conflict", settings::flag_env_conflict::check).descriptions().blocks(),
    cluster("conflicting-flags", settings::refusals::conflicting_flags).descriptions().blocks(),
    cluster("port-collision", settings::refusals::port_collision).descriptions().blocks(),
    cluster("unexpanded-variable", settings::unexpanded_variable::check).descriptions().blocks(),
    cluster("ignored-setting", settings::ignored_setting::check).descriptions(),
    cluster("deprecated-flag", settings::deprecated_flag::check).descriptions(),

    cluster("tls-incomplete", settings::refusals::tls_incomplete).descriptions().blocks(),
    member("file-not-mounted", tls::file_not_mounted::check).blocks(),
    cluster("tls-ineffective", tls::tls_ineffective::check),
    member("certificate-name-mismatch", tls::certificate_name_mismatch::check).blocks()
        .yields_to(&["cluster-domain-mismatch", "peer-name-unresolvable"]),
    workload("plaintext-traffic", tls::plaintext_traffic::check),

    member("data-not-persistent", storage::data_not_persistent::check).descriptions()
        .yields_to(&["data-dir-not-writable", "data-dir-changed"]),
    member("data-dir-not-writable", storage::data_dir_not_writable::check).blocks(),
    member("storage-class-unusable", storage::storage_class_unusable::check),
    workload("compaction-off", storage::compaction_off::check),
    workload("quota-exceeds-volume", storage::quota_exceeds_volume::check),

    cluster("anti-affinity-exceeds-nodes", scheduling::anti_affinity_exceeds_nodes::check).blocks(),
    cluster("pdb-breaks-quorum", scheduling::pdb_breaks_quorum::check).descriptions(),
    member("prestop-removes-member", scheduling::prestop_removes_member::check),
    workload("static-pod-duplicate", scheduling::static_pod_duplicate::check),

    workload("shell-in-distroless-image", images::shell_in_distroless_image::check).blocks(),
    workload("command-not-found", images::command_not_found::check).blocks(),
    member("bitnami-entrypoint-fails", images::bitnami_entrypoint_fails::check).blocks()
        .yields_to(&["cluster-domain-mismatch", "peer-name-unresolvable", "quorum-unreachable", "unexpanded-variable"]),
    workload("image-withdrawn", images::image_withdrawn::check),
    workload("known-bad-version", images::known_bad_version::check).descriptions(),
    workload("operator-obsolete", images::operator_obsolete::check).descriptions(),

    member("unsupported-version-change", changes::unsupported_version_change::check).descriptions(),
    member("peer-url-changed", changes::peer_url_changed::check),
    member("data-dir-changed", changes::data_dir_changed::check),
    cluster("unsafe-scale", changes::unsafe_scale::check).yields_to(&["state-new-on-join", "local-member-missing"]),
    cluster("simultaneous-restart", changes::simultaneous_restart::check),
];

/// Runs each rule that `wanted` takes.
pub(crate) fn judge(cluster: &Cluster, wanted: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let has_pods = cluster
        .workloads()
        .all(|member| member.workload().kind != Kind::Description);
    let mut findings = Findings::default();
    for rule in RULES
        .iter()
        .filter(|rule| (has_pods || rule.descriptions) && wanted(rule.id))
    {
        findings.rule = rule.id;
        match rule.check {
            Check::Member(check) => findings.extend(
                cluster
                    .members()
                    .filter_map(|member| check(member, cluster)),
            ),
            Check::Workload(check) => findings.extend(
                cluster
                    .servers
                    .iter()
                    .filter_map(|server| Some(check(&server[0], cluster)?.affecting(server))),
            ),
            Check::Cluster(check) => check(cluster, &mut findings),
        }
    }
    let found = findings.found;
    let is_knock_on = |effect: &Diagnostic| {
        let causes = RULES
            .iter()
            .find(|rule| rule.id == effect.rule)
            .map_or(&[][..], |rule| rule.yields_to);
        found.iter().any(|cause| {
            causes.contains(&cause.rule)
                && cause.severity >= effect.severity
                && cause.object.is(&effect.object)
        })
    };
    let mut knock_ons = found
        .iter()
        .map(is_knock_on)
        .collect::<Vec<_>>()
        .into_iter();
    found
        .into_iter()
        .filter(|_| knock_ons.next() == Some(false))
        .collect()
}

/// The errors that keep members out of a working cluster.
pub(crate) fn obstacles(cluster: &Cluster) -> Vec<Diagnostic> {
    let mut found = judge(cluster, |id| {
        RULES.iter().any(|rule| rule.id == id && rule.blocks)
    });
    found.retain(|diagnostic| diagnostic.severity == Severity::Error && diagnostic.stops_etcd);
    found
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn rules_and_pages_name_each_other() {
        let ids: BTreeSet<_> = RULES.iter().map(|rule| rule.id).collect();
        assert_eq!(ids, crate::rules::ids().collect());
        assert_eq!(ids.len(), RULES.len());
        assert!(
            RULES
                .iter()
                .flat_map(|rule| rule.yields_to)
                .all(|cause| ids.contains(cause))
        );
    }
}
