//! What the entrypoint does to the variables before etcd reads them.

use crate::etcd::Dropped;
use crate::launch::Runner;
use crate::value::{Environment, Text, Unknown, absolute};

pub(super) const DATA_DIR: &str = "/bitnami/etcd/data";

/// The variables that a `NAME_FILE` twin overrides.
const FILE_TWINS: [&str; 10] = [
    "ALLOW_NONE_AUTHENTICATION",
    "ETCD_ROOT_PASSWORD",
    "ETCD_CLUSTER_DOMAIN",
    "ETCD_NAME",
    "ETCD_LISTEN_CLIENT_URLS",
    "ETCD_ADVERTISE_CLIENT_URLS",
    "ETCD_INITIAL_CLUSTER",
    "ETCD_LISTEN_PEER_URLS",
    "ETCD_INITIAL_ADVERTISE_PEER_URLS",
    "ETCD_INITIAL_CLUSTER_TOKEN",
];

pub(super) fn apply_defaults(env: &mut Environment, read: impl Fn(&Text) -> Text) {
    for name in FILE_TWINS {
        let twin = format!("{name}_FILE");
        if let Some(content) = env.get(&twin).filter(|path| !path.is_empty()).map(&read) {
            let value = content.part(content.raw().trim_end_matches('\n'));
            env.set(name, value.guarded(name), env.place(&twin));
            env.unset(&twin);
        }
    }
    for (name, default) in [
        ("ETCD_LISTEN_CLIENT_URLS", "http://0.0.0.0:2379"),
        ("ETCD_ADVERTISE_CLIENT_URLS", "http://127.0.0.1:2379"),
    ] {
        if env.lookup(name).is_none_or(|value| value.is_empty()) {
            env.set(name, default.into(), None);
        }
    }
    // The script overwrites it, whatever the manifest says.
    if env
        .get("ETCD_DATA_DIR")
        .is_none_or(|given| given.raw() != DATA_DIR)
    {
        env.set("ETCD_DATA_DIR", DATA_DIR.into(), None);
    }
    // A list of bare host names is completed from the member's own peer URL.
    if let Some(list) = env
        .get("ETCD_INITIAL_CLUSTER")
        .filter(|list| !list.is_empty() && !list.raw().contains("://"))
    {
        let own = env
            .lookup("ETCD_INITIAL_ADVERTISE_PEER_URLS")
            .unwrap_or_default();
        let completed = match own.raw().split_once("://").zip(own.raw().rsplit_once(':')) {
            Some(((scheme, _), (_, port))) if !list.is_opaque() && !list.raw().contains('$') => {
                let hosts = list
                    .raw()
                    .split([',', ';', ' '])
                    .filter(|host| !host.is_empty())
                    .map(|host| list.part(host));
                let entries = hosts.map(|host| {
                    Text::join(
                        [
                            &host,
                            &format!("={scheme}://").as_str().into(),
                            &host,
                            &format!(":{port}").as_str().into(),
                        ],
                        "",
                    )
                });
                Text::join(&entries.collect::<Vec<_>>(), ",")
            }
            _ if list.raw().contains('$') => list.clone(),
            _ => Unknown::Runtime.into(),
        };
        env.set(
            "ETCD_INITIAL_CLUSTER",
            completed,
            env.place("ETCD_INITIAL_CLUSTER"),
        );
    }
}

pub(super) fn overwritten_data_dir(runner: &Runner) -> Option<Dropped> {
    let env = &runner.container.env;
    let given = env.get("ETCD_DATA_DIR")?;
    (absolute(given.known()?, "/") != DATA_DIR).then(|| Dropped {
        cause: "ETCD_DATA_DIR".to_owned(),
        message: format!("the image overwrites `ETCD_DATA_DIR` with `{DATA_DIR}`"),
        help: "remove it, and mount the data volume at `/bitnami/etcd`".to_owned(),
        place: env.place("ETCD_DATA_DIR"),
    })
}
