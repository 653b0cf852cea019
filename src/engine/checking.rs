//! From clusters to the report of `check`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::finding::{annotated_ignores, finding, object_id};
use super::locate::Locator;
use super::run::{Inputs, Run};
use super::{
    Finding, Input, Level, Report, Settings, Unchecked, Workload, policy, reading, unchecked,
};
use crate::k8s::{self, Kind, Object, Purpose, Store};
use crate::model::{self, Cluster, Member};
use crate::rules;
use crate::value::{Span, Text};

/// What one cluster adds to the report. Each part goes with the place of its object.
#[derive(Default)]
struct Verdict {
    workloads: Vec<(Span, Workload)>,
    findings: Vec<(Span, Finding)>,
    unchecked: Vec<(Span, Unchecked)>,
}

/// Judges the etcd in `inputs`. `previous` is what runs now, and turns on the change rules.
pub fn check(inputs: Vec<Input>, previous: Vec<Input>, settings: &Settings) -> Report {
    check_parsing(inputs, previous, settings, false)
}

/// With `eager`, no document is passed over unparsed.
pub(super) fn check_parsing(
    inputs: Vec<Input>,
    previous: Vec<Input>,
    settings: &Settings,
    eager: bool,
) -> Report {
    let inputs = Inputs::decode(inputs, previous, settings);
    let store = Store::new(&inputs.sources, &settings.placeholders, eager);
    let (run, locator) = (Run::new(&store, settings), Locator::new(&store));
    let mut verdicts = run.clusters(Purpose::Current, |cluster| {
        judge(cluster, &locator, settings)
    });
    let others = run
        .objects(Purpose::Current)
        .chain(run.objects(Purpose::Patch));
    let others = store.map(others.collect(), |object| {
        without_members(object, &store, &locator)
    });
    verdicts.extend(others.into_iter().flatten());
    verdicts.push(Verdict {
        unchecked: run.over_limit(),
        ..Verdict::default()
    });
    let mut report = assemble(verdicts);
    (report.errors, report.notes) = reading::remarks(&inputs, &store, &locator);
    policy::apply(&mut report, settings);
    report
}

fn judge(mut cluster: Cluster, locator: &Locator, settings: &Settings) -> Verdict {
    let (store, mut verdict) = (cluster.store, Verdict::default());
    for server in &cluster.servers {
        let place = server[0].object().span();
        verdict
            .workloads
            .push((place, summary(&server[0], store, locator)));
        verdict.unchecked.extend(
            unchecked::of_server(server, store)
                .into_iter()
                .map(|gap| (place, gap)),
        );
    }
    cluster
        .servers
        .retain(|server| server[0].workload().replicas != Some(0));
    // A rule that the user switched off still runs, to keep its knock-ons silent.
    let wanted = |rule: &str| !rules::is_opt_in(rule) || settings.policy.level(rule) != Level::Off;
    let diagnostics = rules::judge(&cluster, wanted);
    let members = cluster.members().filter(|_| !diagnostics.is_empty());
    let secrets: BTreeSet<_> = members.flat_map(secret_spans).collect();
    let secrets = Vec::from_iter(secrets);
    verdict.findings = diagnostics
        .into_iter()
        .map(|diagnostic| {
            (
                diagnostic.object.span(),
                finding(diagnostic, &secrets, store, locator),
            )
        })
        .collect();
    verdict
}

/// A value may be written under a harmless name, and only then be given to a secret one.
fn secret_spans(member: &Member) -> impl Iterator<Item = Span> {
    let variables = member.container.env.iter().map(|(_, value)| value);
    let settings = member.config().iter().map(|setting| &setting.value);
    variables.chain(settings).flat_map(Text::secret_spans)
}

fn summary(member: &Member, store: &Store, locator: &Locator) -> Workload {
    let workload = member.workload();
    Workload {
        file: store.source(workload.object.file).name.clone(),
        object: object_id(&workload.object),
        members: workload
            .replicas
            .filter(|_| workload.kind != Kind::DaemonSet)
            .unwrap_or(1),
        etcd_version: member.version().map(|version| version.to_string()),
        launch: member.launch.name(),
        annotated_ignores: annotated_ignores(&workload.object, locator),
        config_maps: workload.config_maps(),
    }
}

/// Fragments, and Jobs that run `etcdctl`.
fn without_members(object: &Object, store: &Store, locator: &Locator) -> Option<Verdict> {
    let workload = Arc::new(k8s::Workload::of(object, store)?);
    let (mut gap, mut diagnostics) = (unchecked::fragment(&workload, store), Vec::new());
    if workload.kind == Kind::Job && store.source(object.file).purpose == Purpose::Current {
        diagnostics = rules::check_job(object, &model::job_calls(&workload, store));
        gap = (workload.effort.is_spent()).then(|| unchecked::job_over_limit(object, store));
    }
    let finding = |diagnostic| (object.span(), finding(diagnostic, &[], store, locator));
    (gap.is_some() || !diagnostics.is_empty()).then(|| Verdict {
        findings: diagnostics.into_iter().map(finding).collect(),
        unchecked: Vec::from_iter(gap.map(|gap| (object.span(), gap))),
        ..Verdict::default()
    })
}

fn assemble(verdicts: Vec<Verdict>) -> Report {
    let mut workloads: BTreeMap<Span, Workload> = BTreeMap::new();
    let (mut findings, mut unchecked) = (Vec::new(), Vec::new());
    for verdict in verdicts {
        for (place, workload) in verdict.workloads {
            // An object with several etcd containers is one workload.
            workloads
                .entry(place)
                .and_modify(|known| known.members = known.members.saturating_add(workload.members))
                .or_insert(workload);
        }
        findings.extend(verdict.findings);
        unchecked.extend(verdict.unchecked);
    }
    let places: Vec<_> = workloads.keys().copied().collect();
    let mut findings: Vec<_> = findings
        .into_iter()
        .map(|(place, finding)| Finding {
            workload: places.binary_search(&place).ok(),
            ..finding
        })
        .collect();
    findings.sort_by(|a, b| order(a).cmp(&order(b)));
    findings.dedup_by(|a, b| order(a) == order(b));
    unchecked.sort_by_key(|(place, _)| *place);
    unchecked.dedup();
    Report {
        findings,
        workloads: workloads.into_values().collect(),
        unchecked: unchecked.into_iter().map(|(_, gap)| gap).collect(),
        ..Report::default()
    }
}

fn order(finding: &Finding) -> impl Ord {
    let location = &finding.location;
    (
        &location.file,
        location.line,
        finding.rule,
        location.column,
        finding.workload,
        &finding.message,
    )
}
