//! The rules that report one kind of start-up refusal, as `etcd::Startup` predicts it.

use crate::etcd::{Reason, Refusal};
use crate::k8s::unexpanded;
use crate::model::{Cluster, Member};
use crate::rules::{Change, Diagnostic, Findings};

pub(crate) fn unknown_flag(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::UnknownFlag, cluster, findings);
    report(Reason::StrayArgument, cluster, findings);
}

pub(crate) fn invalid_flag_value(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::InvalidValue, cluster, findings);
}

pub(crate) fn listen_url_not_ip(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::ListenHostNotIp, cluster, findings);
}

pub(crate) fn conflicting_flags(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::Conflict, cluster, findings);
}

pub(crate) fn port_collision(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::PortInUse, cluster, findings);
}

pub(crate) fn tls_incomplete(cluster: &Cluster, findings: &mut Findings) {
    report(Reason::TlsIncomplete, cluster, findings);
}

pub(super) fn report(reason: Reason, cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        // `unexpanded-variable` names the cause of the others.
        let refusals = member
            .launch
            .startup
            .refusals
            .iter()
            .filter(|refusal| refusal.reason == reason && unexpanded(&refusal.value).is_none());
        findings.extend(refusals.map(|refusal| diagnostic(member, refusal)));
    }
}

fn diagnostic(member: &Member, refusal: &Refusal) -> Diagnostic {
    let diagnostic = if refusal.bootstrap_only {
        Diagnostic::bootstrap(member, &refusal.message)
    } else {
        Diagnostic::error(member, &refusal.message)
    };
    let diagnostic = refusal
        .places
        .iter()
        .fold(diagnostic, |diagnostic, (span, text)| {
            diagnostic.label(*span, text)
        });
    let by_version = refusal.reason == Reason::UnknownFlag
        && crate::etcd::Flag::named(&refusal.subject).is_some();
    let diagnostic = diagnostic
        .label(
            member.version_place.filter(|_| by_version),
            "sets the version",
        )
        .about(&refusal.subject)
        .help(&refusal.help);
    match &refusal.correction {
        Some((text, instead)) => diagnostic.repair(
            format!("write `{instead}`"),
            true,
            vec![Change::Replace(text.clone(), instead.clone())],
        ),
        None => diagnostic,
    }
}
