//! The config file that the entrypoint finds, makes or overlooks.

use std::collections::BTreeMap;

use crate::etcd::Dropped;
use crate::k8s::Entry;
use crate::launch::Runner;
use crate::shell::{File, Host};
use crate::value::{Environment, Text, Unknown};

pub(super) const CONFIG_FILE: &str = "/opt/bitnami/etcd/conf/etcd.yaml";

/// Where the chart mounts its `configuration` value, which no script reads.
const UNREAD_CONFIG_FILE: &str = "/opt/bitnami/etcd/conf/etcd.conf.yml";

/// The file that etcd is started with, if one is mounted or `ETCD_CFG_*` variables make one.
pub(super) fn config_file(
    runner: &Runner,
    env: &Environment,
    written: &BTreeMap<String, Text>,
) -> Option<Text> {
    let mut content = match written
        .get(CONFIG_FILE)
        .cloned()
        .map_or_else(|| runner.file(CONFIG_FILE), File::Content)
    {
        File::Content(content) => content,
        File::Exists => return Some(Unknown::Unseen.into()),
        _ if matches!(
            runner
                .container
                .entry(CONFIG_FILE, runner.pod, runner.store),
            Entry::Unknown
        ) =>
        {
            return Some(Unknown::Unseen.into());
        }
        _ => Text::default(),
    };
    let mut sections: BTreeMap<&str, Text> = BTreeMap::new();
    let mut write = |section: &'static str, key: Text, value: &Text| {
        let plain = value.raw().parse::<f64>().is_ok() || matches!(value.raw(), "true" | "false");
        let (indent, quote) = (
            if section.is_empty() { "\n" } else { "\n  " },
            if plain { "" } else { "\"" },
        );
        let line = Text::join(
            [
                &indent.into(),
                &key,
                &": ".into(),
                &quote.into(),
                value,
                &quote.into(),
            ],
            "",
        );
        sections
            .entry(section)
            .or_insert_with(|| {
                if section.is_empty() {
                    Text::default()
                } else {
                    format!("\n{section}:").as_str().into()
                }
            })
            .push(&line);
    };
    let variables = env
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(name, value)| Some((name, name.strip_prefix("ETCD_CFG_")?, value)));
    let mut any = !content.is_empty();
    for (name, tail, value) in variables {
        let (section, key) = match (tail.strip_prefix("CLIENT_"), tail.strip_prefix("PEER_")) {
            _ if matches!(
                tail,
                "CERT_FILE"
                    | "KEY_FILE"
                    | "CLIENT_CERT_AUTH"
                    | "TRUSTED_CA_FILE"
                    | "AUTO_TLS"
                    | "CA_FILE"
            ) =>
            {
                ("client-transport-security", tail)
            }
            (Some(key), _) => ("client-transport-security", key),
            (_, Some(key)) => ("peer-transport-security", key),
            _ => ("", tail),
        };
        write(
            section,
            Text::new(&key.to_ascii_lowercase().replace('_', "-"), env.place(name)),
            value,
        );
        any = true;
    }
    if let Some(list) = env
        .lookup("ETCD_INITIAL_CLUSTER")
        .filter(|list| !list.is_empty())
    {
        write(
            "",
            Text::new("initial-cluster", env.place("ETCD_INITIAL_CLUSTER")),
            &list,
        );
    }
    sections.values().for_each(|section| content.push(section));
    any.then_some(content)
}

pub(super) fn unread_config(runner: &Runner, env: &Environment) -> Option<Dropped> {
    let mounted = matches!(
        runner
            .container
            .entry(UNREAD_CONFIG_FILE, runner.pod, runner.store),
        Entry::File(_)
    );
    (mounted && env.get("ETCD_CONFIG_FILE").is_none()).then(|| Dropped {
        cause: "unread-file".to_owned(),
        message: format!("the image never reads `{UNREAD_CONFIG_FILE}`, so its settings have no effect"),
        help: "give each setting as an `ETCD_*` variable instead; in the chart, move `configuration` to `extraEnvVars`".to_owned(),
        place: runner.container.mount_of(UNREAD_CONFIG_FILE).and_then(|mount| mount.place()),
    })
}
