//! The entrypoint of Bitnami's image, which is also shipped under other names.

mod config;
mod variables;

use self::config::{CONFIG_FILE, config_file, unread_config};
use self::variables::{DATA_DIR, apply_defaults, overwritten_data_dir};
use super::{Family, Launch, Runner, Script, Style, server};
use crate::etcd::Version;
use crate::k8s::{Entry, Probe};
use crate::shell::Command;
use crate::value::{Environment, Span, Text, absolute};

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
