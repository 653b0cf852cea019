use std::net::IpAddr;

use crate::etcd::{Address, Url};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;
use crate::value::Span;

/// Whose address it is, and where that shows.
type Owner = (String, Option<Span>);

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    member.workload().host_network().then_some(())?;
    let (host, (owner, place)) = member.config().listeners.iter().find_map(|listener| {
        let ip = match listener.url.address() {
            Address::Ip(ip) if !ip.is_loopback() => ip,
            _ => return None,
        };
        let owner = other_node(member, ip).or_else(|| other_member(member, ip, cluster))?;
        Some((&listener.url.host, owner))
    })?;
    let message = format!(
        "`{}` binds `{host}`, which is the address of {owner}",
        member.label()
    );
    let help = "bind this node's own address or `0.0.0.0`, and keep addresses out of settings that nodes share";
    Some(
        Diagnostic::error(member, message)
            .label(host.span(), "not an address of this node")
            .label(place, "its owner")
            .help(help),
    )
}

fn other_node(member: &Member, ip: IpAddr) -> Option<Owner> {
    let surroundings = &member.surroundings;
    // kubeadm names each member after its node.
    let mut names = surroundings.nodes.iter().map(|node| node.name());
    let own = member.workload().spec.get("nodeName").non_empty();
    let own = own.or_else(|| names.find(|node| member.name().is(node)))?;
    let node = surroundings
        .node_with(ip)
        .filter(|node| node.name() != own)?;
    Some((format!("the node `{}`", node.name()), Some(node.span())))
}

/// Behind NAT a member binds an address that it does not advertise, but never a peer's.
fn other_member(member: &Member, ip: IpAddr, cluster: &Cluster) -> Option<Owner> {
    let config = member.config();
    let has_it = |url: &Url| url.address() == Address::Ip(ip);
    let is_stored_at_it = |who: &&Member| who.config().stored_peer_urls().into_iter().any(has_it);
    let is_listed = (config.list.as_ref()).is_none_or(|list| list.has(member.name()) == Some(true));
    let by_address = matches!(config.stored_peer_urls().first()?.address(), Address::Ip(_));
    let is_own = is_stored_at_it(&member) || config.peer_urls.iter().flatten().any(has_it);
    if !is_listed || !by_address || is_own {
        return None;
    }
    let mut entries = config.list.iter().flat_map(|list| &list.entries);
    let (name, url) = match entries.find(|entry| has_it(&entry.url)) {
        Some(entry) => (entry.name.brief(), &entry.url),
        None => {
            let other = cluster.members().find(is_stored_at_it)?;
            (other.label(), other.config().stored_peer_urls()[0])
        }
    };
    Some((format!("the member `{name}`"), url.host.span()))
}
