//! Runs the engine on a change, and decides which of its errors deny.

use std::borrow::Cow;

use super::change::Change;
use super::context::{Context, Item};
use super::decision::{Excuse, Judged};
use super::object::{INPUT_NAME, Object};
use super::review::Request;
use super::{Decision, Mode, Reason, wording};
use crate::engine::{self, Finding, Report, Settings, Unchecked};
use crate::rules::Severity;
use crate::webhook::cluster::Read;

const MAX_CONFIG_MAPS: usize = 16;
/// No update can correct these fields.
const IMMUTABLE: [&str; 4] = [
    "spec.podManagementPolicy",
    "spec.selector",
    "spec.serviceName",
    "spec.volumeClaimTemplates",
];

pub(in crate::webhook) struct Judge {
    settings: Settings,
}

impl Judge {
    pub(in crate::webhook) fn new(settings: Settings) -> Self {
        Self { settings }
    }

    /// What to read from the cluster before deciding. Nothing, unless the workload is etcd.
    pub(super) fn reads_for(&self, change: &Change) -> Result<Vec<Read>, Box<Decision>> {
        let alone = |object: &Object| engine::check(vec![object.input()], vec![], &self.settings);
        let report = alone(&change.new);
        if let Some(decision) = nothing_to_judge(&report) {
            return Err(Box::new(decision));
        }
        let old = change.old.as_ref();
        let mut config_maps: Vec<_> = std::iter::once(report)
            .chain(old.map(alone))
            .flat_map(|report| report.workloads)
            .flat_map(|workload| workload.config_maps)
            .collect();
        config_maps.sort_unstable();
        config_maps.dedup();
        config_maps.truncate(MAX_CONFIG_MAPS);

        let mut reads = vec![Read::Namespace, Read::Claims, Read::Services];
        reads.extend(
            old.and_then(Object::revision_being_left)
                .map(Read::Revision),
        );
        reads.extend(config_maps.into_iter().map(Read::ConfigMap));
        reads.extend([Read::Budgets, Read::StorageClasses, Read::Nodes]);
        Ok(reads)
    }

    pub(super) fn decide(
        &self,
        request: &Request,
        change: &Change,
        context: Context,
        mode: Mode,
    ) -> Decision {
        let mut settings = Cow::Borrowed(&self.settings);
        if context.claims_listed {
            settings.to_mut().facts.claims_listed = true;
        }
        let old = change.old.as_ref();
        let report = check(&change.new, old, context.items(), &settings);
        if let Some(decision) = nothing_to_judge(&report) {
            return decision;
        }
        let unexcused = |finding| Judged {
            finding,
            excuse: None,
        };
        let mut findings: Vec<_> = report.findings.into_iter().map(unexcused).collect();
        let any_denies = |findings: &[Judged]| findings.iter().any(Judged::denies);

        if let Some(excuse) = blanket_excuse(change, &context, mode) {
            excuse_where(&mut findings, excuse, |_| true);
        }
        if let Some(old) = old.filter(|_| any_denies(&findings)) {
            // What a change of nothing would be told, whatever its annotation has silenced so far.
            let mut settings = settings.as_ref().clone();
            settings.policy.annotations_off = true;
            let before = check(old, Some(old), context.items(), &settings);
            excuse_old_errors(&mut findings, before.findings);
        }
        if any_denies(&findings) {
            let settled = settled(request, change, &context);
            if settled.len() < context.items().count() {
                let sure = check(&change.new, old, settled.into_iter(), &settings).findings;
                excuse_where(&mut findings, Excuse::UnsettledContext, |error| {
                    !sure.iter().any(|sure| is_error_of(sure, error.rule))
                });
            }
        }

        Decision {
            reason: Reason::Judged,
            denial: wording::denial(&findings, change, !settings.policy.annotations_off),
            warnings: wording::warnings(&findings),
            findings,
            failed_reads: context.failed_reads,
            unchecked: report.unchecked.into_iter().map(|gap| gap.what).collect(),
            ignored: report.ignored,
        }
    }
}

