//! The cluster's DNS domain, as the kubelet wrote it into this pod.

use std::{env, fs};

pub(super) fn of_this_pod() -> Option<String> {
    env::var_os("KUBERNETES_SERVICE_HOST")?;
    from_resolv_conf(&fs::read_to_string("/etc/resolv.conf").ok()?)
}

/// The kubelet starts the search path with `<namespace>.svc.<domain> svc.<domain>`. Anything else
/// came from the node or from `dnsConfig`, and says nothing about the cluster.
fn from_resolv_conf(text: &str) -> Option<String> {
    let search = text.lines().rev().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next() == Some("search")).then_some(words)
    })?;
    let mut names = search.map(|name| name.trim_end_matches('.'));
    let (_, services) = names.next()?.split_once('.')?;
    let domain = services.strip_prefix("svc.")?;
    (names.next() == Some(services)).then(|| domain.to_owned())
}

#[cfg(test)]
mod tests {
    use super::from_resolv_conf;

    #[test]
    fn only_the_kubelets_search_path_gives_a_domain() {
        for (text, domain) in [
            (
                "nameserver 10.96.0.10\nsearch a.svc.east.example svc.east.example east.example lan",
                Some("east.example"),
            ),
            ("search svc.svc.k8s. svc.k8s. k8s.", Some("k8s")),
            ("search svc.corp.example corp.example", None),
            ("search a.svc.corp.example corp.example", None),
            ("# search a.svc.k8s svc.k8s k8s", None),
            ("", None),
        ] {
            assert_eq!(from_resolv_conf(text).as_deref(), domain, "{text}");
        }
    }
}
