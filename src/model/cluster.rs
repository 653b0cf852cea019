//! Which members belong together.

use foldhash::{HashMap, HashSet};

use super::{History, Member, ReleaseDomains, Server};
use crate::k8s::{Kind, Store};

/// The members in the input that mean to form one cluster. Others may live elsewhere.
pub(crate) struct Cluster<'a> {
    pub(crate) servers: Vec<Server>,
    pub(crate) store: &'a Store<'a>,
    pub(crate) history: &'a History,
    pub(crate) releases: &'a ReleaseDomains,
}

impl Cluster<'_> {
    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.servers.iter().flatten()
    }

    /// One member of each workload, for what all its replicas share.
    pub(crate) fn workloads(&self) -> impl Iterator<Item = &Member> + Clone {
        self.servers.iter().filter_map(|server| server.first())
    }

    /// The member that goes by this name.
    pub(crate) fn named(&self, name: &str) -> Option<&Member> {
        self.members().find(|member| member.name().raw() == name)
    }

    /// Whether a server needs no other to be judged: it has several replicas, and lists no stranger.
    pub(crate) fn stands_alone(server: &Server) -> bool {
        let names: HashSet<_> = server.iter().map(|member| member.name().raw()).collect();
        let mut entries = server
            .iter()
            .take(1)
            .flat_map(|member| &member.config().list)
            .flat_map(|list| &list.entries);
        server.len() > 1 && entries.all(|entry| names.contains(entry.name.raw()))
    }
}

/// A group past this many servers is no etcd cluster, and comparing its members would be slow.
const MAX_SERVERS: usize = 64;

/// Puts servers together when one's list names the other. The same member twice is two
/// alternatives: a list takes the nearest, and neither if they are equally near.
pub(crate) fn group(servers: Vec<Server>, store: &Store) -> Vec<Vec<Server>> {
    // A name alone is enough only nearby. Elsewhere the host must agree too, and a short host
    // means something else in another namespace.
    let keys = |member: &Member, name: &str, host: &str| {
        let object = member.object();
        let source = store.source(object.file);
        let namespace = object
            .namespace
            .as_deref()
            .filter(|_| !host.contains(".svc"))
            .unwrap_or_default();
        let own_namespace = object.namespace.as_deref().unwrap_or_default();
        [
            format!("{name} {host} {namespace} file {}", source.name),
            format!("{name} {host} {namespace} directory {}", source.directory()),
            format!("{name} {own_namespace} name in {}", source.name),
            format!("{name} {host} {namespace}"),
        ]
    };
    let mut index: HashMap<String, Vec<usize>> = HashMap::default();
    for (position, server) in servers.iter().enumerate() {
        for member in server.iter().filter(|member| {
            member.workload().kind != Kind::Description && member.name().known().is_some()
        }) {
            let urls = member.config().stored_peer_urls();
            for key in urls
                .first()
                .filter(|url| !url.address().is_local())
                .into_iter()
                .flat_map(|url| keys(member, member.name().raw(), url.host.raw()))
            {
                index.entry(key).or_default().push(position);
            }
        }
    }
    let mut groups: Vec<Vec<usize>> = (0..servers.len()).map(|position| vec![position]).collect();
    let mut group_of: Vec<usize> = (0..servers.len()).collect();
    let names = |group: &[usize]| {
        group
            .iter()
            .flat_map(|&position| &servers[position])
            .map(|member| member.name().raw())
            .collect::<HashSet<_>>()
    };
    for (position, server) in servers.iter().enumerate() {
        let member = &server[0];
        let others = member
            .config()
            .list
            .iter()
            .flat_map(|list| list.members())
            .filter(|entry| {
                server
                    .iter()
                    .all(|own| own.name().raw() != entry.name.raw())
            });
        for entry in others.take(MAX_SERVERS) {
            let keys = keys(member, entry.name.raw(), entry.url.host.raw());
            let Some((tier, &[other])) = keys
                .iter()
                .enumerate()
                .find_map(|(tier, key)| Some((tier, index.get(key)?.as_slice())))
            else {
                continue;
            };
            let mutual = servers[other][0]
                .config()
                .list
                .as_ref()
                .is_some_and(|list| list.has(member.name()) == Some(true));
            let (into, from) = (group_of[position], group_of[other]);
            let fits = into != from && groups[into].len() + groups[from].len() <= MAX_SERVERS;
            if fits
                && (tier != 2 || mutual)
                && names(&groups[into]).is_disjoint(&names(&groups[from]))
            {
                let moved = std::mem::take(&mut groups[from]);
                moved.iter().for_each(|&position| group_of[position] = into);
                groups[into].extend(moved);
                groups[into].sort_unstable();
            }
        }
    }
    let mut servers: Vec<_> = servers.into_iter().map(Some).collect();
    groups
        .into_iter()
        .filter(|group| !group.is_empty())
        .map(|group| {
            group
                .into_iter()
                .filter_map(|position| servers[position].take())
                .collect()
        })
        .collect()
}
