use crate::etcd::{Address, Url};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    member.workload().host_network().then_some(())?;
    let advertises = |who: &Member, address| {
        who.config()
            .stored_peer_urls()
            .iter()
            .any(|url| url.address() == address)
    };
    // kubeadm names each member after its node.
    let namesake = || {
        member
            .surroundings
            .nodes
            .iter()
            .map(|node| node.name())
            .find(|node| *node == member.name().raw())
    };
    let own_node = member
        .workload()
        .spec
        .get("nodeName")
        .non_empty()
        .or_else(namesake);
    member.config().listeners.iter().find_map(|listener| {
        let address @ Address::Ip(ip) = listener.url.address() else { return None };
        if ip.is_loopback() {
            return None;
        }
        let node = member.surroundings.node_with(ip);
        let by_node = node.filter(|node| own_node.is_some_and(|own| own != node.name())).map(|node| (format!("the node `{}`", node.name()), Some(node.span())));
        let by_peer = || {
            // Behind NAT a member binds an address that it does not advertise, but never a peer's.
            let own: &Url = member.config().stored_peer_urls().into_iter().next()?;
            let entry = member.config().list.iter().flat_map(|list| &list.entries).find(|entry| entry.url.address() == address).map(|entry| (entry.name.brief(), &entry.url));
            let (name, url) = entry.or_else(|| cluster.members().find(|other| advertises(other, address)).map(|other| (other.label(), other.config().stored_peer_urls()[0])))?;
            let listed = member.config().list.as_ref().is_none_or(|list| list.has(member.name()) == Some(true));
            let also_advertised = member.config().peer_urls.iter().flatten().any(|url| url.address() == address);
            (listed && matches!(own.address(), Address::Ip(_)) && !advertises(member, address) && !also_advertised).then(|| (format!("the member `{name}`"), url.host.span()))
        };
        let (owner, place) = by_node.or_else(by_peer)?;
        Some(
            Diagnostic::error(member, format!("`{}` binds `{}`, which is the address of {owner}", member.label(), listener.url.host))
                .label(listener.url.host.span(), "not an address of this node")
                .label(place, "its owner")
                .help("bind this node's own address or `0.0.0.0`, and keep addresses out of settings that nodes share"),
        )
    })
}
