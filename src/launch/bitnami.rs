//! The entrypoint of Bitnami's image, which is also shipped under other names.

use std::collections::BTreeMap;

use super::{Family, Launch, Runner, Script, Style, server};
use crate::etcd::{Dropped, Version};
use crate::k8s::{Entry, Probe, absolute};
use crate::shell::{Command, File, Host};
use crate::value::{Environment, Span, Text, Unknown};

const DATA_DIR: &str = "/bitnami/etcd/data";
const CONFIG_FILE: &str = "/opt/bitnami/etcd/conf/etcd.yaml";
/// Where the chart mounts its `configuration` value, which no script reads.
const UNREAD_CONFIG_FILE: &str = "/opt/bitnami/etcd/conf/etcd.conf.yml";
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

/// How the script decides between starting a cluster and joining one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Generation {
    /// Charts 6 to 10: by `ETCD_INITIAL_CLUSTER_STATE`.
    Told,
    /// Charts 11 and later: by asking the other members.
    Asking,
}

#[derive(Clone, Debug)]
pub(crate) struct Bitnami {
    pub(crate) generation: Generation,
    /// What the script sees, after its defaults.
    pub(crate) env: Environment,
    /// A flag where the entrypoint expects a program.
    pub(crate) flag_as_program: Option<Text>,
    /// Whether the snapshot to start from is known to be absent.
    pub(crate) lacks_snapshot: bool,
}

impl Bitnami {
    /// The script's reading of a yes-or-no variable.
    pub(crate) fn is_yes(&self, name: &str) -> Option<bool> {
        is_yes(&self.env, name)
    }

    pub(crate) fn place(&self, name: &str) -> Option<Span> {
        self.env.place(name)
    }

    /// The headless Service's full name.
    pub(crate) fn headless_name(&self) -> Option<&Text> {
        self.env
            .get("ETCD_CLUSTER_DOMAIN")
            .filter(|name| !name.is_empty())
    }
}

fn is_yes(env: &Environment, name: &str) -> Option<bool> {
    let value = env.lookup(name).unwrap_or_default();
    Some(matches!(
        value.known()?.to_ascii_lowercase().as_str(),
        "1" | "yes" | "true"
    ))
}

pub(super) fn is_run_script(word: &Text) -> bool {
    word.raw() == "/opt/bitnami/scripts/etcd/run.sh"
}

pub(super) fn has_layout(runner: &Runner) -> bool {
    let (container, image) = (runner.container, runner.image);
    let runs_script = |probe: Probe| {
        probe.node.at("exec.command").items().iter().any(|word| {
            word.as_str()
                .is_some_and(|word| word.contains("/opt/bitnami/scripts/etcd/"))
        })
    };
    let under_another_name = || {
        let (env, tag) = (&container.env, &container.image.tag);
        // Variables alone may be left over from a manifest whose image was swapped.
        let elsewhere = env
            .get("ETCD_DATA_DIR")
            .is_some_and(|given| !given.raw().starts_with("/bitnami/"))
            && container.mount_of(DATA_DIR).is_none();
        let by_variables = env.get("ETCD_ON_K8S").is_some()
            || (image.is_etcd
                && env.get("ALLOW_NONE_AUTHENTICATION").is_some()
                && !tag.starts_with('v'));
        Probe::all(&container.node).any(runs_script)
            || (image.is_etcd && tag.contains("-debian-"))
            || (by_variables && !elsewhere)
    };
    image
        .family
        .map_or_else(under_another_name, |family| family == Family::Bitnami)
}

