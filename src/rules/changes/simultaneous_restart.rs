use crate::etcd::quorum;
use crate::k8s::{Workload, pod_count};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings, listing};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    findings.extend(static_pods(cluster));
    findings.extend(
        cluster
            .servers
            .iter()
            .filter_map(|server| rolling_update(server)),
    );
}

fn restarts(member: &Member) -> bool {
    member.previous().is_some_and(|old| {
        let (old, new) = (old.workload(), member.workload());
        // A live object has the API's defaults filled in, so only what etcd gets can be compared.
        let is_live = |workload: &Workload| {
            workload.is_mirror_pod()
                || workload.spec.get("schedulerName").is_set()
                    && workload.spec.get("dnsPolicy").is_set()
        };
        if is_live(old) != is_live(new) {
            let container = |workload: &Workload| {
                workload
                    .spec
                    .get("containers")
                    .named(member.container.name())
                    .clone()
            };
            return ["image", "command", "args"]
                .iter()
                .any(|field| !container(old).get(field).same(container(new).get(field)));
        }
        !old.spec.same(&new.spec)
            || ["labels", "annotations"]
                .iter()
                .any(|field| !old.metadata.get(field).same(new.metadata.get(field)))
    })
}

fn static_pods(cluster: &Cluster) -> Option<Diagnostic> {
    let size = cluster.members().filter_map(Member::cluster_size).max()?;
    let restarted: Vec<_> = cluster
        .members()
        .filter(|member| member.is_static() && restarts(member))
        .collect();
    if restarted.len() < 2 || size.saturating_sub(restarted.len()) >= quorum(size) {
        return None;
    }
    let message = format!(
        "this change restarts {} at once, and the cluster has no quorum until they are back",
        listing(restarted.iter().map(|member| member.label()))
    );
    let diagnostic =
        Diagnostic::warning(restarted[0], message).affecting(restarted.iter().copied());
    let diagnostic = restarted
        .iter()
        .take(5)
        .fold(diagnostic, |diagnostic, member| {
            diagnostic.label(Some(member.object().span()), "changed")
        });
    Some(diagnostic.help("change one node at a time, and wait until its member is healthy"))
}

fn rolling_update(server: &[Member]) -> Option<Diagnostic> {
    let member = server
        .iter()
        .find(|member| member.pod.ordinal.is_some() && restarts(member))?;
    let (size, strategy) = (
        member.cluster_size()?,
        member.object().spec().get("updateStrategy"),
    );
    let rolling =
        Some(strategy.get("rollingUpdate")).filter(|_| !strategy.get("type").is("OnDelete"))?;
    let updated = server.len().saturating_sub(
        rolling
            .get("partition")
            .as_int()
            .unwrap_or(0)
            .try_into()
            .ok()?,
    );
    let at_once = pod_count(rolling.get("maxUnavailable"), server.len())?.min(updated);
    (at_once > 1 && size.saturating_sub(at_once) < quorum(size)).then(|| {
        Diagnostic::warning(member, format!("the rolling update restarts {at_once} of {size} members at once, which leaves no quorum"))
            .affecting(server)
            .label(rolling.place("maxUnavailable"), "too many at once")
            .help("set `maxUnavailable` to 1")
    })
}
