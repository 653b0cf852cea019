use crate::k8s::{Handler, Probe, ProbeKind};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings, listing};
use crate::value::Span;
use crate::yaml::{Node, Type};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for server in &cluster.servers {
        let member = &server[0];
        let refusals = member
            .probes
            .iter()
            .filter_map(|probe| refused(member, &probe.spec));
        let faults = refusals.chain(liveness_outruns_readiness(member));
        findings.extend(faults.map(|fault| fault.affecting(server)));
    }
}

fn refused(member: &Member, probe: &Probe) -> Option<Diagnostic> {
    let refusal = |why: String| {
        Diagnostic::error(
            member,
            format!("Kubernetes refuses the {}: {why}", probe.kind),
        )
        .about(probe.kind.field())
    };
    let Some((handler, node)) = probe.handler() else {
        let handlers: Vec<_> = probe.handlers().map(Handler::field).collect();
        if handlers.is_empty() {
            return Some(
                refusal("it has no handler".to_owned())
                    .label(probe.place, "checks nothing")
                    .help("add one of `httpGet`, `tcpSocket`, `grpc` or `exec`"),
            );
        }
        let diagnostic = refusal(format!("it has the handlers {}", listing(&handlers)));
        let diagnostic = handlers.iter().fold(diagnostic, |diagnostic, handler| {
            diagnostic.label(probe.node.place(handler), "one handler of several")
        });
        return Some(diagnostic.help(
            "keep one; Helm merges maps, so set the chart's own handler to `null` in your values",
        ));
    };
    let (place, why, help) = invalid_field(probe, handler, node)?;
    Some(
        refusal(why.to_owned())
            .label(place, "not accepted")
            .help(help),
    )
}

fn invalid_field(
    probe: &Probe,
    handler: Handler,
    node: &Node,
) -> Option<(Option<Span>, &'static str, &'static str)> {
    let port = node.get("port");
    let is_name = port.ty() == Some(Type::String) && !port.as_str()?.contains('$');
    let is_readiness = probe.kind == ProbeKind::Readiness;
    let negative = [
        "initialDelaySeconds",
        "timeoutSeconds",
        "periodSeconds",
        "successThreshold",
        "failureThreshold",
    ]
    .into_iter()
    .find(|field| {
        probe
            .node
            .get(field)
            .as_int()
            .is_some_and(|number| number < 0)
    });
    if let Some(field) = negative {
        Some((
            probe.node.place(field),
            "a count is negative",
            "write a positive number, or remove the field",
        ))
    } else if !is_readiness && probe.node.get("successThreshold").as_int() > Some(1) {
        Some((
            probe.node.place("successThreshold"),
            "its `successThreshold` must be 1",
            "remove `successThreshold`",
        ))
    } else if is_readiness && probe.node.get("terminationGracePeriodSeconds").is_set() {
        Some((
            probe.node.place("terminationGracePeriodSeconds"),
            "only probes that kill have a grace period",
            "remove `terminationGracePeriodSeconds`",
        ))
    } else if is_name && handler == Handler::Grpc {
        Some((
            node.place("port"),
            "a gRPC port must be a number",
            "write the port's number",
        ))
    } else if is_name && port.as_str()?.bytes().all(|b| b.is_ascii_digit()) {
        Some((
            node.place("port"),
            "a quoted number is read as a port's name",
            "remove the quotes",
        ))
    } else if handler != Handler::Exec
        && (!port.is_set()
            || port
                .as_int()
                .is_some_and(|port| !(1..=65_535).contains(&port)))
    {
        Some((
            node.place("port").or(probe.place),
            "it has no valid port",
            "give a port from 1 to 65535, or a port's name",
        ))
    } else if node
        .get("scheme")
        .non_empty()
        .is_some_and(|scheme| !matches!(scheme, "HTTP" | "HTTPS") && !scheme.contains('$'))
    {
        Some((
            node.place("scheme"),
            "its scheme must be `HTTP` or `HTTPS`",
            "write the scheme in capitals",
        ))
    } else {
        None
    }
}

fn liveness_outruns_readiness(member: &Member) -> Option<Diagnostic> {
    member.probe(ProbeKind::Startup).is_none().then_some(())?;
    let (liveness, readiness) = (
        &member.probe(ProbeKind::Liveness)?.spec,
        &member.probe(ProbeKind::Readiness)?.spec,
    );
    let (kills_at, first_ready, unready_at) = (
        liveness.gives_up_after()?,
        readiness.delay()?,
        readiness.gives_up_after()?,
    );
    let message = if kills_at < first_ready {
        format!(
            "the liveness probe can kill etcd after {kills_at} s, before the readiness probe first runs at {first_ready} s"
        )
    } else if kills_at < unready_at && liveness.handler()?.1.same(readiness.handler()?.1) {
        format!(
            "on the same check, liveness gives up after {kills_at} s and readiness after {unready_at} s, so a slow member is killed while it still gets traffic"
        )
    } else {
        return None;
    };
    Some(
        Diagnostic::warning(member, message)
            .label(liveness.place, format!("gives up after {kills_at} s"))
            .label(readiness.place, format!("starts at {first_ready} s, gives up after {unready_at} s"))
            .help("add a startup probe, or raise the liveness probe's `initialDelaySeconds` or `failureThreshold`"),
    )
}
