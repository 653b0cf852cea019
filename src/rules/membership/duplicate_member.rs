use foldhash::HashMap;

use crate::k8s::Kind;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        findings.extend(server.iter().filter_map(shared_url));
        findings.extend(shared_name(server));
    }
}

fn shared_url(member: &Member) -> Option<Diagnostic> {
    let mut seen = HashMap::default();
    let mut entries = member
        .config()
        .list
        .as_ref()?
        .entries
        .iter()
        .filter(|entry| entry.url.text.equals(&entry.url.text) == Some(true));
    let (first, second) =
        entries.find_map(|entry| Some((seen.insert(entry.url.key(), entry)?, entry)))?;
    let message = match first.name.raw() == second.name.raw() {
        true => format!(
            "the initial cluster lists `{}` twice",
            second.url.text.brief()
        ),
        false => format!(
            "`{}` and `{}` share the peer URL `{}`",
            first.name.brief(),
            second.name.brief(),
            second.url.text.brief()
        ),
    };
    Some(
        Diagnostic::bootstrap(member, message)
            .label(second.url.text.span(), "already taken")
            .label(first.url.text.span(), "first used here")
            .help("give each member one entry with an address of its own, such as its pod's name under a headless Service"),
    )
}

fn shared_name(server: &[Member]) -> Option<Diagnostic> {
    let member = server.first().filter(|member| {
        member
            .config()
            .list
            .as_ref()
            .is_some_and(|list| list.size() > 1)
    })?;
    let (workload, name) = (member.workload(), member.name());
    name.known()?;
    let shared = match workload.kind {
        Kind::StatefulSet => {
            server
                .iter()
                .filter(|other| other.name().raw() == name.raw())
                .count()
                > 1
        }
        _ => workload.replicas > Some(1),
    };
    shared.then(|| {
        Diagnostic::bootstrap(member, format!("every replica is the member `{}`", name.brief()))
            .affecting(server)
            .label(member.config().get("name").span(), "the same in every pod")
            .label(workload.replicas_place(), "several pods")
            .help("use a StatefulSet and take the name from the pod: `--name=$(POD_NAME)`, with `POD_NAME` from `metadata.name`")
    })
}
