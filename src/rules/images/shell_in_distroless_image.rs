use crate::k8s::{Container, Entry, ProbeKind};
use crate::launch::{ImageFacts, program};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;
use crate::value::Text;
use crate::yaml::Node;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let workload = member.workload();
    let shell = |container: &Container, argv: &[Text]| {
        let first = argv
            .first()
            .filter(|_| ImageFacts::of(&container.image).lacks_shell)?;
        let missing = match container.entry(first.raw(), &member.pod, cluster.store) {
            Entry::File(script) => {
                script.raw().starts_with("#!/bin/") || script.raw().starts_with("#!/usr/bin/")
            }
            // A bare name may be found on a volume, through `PATH`.
            Entry::InImage => {
                matches!(program(argv), "sh" | "bash" | "ash" | "dash")
                    && (first.raw().contains('/') || container.env.get("PATH").is_none())
            }
            _ => false,
        };
        missing.then(|| first.clone())
    };
    let report = |container: &Container, what: &str, shell: Text, consequence: Option<&str>| {
        let fault = format!(
            "the {what} needs a shell for `{}`, and the image has none",
            shell.brief()
        );
        let diagnostic = match consequence {
            Some(consequence) => Diagnostic::error(member, format!("{fault}, so {consequence}")),
            None => Diagnostic::warning(member, format!("{fault}, so it never does its job")),
        };
        diagnostic
            .label(shell.span(), "not in the image")
            .label(container.node.get("image").span(), "holds only etcd's own programs")
            .help("run `etcd` or `etcdctl` directly, with `$(VAR)` for variables, or use an image that has a shell")
    };
    let is_distroless = |node: &&Node| {
        ImageFacts::of(&crate::k8s::Image::parse(
            node.get("image").as_str().unwrap_or_default(),
        ))
        .lacks_shell
    };
    for node in workload
        .init_containers()
        .chain(workload.containers())
        .filter(is_distroless)
        .take(8)
    {
        let container = Container::resolve(node, &member.pod, cluster.store);
        if let Some(shell) = shell(
            &container,
            &[&container.command[..], &container.args].concat(),
        ) {
            let is_sidecar = member
                .sidecars()
                .any(|sidecar| sidecar.span() == node.span());
            return Some(
                report(
                    &container,
                    &format!("container `{}`", container.name()),
                    shell,
                    Some("it cannot start"),
                )
                .sparing_etcd(is_sidecar),
            );
        }
    }
    let own = &member.container;
    let in_probes = member.probes.iter().find_map(|probe| {
        let kind = probe.spec.kind;
        Some(
            report(
                own,
                &kind.to_string(),
                shell(own, &probe.argv)?,
                (kind != ProbeKind::Liveness).then_some("the pod never gets ready"),
            )
            .sparing_etcd(true),
        )
    });
    in_probes.or_else(|| {
        ["postStart", "preStop"].into_iter().find_map(|hook| {
            let argv: Vec<_> = own
                .node
                .get("lifecycle")
                .get(hook)
                .at("exec.command")
                .items()
                .iter()
                .map(Node::text)
                .collect();
            Some(
                report(
                    own,
                    &format!("`{hook}` hook"),
                    shell(own, &argv)?,
                    (hook == "postStart").then_some("the kubelet kills the container"),
                )
                .sparing_etcd(true),
            )
        })
    })
}
