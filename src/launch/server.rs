//! Tells a server from its look-alikes, and finds the command that starts it.

use super::{Family, ImageFacts, Launch, Runner, Script, Style, bitnami, program};
use crate::etcd::{Dropped, Invocation, Startup, Version};
use crate::shell::{Command, Trace};
use crate::value::{Environment, Text, Unknown};

/// Only a server takes these flags and variables.
const SERVER_FLAGS: [&str; 4] = [
    "-listen-peer-urls",
    "-listen-client-urls",
    "-initial-advertise-peer-urls",
    "-initial-cluster=",
];
const SERVER_VARIABLES: [&str; 3] = [
    "ETCD_LISTEN_PEER_URLS",
    "ETCD_LISTEN_CLIENT_URLS",
    "ETCD_INITIAL_ADVERTISE_PEER_URLS",
];
/// Images that run etcd as a child process.
const WRAPPER_IMAGES: [&str; 2] = ["etcd-wrapper", "etcd-manager"];
/// A script with more ways to start etcd than this is not followed.
const MAX_BRANCHES: usize = 16;

impl Launch {
    /// `None` if the container runs no etcd server. `assumed` is the version where the tag does not tell.
    pub(crate) fn of(runner: &Runner, assumed: Option<Version>) -> Option<Self> {
        let container = runner.container;
        let is_bitnami = bitnami::has_layout(runner);
        let version = runner
            .image
            .version
            .or_else(|| ImageFacts::tagged(&container.image).filter(|_| is_bitnami));
        // A series in the tag, such as `3.5`, may be narrowed by the fact.
        let version = match (version, assumed) {
            (Some(tag), Some(fact)) if tag.patch.is_none() && tag.series() == fact.series() => {
                assumed
            }
            _ => version.or(assumed),
        };
        let only_flags = container
            .args
            .first()
            .is_none_or(|first| first.raw().starts_with('-'));
        let by_entrypoint = container.command.is_empty() && only_flags;
        if is_bitnami && by_entrypoint {
            return Some(bitnami::launch(runner, None, version));
        }
        let entrypoint = by_entrypoint.then(|| "etcd".into());
        if by_entrypoint && !runner.image.is_etcd && !is_configured(&container.args, &container.env)
        {
            return None;
        }
        let argv: Vec<_> = entrypoint
            .into_iter()
            .chain(container.command.iter().chain(&container.args).cloned())
            .collect();
        let mut trace = runner.run(argv.clone());
        if let Some(command) = trace
            .commands
            .iter()
            .find(|command| command.argv.iter().any(bitnami::is_run_script))
        {
            return Some(bitnami::launch(runner, Some(command), version));
        }
        // An image that we do not know may set variables of its own for its entrypoint or a script.
        let sets_variables = match runner.image.family {
            Some(Family::Bitnami) => container.command.is_empty(),
            _ => {
                (by_entrypoint || (trace.scripted && !runner.image.is_etcd))
                    && !runner.image.is_plain(&container.image)
            }
        };
        if sets_variables {
            let mut env = container.env.clone();
            env.open(if trace.scripted { "" } else { "ETCD_" });
            trace = runner.run_with(argv, env);
        }
        let servers = servers(&trace);
        let mut launch = match servers.first() {
            Some(first) if trace.gave_up.is_none() && servers.len() <= MAX_BRANCHES => {
                let startup = servers
                    .iter()
                    .take_while(|_| !runner.pod.workload.effort.is_spent())
                    .map(|command| start(runner, command, version))
                    .reduce(|a, b| a.either(&b))?;
                if startup
                    .config
                    .given("proxy")
                    .is_some_and(|proxy| matches!(proxy.value.raw(), "on" | "readonly"))
                {
                    return None;
                }
                let style = if trace.scripted {
                    Style::Script
                } else {
                    Style::Direct
                };
                let written = servers
                    .iter()
                    .flat_map(|command| command.files.keys().cloned())
                    .collect();
                Self {
                    directory: first.cwd.clone(),
                    written,
                    ..Self::new(style, version, startup)
                }
            }
            _ if !servers.is_empty() || hides_server(runner, &trace) => {
                Self::partly_known(Style::Unknown, version, &[], Environment::default())
            }
            _ => return None,
        };
        launch
            .startup
            .dropped
            .extend(shell_arguments(runner, &trace));
        launch.script = Script::of(&trace, runner);
        Some(launch)
    }
}

pub(super) fn start(runner: &Runner, command: &Command, version: Option<Version>) -> Startup {
    let effort = &runner.pod.workload.effort;
    // Each item of a list is parsed, kept and looked at by many rules. A member's own URLs are also
    // compared in pairs.
    let affords = |text: &Text| {
        if !text.contains(',') {
            return !effort.is_spent();
        }
        let urls = text
            .raw()
            .split(',')
            .filter(|item| item.contains("://") && !item.contains('='))
            .count();
        effort.spend(text.raw().matches(',').count(), 2048) && effort.spend(urls, 4096 * urls)
    };
    let values = command.env.iter().map(|(_, value)| value);
    let is_affordable = command.argv.iter().chain(values).all(affords);
    let read = |path: &Text| {
        Some(runner.read(path, &command.cwd, &command.files))
            .filter(|content| effort.spend(content.len(), 64) && affords(content))
            .unwrap_or_else(|| Unknown::TooLarge.into())
    };
    Startup::of(
        &Invocation {
            args: if is_affordable {
                &command.argv[1..]
            } else {
                &[]
            },
            env: &command.env,
            read: &read,
        },
        version,
    )
}