fn check<'a>(
    object: &Object,
    previous: Option<&Object>,
    context: impl Iterator<Item = &'a Item>,
    settings: &Settings,
) -> Report {
    let inputs = std::iter::once(object.input()).chain(context.map(Item::input));
    let previous = previous.map(Object::input).into_iter();
    engine::check(inputs.collect(), previous.collect(), settings)
}

fn nothing_to_judge(report: &Report) -> Option<Decision> {
    if let Some(error) = report.errors.iter().find(|error| error.file == INPUT_NAME) {
        return Some(Decision::unchecked(Reason::Unreadable, &error.message));
    }
    let not_etcd = report.workloads.is_empty() && report.findings.is_empty();
    let mut gaps = report.unchecked.iter();
    not_etcd.then(
        || match gaps.find(|gap| gap.what == Unchecked::OVER_LIMIT) {
            Some(gap) => Decision::unchecked(Reason::Unreadable, &gap.reason),
            None => Decision::allow(Reason::NotEtcd),
        },
    )
}

fn blanket_excuse(change: &Change, context: &Context, mode: Mode) -> Option<Excuse> {
    if mode == Mode::Warn || context.warn_only {
        Some(Excuse::WarnMode)
    } else if change.new.has_owner() {
        Some(Excuse::Operator)
    } else {
        context.is_rollback(&change.new).then_some(Excuse::Rollback)
    }
}

fn excuse_where(findings: &mut [Judged], excuse: Excuse, mut holds: impl FnMut(&Finding) -> bool) {
    for judged in findings {
        if judged.denies() && holds(&judged.finding) {
            judged.excuse = Some(excuse);
        }
    }
}

fn is_error_of(finding: &Finding, rule: &str) -> bool {
    finding.rule == rule && finding.severity == Severity::Error
}

/// Each fault from `before` excuses one error of its rule, unless that has spread to more members.
fn excuse_old_errors(findings: &mut [Judged], mut before: Vec<Finding>) {
    let was_faulty = before.iter().any(|old| old.severity == Severity::Error);
    // The same words pair first, so that of two errors of one rule the new one is left over.
    let pairings: [fn(&Finding, &Finding) -> bool; 2] = [
        |old, new| old.rule == new.rule && old.message == new.message,
        |old, new| is_error_of(old, new.rule),
    ];
    for same in pairings {
        excuse_where(findings, Excuse::AlreadyThere, |new| {
            let covers = |old: &Finding| new.members.iter().all(|pod| old.members.contains(pod));
            let position = before.iter().position(|old| same(old, new) && covers(old));
            position.map(|position| before.remove(position)).is_some()
        });
    }
    // One error hides its knock-ons, so a correction may uncover one that no update can remove.
    excuse_where(findings, Excuse::AlreadyThere, |new| {
        let field = new.field.as_deref().unwrap_or_default();
        was_faulty && IMMUTABLE.iter().any(|path| field.starts_with(path))
    });
}

/// The context that a denial may rest on.
fn settled<'a>(request: &Request, change: &Change, context: &'a Context) -> Vec<&'a Item> {
    // A dry run stores none of the objects that come with the workload, and `kubectl apply` keeps
    // the order of its files. Helm, Argo CD and Flux store Services and ConfigMaps first.
    let applied = matches!(
        request.field_manager.as_str(),
        "kubectl" | "kubectl-client-side-apply"
    );
    let is_update = change.old.is_some() && request.sub_resource.is_empty();
    let companions_stored = !(request.dry_run || applied && is_update);
    // Until the governing Service is there, any other Service may be yet to come as well.
    let services_stored = change.new.spec().service_name.is_none_or(|name| {
        let mut items = context.items();
        items.any(|item| item.kind == "Service" && item.name == name)
    });
    let is_settled = |item: &&Item| match item.kind {
        "PersistentVolumeClaim" => true,
        // An autoscaler adds nodes for the very pods that do not fit yet.
        "Node" => false,
        "Service" => companions_stored && services_stored,
        _ => companions_stored,
    };
    context.items().filter(is_settled).collect()
}
