use crate::etcd::{Source, State, Url, Version};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, listing};

/// URLs are compared in pairs, so a member with more than this many is not judged.
const MAX_URLS: usize = 16;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let config = member.config();
    let advertised: Vec<_> = config.peer_urls.as_ref()?.iter().collect();
    let listed: Vec<_> = config.list.as_ref()?.urls_of(member.name()).collect();
    // A joining member takes its URLs from the cluster, and compares nothing.
    if listed.is_empty()
        || config.state != Some(State::New)
        || advertised.len().max(listed.len()) > MAX_URLS
        || member.launch.script.restores
    {
        return None;
    }
    let compares_extras =
        Version::all_have(member.version(), &[Version::new(3, 7, 0)]) == Some(false);
    let may_equal = |a: &Url, b: &Url| {
        a.tls == b.tls
            && a.unix == b.unix
            && (!compares_extras
                || a.text.is(b.text.raw())
                || a.extras() == b.extras()
                || a.text.is_opaque()
                || b.text.is_opaque())
            && a.port.zip(b.port).is_none_or(|(a, b)| a == b)
            && member.same_host(a, b, cluster.store) != Some(false)
    };
    let covers = |these: &[&Url], those: &[&Url]| {
        those.iter().all(|a| these.iter().any(|b| may_equal(a, b)))
    };
    let mut distinct: Vec<_> = advertised.iter().map(|url| url.key()).collect();
    distinct.sort();
    distinct.dedup();
    let agree = [advertised.len(), distinct.len()].contains(&listed.len())
        && covers(&listed, &advertised)
        && covers(&advertised, &listed);
    let setting = config.get("initial-advertise-peer-urls");
    // Bitnami's script compares the text, and waits to join a cluster if it differs.
    let respelled = member.launch.bitnami().is_some()
        && member.has_peers()
        && member.state() == Some(State::New)
        && [&setting, &config.get("initial-cluster")]
            .iter()
            .all(|setting| setting.value.known().is_some())
        && cluster.members().all(|member| {
            let config = member.config();
            !config
                .get("initial-cluster")
                .value
                .raw()
                .contains(config.get("initial-advertise-peer-urls").value.raw())
        });
    if agree && !respelled {
        return None;
    }
    let [ours, theirs] =
        [&advertised, &listed].map(|urls| listing(urls.iter().map(|url| url.text.brief())));
    let message = format!(
        "`{}` advertises {ours}, but its entry in the initial cluster is {theirs}",
        member.name().brief()
    );
    let help = match (setting.source, config.get("initial-cluster").source) {
        (_, Source::Default) => {
            "give the member a `--name`, so that etcd derives the initial cluster from it"
                .to_owned()
        }
        (Source::Default, _) => format!("set {setting} to {theirs}"),
        _ if agree => {
            "spell the URL the same in both: Bitnami's script looks for it in the list as text"
                .to_owned()
        }
        _ => "write the same URLs in both places".to_owned(),
    };
    Some(
        Diagnostic::bootstrap(member, message)
            .label(listed[0].text.span(), "its entry")
            .label(setting.span(), "what it advertises")
            .help(help),
    )
}