/// Flags after the script of `sh -c` are the shell's, and reach etcd only if the script passes them on.
fn shell_arguments(runner: &Runner, trace: &Trace) -> Option<Dropped> {
    let words = || {
        runner
            .container
            .command
            .iter()
            .chain(&runner.container.args)
    };
    let flag = words()
        .filter(|_| trace.scripted && trace.gave_up.is_none())
        .find(|word| word.raw().starts_with("--") && has_server_flag(word))?;
    let passed_on = trace.sources.iter().any(|source| {
        ["$@", "$*", "${@", "$1", "${1", "$0"]
            .iter()
            .any(|reference| source.raw().contains(reference))
    });
    (!passed_on).then(|| Dropped {
        cause: "shell-arguments".to_owned(),
        message: "the flags after the script go to the shell, and never reach etcd".to_owned(),
        help: "run `etcd` without a shell, or put the flags in the script".to_owned(),
        place: flag.span(),
    })
}

fn has_server_flag(text: &Text) -> bool {
    SERVER_FLAGS.iter().any(|flag| text.raw().contains(flag))
}

fn is_configured(args: &[Text], env: &Environment) -> bool {
    let own_flag = |arg: &Text| {
        SERVER_FLAGS
            .iter()
            .any(|flag| arg.raw().trim_start_matches('-').starts_with(&flag[1..]))
    };
    args.iter().any(own_flag) || SERVER_VARIABLES.iter().any(|name| env.get(name).is_some())
}

/// The commands that may be the container's etcd: one, or one for each undecided branch.
fn servers(trace: &Trace) -> Vec<&Command> {
    let is_server = |command: &&Command| {
        let program = program(&command.argv);
        let versioned = program
            .strip_prefix("etcd-")
            .is_some_and(|version| version.parse::<Version>().is_ok());
        let first = command.argv.get(1).map_or("", Text::raw);
        let only_asks = trace.scripted
            && !command.exec
            && matches!(first.trim_start_matches('-'), "version" | "help" | "h");
        (program == "etcd" || versioned)
            && !matches!(first, "grpc-proxy" | "gateway")
            && !only_asks
            && !command.captured
    };
    let all = || trace.commands.iter().filter(is_server);
    let foreground: Vec<_> = all().filter(|command| !command.background).collect();
    if !foreground.is_empty() {
        return foreground;
    }
    // In the background it is the member only if the script stays for it.
    let killed = trace
        .commands
        .iter()
        .any(|command| matches!(program(&command.argv), "kill" | "pkill" | "killall"));
    all().filter(|command| command.waited || !killed).collect()
}

/// Whether a program or script that we cannot see is likely to start etcd.
fn hides_server(runner: &Runner, trace: &Trace) -> bool {
    let container = runner.container;
    if WRAPPER_IMAGES
        .iter()
        .any(|wrapper| container.image.name().starts_with(wrapper))
    {
        return true;
    }
    let unseen = |command: &Command| {
        let name = program(&command.argv);
        let is_tool = name.starts_with("etcd") && !name.ends_with(".sh")
            || command.argv[0]
                .raw()
                .starts_with("/opt/bitnami/scripts/etcd/");
        let in_path = command.argv[0]
            .raw()
            .rsplit_once('/')
            .is_none_or(|(directory, _)| {
                matches!(directory, "/bin" | "/usr/bin" | "/sbin" | "/usr/sbin")
            });
        let runs_script = matches!(name, "sh" | "bash" | "ash" | "dash" | "source" | ".")
            || name.ends_with(".sh");
        !is_tool
            && (runs_script
                || !in_path
                || command.argv[0].is_opaque()
                || is_configured(&command.argv[1..], &Environment::default()))
    };
    let may_start_anything = trace.gave_up.is_some()
        || trace
            .commands
            .iter()
            .filter(|command| !command.argv.is_empty())
            .any(unseen);
    let meant_for_etcd = runner.image.is_etcd
        || is_configured(&[], &container.env)
        || trace.sources.iter().any(has_server_flag)
        || trace
            .commands
            .iter()
            .any(|command| is_configured(&command.argv, &Environment::default()));
    // A script that stops before it reaches etcd on a first start is still meant to run it.
    let never_reached = trace.sources.iter().any(|source| {
        let (has_flag, starts) = (has_server_flag(source), source.raw().contains("exec etcd"));
        (has_flag && starts) || (runner.image.is_etcd && (has_flag || starts))
    });
    (may_start_anything && meant_for_etcd)
        || (never_reached
            && !trace
                .commands
                .iter()
                .any(|command| program(&command.argv) == "etcd"))
}
