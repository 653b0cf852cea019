use super::refusals;
use crate::etcd::{Address, Reason};
use crate::model::{Cluster, IpFamily, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    refusals::report(Reason::InvalidUrl, cluster, findings);
    findings.extend(cluster.members().filter_map(unbracketed_ipv6));
}

fn unbracketed_ipv6(member: &Member) -> Option<Diagnostic> {
    (member.facts().ip_family == Some(IpFamily::Ipv6)).then_some(())?;
    let config = member.config();
    let advertised = config.peer_urls.iter().chain(&config.client_urls).flatten();
    let listed = config
        .list
        .iter()
        .flat_map(|list| &list.entries)
        .map(|entry| &entry.url);
    let mut urls = (config
        .listeners
        .iter()
        .map(|listener| &listener.url)
        .chain(advertised)
        .chain(listed))
    // A URL that is written nowhere is etcd's own, and well formed.
    .filter(|url| {
        matches!(url.address(), Address::PodIp | Address::NodeIp)
            && !url.bracketed
            && url.text.span().is_some()
    })
    .peekable();
    let diagnostic = Diagnostic::error(
        member,
        format!(
            "on IPv6, `{}` needs square brackets around the address",
            urls.peek()?.text.brief()
        ),
    );
    let diagnostic = urls.take(5).fold(diagnostic, |diagnostic, url| {
        diagnostic.label(url.text.span(), "no brackets")
    });
    Some(diagnostic.about("ipv6").help(
        "write `[$(POD_IP)]` on IPv6 clusters only, or listen on `0.0.0.0` and advertise DNS names",
    ))
}
