use crate::k8s::{Entry, ProbeKind};
use crate::launch::program;
use crate::model::{Cluster, Member, Probe};
use crate::rules::Diagnostic;

/// Tools that probes often use, and that an image without a shell lacks too.
const ABSENT_TOOLS: [&str; 7] = ["curl", "wget", "nc", "cat", "ls", "test", "true"];

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    flag_as_program(member).or_else(|| {
        member
            .probes
            .iter()
            .find_map(|probe| in_probe(member, probe, cluster))
    })
}

fn flag_as_program(member: &Member) -> Option<Diagnostic> {
    let container = &member.container;
    let flag = container
        .args
        .first()
        .filter(|flag| flag.raw().starts_with('-') && container.command.is_empty())?;
    member.image.lacks_entrypoint.then(|| {
        Diagnostic::error(
            member,
            "without `command`, the `args` replace etcd itself, so the container cannot start",
        )
        .label(flag.span(), "taken for the program")
        .label(member.version_place, "has no entrypoint")
        .help("add `command: [etcd]`")
    })
}

fn in_probe(member: &Member, probe: &Probe, cluster: &Cluster) -> Option<Diagnostic> {
    let (container, kind, first) = (&member.container, probe.spec.kind, probe.argv.first()?);
    let in_image = matches!(
        container.entry(first.raw(), &member.pod, cluster.store),
        Entry::InImage
    ) && container.env.get("PATH").is_none();
    let (why, help) = if first
        .raw()
        .split_once(' ')
        .is_some_and(|(program, _)| program.ends_with("etcdctl"))
    {
        (
            "its whole command is one word".to_owned(),
            "make each word an item of `command`",
        )
    } else if in_image && member.image.lacks_shell && ABSENT_TOOLS.contains(&program(&probe.argv)) {
        (
            format!("the image has no `{}`", first.brief()),
            "use an `httpGet` probe, or `etcdctl`",
        )
    } else {
        return None;
    };
    let diagnostic = match kind {
        ProbeKind::Liveness => Diagnostic::warning(
            member,
            format!("the {kind} cannot run, so it checks nothing: {why}"),
        ),
        _ => Diagnostic::error(
            member,
            format!("the {kind} cannot run, so the pod never gets ready: {why}"),
        ),
    };
    Some(
        diagnostic
            .sparing_etcd(true)
            .label(first.span(), "no such program")
            .help(help),
    )
}
