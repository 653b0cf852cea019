use crate::etcd::{MemberList, Source};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings, listing};
use crate::value::{Unknown, count};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        let (with_data, without): (Vec<_>, Vec<_>) = server
            .iter()
            .filter(|member| is_missing(member))
            .partition(|member| member.has_data == Some(true));
        findings.extend(report(
            if without.is_empty() {
                &with_data
            } else {
                &without
            },
            server.len(),
        ));
    }
}

fn is_missing(member: &Member) -> bool {
    let config = member.config();
    // Bitnami's script adds a pod whose URL is not listed, and etcd then gets another list.
    let adds_itself = || {
        let [own_url, list] =
            ["initial-advertise-peer-urls", "initial-cluster"].map(|flag| config.get(flag).value);
        member.launch.bitnami().is_some()
            && member.has_peers()
            && !list.raw().contains(own_url.raw())
    };
    let lacks = |list: &MemberList| match member.name().has(Unknown::PodSuffix) {
        true => list
            .entries
            .iter()
            .all(|entry| entry.name.known().is_some()),
        false => list.has(member.name()) == Some(false),
    };
    config.list.as_ref().is_some_and(lacks) && !adds_itself() && !member.launch.script.restores
}

fn report(missing: &[&Member], replicas: usize) -> Option<Diagnostic> {
    let member = missing.first()?;
    let config = member.config();
    let (list, setting, name) = (
        config.list.as_ref()?,
        config.get("initial-cluster"),
        config.get("name"),
    );
    let mut names: Vec<_> = missing.iter().map(|member| member.name().brief()).collect();
    names.dedup();
    let message = format!(
        "{} {} not in {setting}",
        listing(&names),
        if names.len() == 1 { "is" } else { "are" }
    );
    let listed = listing(list.members().map(|entry| entry.name.brief()));
    let diagnostic = Diagnostic::bootstrap(member, message).affecting(missing.iter().copied());
    if let Some(padded) = list
        .entries
        .iter()
        .find(|entry| entry.name.raw().trim() == member.name().raw())
    {
        let help =
            "remove the spaces and line breaks between the entries: etcd does not trim names";
        return Some(
            diagnostic
                .label(padded.name.span(), "this name includes the space before it")
                .help(help),
        );
    }
    let diagnostic = diagnostic.label(setting.span(), format!("lists {listed}"));
    Some(if missing.len() < replicas && replicas > list.size() {
        let help = format!(
            "add an entry for each pod, or set `replicas` to {}; a running cluster also needs `etcdctl member add`",
            list.size()
        );
        diagnostic
            .label(
                member.workload().replicas_place(),
                format!("creates {}", count(replicas, "pod")),
            )
            .help(help)
    } else if name.source == Source::Default {
        diagnostic.help(format!("set the member's name to its entry; without `--name` it is `default`, and the list has {listed}"))
    } else {
        let help = format!("make the name and its entry equal; the list has {listed}");
        diagnostic
            .label(
                name.place,
                format!("names the member `{}`", name.value.brief()),
            )
            .help(help)
    })
}
