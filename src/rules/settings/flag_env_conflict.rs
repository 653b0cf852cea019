use super::refusals;
use crate::etcd::{Etcdctl, Reason, Version};
use crate::k8s::Object;
use crate::model::{Call, Cluster};
use crate::rules::{Diagnostic, Findings, Severity};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    refusals::report(Reason::FlagAndVariable, cluster, findings);
    for member in cluster.members() {
        let calls = member
            .probes
            .iter()
            .flat_map(|probe| &probe.calls)
            .filter(|(_, api)| *api != Some(2));
        findings.extend(calls.filter_map(|(call, _)| {
            Some(in_etcdctl(member.object(), call, member.version())?.affecting([member]))
        }));
    }
}

/// A Job is no member of any cluster, so the engine asks for it directly.
pub(crate) fn check_job(job: &Object, calls: &[Call]) -> Vec<Diagnostic> {
    let mut findings = Findings {
        rule: "flag-env-conflict",
        ..Findings::default()
    };
    findings.extend(
        calls
            .iter()
            .filter_map(|call| in_etcdctl(job, &call.etcdctl, call.version)),
    );
    findings.found
}

fn in_etcdctl(object: &Object, call: &Etcdctl, version: Option<Version>) -> Option<Diagnostic> {
    let (flag, variable, place) = call
        .conflict()
        .filter(|_| Version::all_have(version, &[Version::new(3, 4, 0)]) == Some(true))?;
    Some(
        Diagnostic::on(
            object,
            Severity::Error,
            format!("`etcdctl` exits because `--{flag}` and `{variable}` are both set"),
        )
        .about(&variable)
        .sparing_etcd(true)
        .label(flag.span(), "the flag")
        .label(place, "the variable")
        .help("keep one of them"),
    )
}
