use crate::etcd::{State, Url, quorum};
use crate::k8s::{ClusterName, Resolution};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings, listing};
use crate::value::count;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    findings.extend(
        cluster
            .servers
            .iter()
            .filter_map(|server| Some(absent_members(&server[0], cluster)?.affecting(server))),
    );
}

fn absent_members(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let list = member
        .config()
        .list
        .as_ref()
        .filter(|_| member.config().state != Some(State::Existing))?;
    let never_created = |host| match member.pod.resolve(host, cluster.store) {
        Resolution::Pod { ordinal, .. } => {
            ordinal.and_then(|ordinal| member.workload().creates(ordinal)) == Some(false)
        }
        _ => false,
    };
    // Under another domain, the same name is a pod of another Kubernetes cluster.
    let domain = |url: &Url| {
        ClusterName::domain_of(&url.host).map(|domain| domain.raw().to_ascii_lowercase())
    };
    let own_domain = domain(member.config().stored_peer_urls().first()?);
    let absent: Vec<_> = list
        .members()
        .filter(|entry| {
            never_created(&entry.url.host)
                && domain(&entry.url) == own_domain
                && cluster.named(entry.name.raw()).is_none()
        })
        .collect();
    let (first, size) = (absent.first()?, list.size());
    let (names, present) = (
        listing(absent.iter().map(|entry| entry.name.brief())),
        size - absent.len(),
    );
    let diagnostic = if present < quorum(size) && member.config().state.is_none() {
        Diagnostic::warning(
            member,
            format!(
                "the initial cluster lists {size} members, and unless {names} were removed, the rest are no majority"
            ),
        )
    } else if present < quorum(size) {
        Diagnostic::bootstrap(
            member,
            format!(
                "the initial cluster lists {size} members, but without {names} the rest are no majority"
            ),
        )
    } else if member.waits_for_all_members() {
        Diagnostic::bootstrap(
            member,
            format!(
                "Bitnami's script waits for all {size} listed members, but no pod is created for {names}"
            ),
        )
    } else {
        Diagnostic::warning(
            member,
            format!(
                "the initial cluster lists {size} members, but no pod is created for {names}, so it tolerates fewer failures"
            ),
        )
    };
    Some(
        diagnostic
            .label(first.url.text.span(), "this pod is never created")
            .label(
                member.workload().replicas_place(),
                format!("creates {}", count(member.workload().replicas?, "pod")),
            )
            .help(format!(
                "set `replicas` to {size}, or remove {names} from the list"
            )),
    )
}
