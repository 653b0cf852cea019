use crate::etcd::Url;
use crate::k8s::{Purpose, Resolution, selects};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    // Its own names only: each other entry is judged with the member that it belongs to.
    let config = member.config();
    let advertised = config
        .peer_urls
        .iter()
        .flatten()
        .filter(|_| member.state() == Some(crate::etcd::State::New));
    let urls = config
        .stored_peer_urls()
        .into_iter()
        .filter(|_| member.has_peers());
    let looks_up = member.resolves_own_name();
    let compared = advertised
        .chain(config.stored_peer_urls())
        .filter(|_| looks_up);
    urls.map(|url| (url, true))
        .chain(compared.map(|url| (url, false)))
        .find_map(|(url, by_peers)| unresolvable(member, url, by_peers, cluster))
}

fn unresolvable(
    member: &Member,
    url: &Url,
    by_peers: bool,
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let fault = |why: String| {
        Diagnostic::error(
            member,
            format!("the peer name `{}` cannot resolve: {why}", url.host.brief()),
        )
    };
    let workload = member.workload();
    match member.pod.resolve(&url.host, cluster.store) {
        Resolution::Broken { part, why, instead } => {
            let help = instead.map_or(
                "name each member `<pod>.<serviceName>.<namespace>.svc`, under a headless Service"
                    .to_owned(),
                |instead| format!("write `{instead}` in place of `{part}`"),
            );
            Some(
                fault(why)
                    .label(part.span().or(url.text.span()), "no such name")
                    .help(help)
                    .stored_at_first_start(member),
            )
        }
        // One Service for each pod would make it valid, so the input must show the Services.
        Resolution::BareName { .. } if by_peers => {
            let service = member
                .service
                .as_ref()
                .filter(|service| cluster.store.source(service.file).purpose != Purpose::Context)?;
            let diagnostic = fault("other pods cannot look up a pod by its name alone".to_owned());
            Some(
                diagnostic
                    .label(
                        url.host.span().or(url.text.span()),
                        "no Service has this name",
                    )
                    .help(format!("write `{}.{}`", url.host.brief(), service.name())),
            )
        }
        Resolution::Pod { .. } if by_peers && member.pod.lacks_cluster_dns() => Some(
            fault("the pods do not use the cluster's DNS".to_owned())
                .label(
                    workload
                        .spec
                        .place("dnsPolicy")
                        .or(workload.spec.place("hostNetwork")),
                    "selects the node's resolver",
                )
                .label(url.host.span(), "a name of the cluster's")
                .help(format!(
                    "set `dnsPolicy: {}`",
                    if workload.host_network() {
                        "ClusterFirstWithHostNet"
                    } else {
                        "ClusterFirst"
                    }
                )),
        ),
        Resolution::Pod { .. } if by_peers => {
            let service = member.service.as_ref()?;
            let (spec, name) = (service.spec(), service.name());
            let diagnostic = if !service.is_headless() {
                fault(format!("the Service `{name}` is not headless"))
                    .label(spec.place("clusterIP").or(Some(service.span())), "needs `clusterIP: None`")
                    .help("set `clusterIP: None`; the field is immutable, so a live Service must be re-created")
            } else if !selects(spec.get("selector"), |key| member.pod.label(key)) {
                fault(format!("the Service `{name}` does not select the pods"))
                    .label(spec.place("selector"), "matches other labels")
                    .label(workload.metadata.place("labels"), "the pods' labels")
                    .help("make the selector match the pod template's labels")
            } else {
                return None;
            };
            Some(diagnostic.label(url.host.span(), "needs a record from that Service"))
        }
        _ => None,
    }
}