/// `command` is the call of the run script, where the manifest makes it rather than the image.
pub(super) fn launch(
    runner: &Runner,
    command: Option<&Command>,
    version: Option<Version>,
) -> Launch {
    let mut env = command
        .map_or(&runner.container.env, |command| &command.env)
        .clone();
    let mut files = command
        .map(|command| command.files.clone())
        .unwrap_or_default();
    let directory = runner.directory();
    apply_defaults(&mut env, |path| runner.read(path, &directory, &files));
    let mut argv = vec![Text::from("etcd")];
    if let Some(content) = config_file(runner, &env, &files) {
        files.insert(CONFIG_FILE.to_owned(), content);
        argv.push(format!("--config-file={CONFIG_FILE}").as_str().into());
    }
    argv.extend(
        command
            .iter()
            .flat_map(|command| {
                command
                    .argv
                    .iter()
                    .skip_while(|word| !is_run_script(word))
                    .skip(1)
            })
            .cloned(),
    );
    let written = files.keys().cloned().collect();
    let etcd = Command {
        argv,
        env: env.clone(),
        cwd: directory.clone(),
        files,
        ..Command::default()
    };
    let mut startup = server::start(runner, &etcd, version);
    startup.dropped.extend(
        unread_config(runner, &env)
            .into_iter()
            .chain(overwritten_data_dir(runner)),
    );
    let bitnami = Bitnami {
        generation: generation(runner, &env),
        flag_as_program: runner
            .container
            .args
            .first()
            .filter(|_| command.is_none())
            .cloned(),
        lacks_snapshot: is_yes(&env, "ETCD_START_FROM_SNAPSHOT") == Some(true)
            && lacks_snapshot(runner, &env),
        env,
    };
    let script = Script {
        adds_members: true,
        updates_members: true,
        restores: bitnami.is_yes("ETCD_START_FROM_SNAPSHOT") != Some(false),
        ..Script::of(&runner.run(vec!["etcd".into()]), runner)
    };
    Launch {
        script,
        directory,
        written,
        ..Launch::new(Style::Bitnami(Box::new(bitnami)), version, startup)
    }
}

fn generation(runner: &Runner, env: &Environment) -> Generation {
    let workload = &runner.pod.workload;
    let chart = workload.object.label("helm.sh/chart").or(workload
        .metadata
        .get("labels")
        .get("helm.sh/chart")
        .as_str());
    match chart.and_then(|chart| chart.strip_prefix("etcd-")?.parse::<Version>().ok()) {
        Some(chart) if chart.major >= 11 => Generation::Asking,
        Some(chart) if chart.major >= 6 => Generation::Told,
        _ if env.get("ETCD_INITIAL_CLUSTER_STATE").is_some() => Generation::Told,
        _ => Generation::Asking,
    }
}

fn apply_defaults(env: &mut Environment, read: impl Fn(&Text) -> Text) {
    for name in FILE_TWINS {
        let twin = format!("{name}_FILE");
        if let Some(content) = env.get(&twin).filter(|path| !path.is_empty()).map(&read) {
            let value = content.part(content.raw().trim_end_matches('\n'));
            env.set(
                name,
                if crate::value::is_secret_name(name) {
                    value.into_secret()
                } else {
                    value
                },
                env.place(&twin),
            );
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

/// The file that etcd is started with, if one is mounted or `ETCD_CFG_*` variables make one.
fn config_file(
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

fn unread_config(runner: &Runner, env: &Environment) -> Option<Dropped> {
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

fn overwritten_data_dir(runner: &Runner) -> Option<Dropped> {
    let env = &runner.container.env;
    let given = env.get("ETCD_DATA_DIR")?;
    (absolute(given.known()?, "/") != DATA_DIR).then(|| Dropped {
        cause: "ETCD_DATA_DIR".to_owned(),
        message: format!("the image overwrites `ETCD_DATA_DIR` with `{DATA_DIR}`"),
        help: "remove it, and mount the data volume at `/bitnami/etcd`".to_owned(),
        place: env.place("ETCD_DATA_DIR"),
    })
}

fn lacks_snapshot(runner: &Runner, env: &Environment) -> bool {
    let [directory, name] = ["ETCD_INIT_SNAPSHOTS_DIR", "ETCD_INIT_SNAPSHOT_FILENAME"]
        .map(|name| env.lookup(name).unwrap_or_default());
    let (Some(directory), Some(name)) = (directory.known(), name.known()) else {
        return false;
    };
    let path = absolute(
        &format!(
            "{}/{name}",
            if directory.is_empty() {
                "/init-snapshot"
            } else {
                directory
            }
        ),
        "/",
    );
    name.is_empty()
        || match runner.container.entry(&path, runner.pod, runner.store) {
            Entry::InImage => runner.image.family.is_some(),
            entry => matches!(entry, Entry::NoSuchKey { .. }),
        }
}
