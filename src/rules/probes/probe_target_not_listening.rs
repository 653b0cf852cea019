use crate::k8s::{Handler, ProbeKind};
use crate::model::{Check, Cluster, Member, Probe, Reach};
use crate::rules::{Diagnostic, Findings, listing};
use crate::yaml::Type;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        let faults = server[0]
            .probes
            .iter()
            .filter_map(|probe| unknown_port_name(&server[0], probe));
        findings.extend(faults.map(|fault| fault.affecting(server)));
    }
    for member in cluster.members() {
        findings.extend(
            member
                .checks()
                .filter_map(|(probe, check)| refused(member, probe, check, cluster)),
        );
    }
}

fn unknown_port_name(member: &Member, probe: &Probe) -> Option<Diagnostic> {
    let (kind, (handler, node)) = (probe.spec.kind, probe.spec.handler()?);
    let name = Some(node.get("port"))
        .filter(|port| port.ty() == Some(Type::String) && handler != Handler::Grpc)?
        .as_str()?;
    let ports = member.container.node.get("ports");
    if ports.named(name).is_set() || name.contains('$') || name.bytes().all(|b| b.is_ascii_digit())
    {
        return None;
    }
    let fault = format!("the {kind} names the port `{name}`, which the container does not declare");
    let diagnostic = match kind {
        ProbeKind::Liveness => Diagnostic::warning(member, format!("{fault}, so it never fires")),
        _ => Diagnostic::error(member, format!("{fault}, so the pod never gets ready")),
    };
    let declared = listing(
        ports
            .items()
            .iter()
            .filter_map(|port| port.get("name").as_str()),
    );
    Some(
        diagnostic
            .about(name)
            .label(node.place("port"), "no such port")
            .help(format!(
                "use a number, or declare the name; the container has {declared}"
            )),
    )
}

fn refused(member: &Member, probe: &Probe, check: &Check, cluster: &Cluster) -> Option<Diagnostic> {
    let (kind, port) = (probe.spec.kind, check.port?);
    let (why, listener, help) = match member.reach_of(check, cluster.store) {
        Reach::TheNode => (
            "which from the kubelet is the node, not the pod".to_owned(),
            None,
            "remove `host`, and listen on `0.0.0.0`".to_owned(),
        ),
        Reach::OtherAddress(listener) => (
            format!("but etcd has that port only on `{}`", listener.url.host),
            Some(listener),
            format!(
                "make `{}` listen on `0.0.0.0`, or add the address that is probed",
                listener.role.flag()
            ),
        ),
        Reach::Nothing => {
            let served = listing(
                member
                    .config()
                    .listeners
                    .iter()
                    .map(|listener| listener.url.text.brief()),
            );
            (
                "where nothing listens".to_owned(),
                None,
                format!("probe a port that etcd serves, or add a listener; it has {served}"),
            )
        }
        Reach::Listeners(_) | Reach::NoServicePort | Reach::Elsewhere => return None,
    };
    Some(
        Diagnostic::error(
            member,
            format!(
                "the {kind} dials `{}:{port}`, {why}, so {}",
                check.host.brief(),
                kind.consequence()
            ),
        )
        .about(format!("{} {port}", check.from_node))
        .label(check.span, "refused")
        .label(
            listener.and_then(|listener| listener.url.text.span()),
            "listens here",
        )
        .help(help),
    )
}
