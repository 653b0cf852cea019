//! An `etcdctl` command line.

use super::{Request, Version, values};
use crate::value::{Environment, Span, Text, Unknown, base_name};

/// The global flags that an `ETCDCTL_*` variable also sets.
const GLOBAL_FLAGS: [&str; 14] = [
    "endpoints",
    "cacert",
    "cert",
    "key",
    "user",
    "password",
    "dial-timeout",
    "command-timeout",
    "keepalive-time",
    "keepalive-timeout",
    "write-out",
    "discovery-srv",
    "insecure-transport",
    "insecure-skip-tls-verify",
];
const OTHER_VALUE_FLAGS: [&str; 14] = [
    "w",
    "C",
    "u",
    "o",
    "d",
    "endpoint",
    "peers",
    "ca-file",
    "cert-file",
    "key-file",
    "username",
    "timeout",
    "total-timeout",
    "consistency",
];
const V2_COMMANDS: [&str; 10] = [
    "cluster-health",
    "ls",
    "set",
    "mk",
    "mkdir",
    "rm",
    "rmdir",
    "setdir",
    "update",
    "exec-watch",
];
const V3_COMMANDS: [&str; 9] = [
    "endpoint", "put", "del", "alarm", "txn", "lease", "snapshot", "defrag", "check",
];

#[derive(Clone, Debug)]
pub(crate) struct Etcdctl {
    /// Each flag's name, without dashes, and value.
    flags: Vec<(Text, Text)>,
    /// The subcommand and its arguments.
    pub(crate) words: Vec<Text>,
    env: Environment,
    /// An unknown argument may be any flag.
    open: bool,
    pub(crate) span: Option<Span>,
}

fn variable(flag: &str) -> String {
    format!("ETCDCTL_{}", flag.to_ascii_uppercase().replace('-', "_"))
}

impl Etcdctl {
    pub(crate) fn parse(argv: &[Text], env: &Environment) -> Option<Self> {
        let (program, args) = argv
            .split_first()
            .filter(|(program, _)| base_name(program.raw()) == "etcdctl")?;
        let mut call = Self {
            flags: Vec::new(),
            words: Vec::new(),
            env: env.clone(),
            open: false,
            span: program.span(),
        };
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            if !arg.raw().starts_with('-') {
                if arg.is_opaque() {
                    call.open = true
                } else {
                    call.words.push(arg.clone())
                }
                continue;
            }
            let flag = arg.part(arg.raw().trim_start_matches('-'));
            let takes_value =
                GLOBAL_FLAGS[..12].contains(&flag.raw()) || OTHER_VALUE_FLAGS.contains(&flag.raw());
            call.flags.push(flag.split_once('=').unwrap_or_else(|| {
                (
                    flag,
                    if takes_value {
                        args.next().cloned().unwrap_or_default()
                    } else {
                        "true".into()
                    },
                )
            }));
        }
        Some(call)
    }

    /// The value of the first of these flags that is given, by flag or by variable.
    fn option(&self, names: &[&str]) -> Option<Text> {
        let flag = self
            .flags
            .iter()
            .rfind(|(name, _)| names.contains(&name.raw()))
            .map(|(_, value)| value.clone());
        flag.or_else(|| {
            names.iter().find_map(|name| {
                self.env
                    .lookup(&variable(name))
                    .filter(|value| !value.is_empty())
            })
        })
        .or_else(|| self.open.then(|| Unknown::Runtime.into()))
    }

    fn has(&self, names: &[&str]) -> Option<bool> {
        self.option(names)
            .map_or(Some(false), |value| value.is_filled())
    }

    pub(crate) fn is(&self, command: &[&str]) -> bool {
        self.words
            .iter()
            .map(Text::raw)
            .take(command.len())
            .eq(command.iter().copied())
    }

    /// The endpoints as written, which may lack a scheme.
    pub(crate) fn endpoints(&self) -> Text {
        self.option(&["endpoints", "endpoint", "peers", "C"])
            .unwrap_or_else(|| Text::new("127.0.0.1:2379", None))
    }

    /// The TLS files that it opens.
    pub(crate) fn files(&self) -> impl Iterator<Item = Text> {
        ["cacert", "cert", "key"]
            .into_iter()
            .filter_map(|flag| self.option(&[flag]))
            .filter(|path| !path.is_empty())
    }

    pub(crate) fn presents_certificate(&self) -> Option<bool> {
        self.has(&["cert", "cert-file"])
    }

    /// Whether it speaks TLS to an endpoint that has no scheme.
    pub(crate) fn defaults_to_tls(&self) -> Option<bool> {
        let plain = self
            .option(&["insecure-transport"])
            .map_or(Some(true), |value| values::boolean(value.raw()))?;
        let tls = self.has(&["cacert", "cert", "key"])? || !plain;
        // Whether skipping verification alone turns TLS on depends on the release.
        (tls || !self.has(&["insecure-skip-tls-verify"])?).then_some(tls)
    }

    pub(crate) fn asks_whole_cluster(&self) -> bool {
        self.flags.iter().any(|(name, _)| name.raw() == "cluster") || self.is(&["cluster-health"])
    }

    pub(crate) fn request(&self) -> Request {
        let serializable = self
            .option(&["consistency"])
            .is_some_and(|value| value.raw() != "l");
        let linearizable = self.is(&["endpoint", "health"])
            || self.is(&["put"])
            || self.is(&["cluster-health"])
            || (self.is(&["get"]) && !serializable);
        Request::Api { linearizable }
    }

    /// The API version that it speaks. `own_default` says that the image sets no `ETCDCTL_API`.
    pub(crate) fn api(&self, version: Option<Version>, own_default: bool) -> Option<u8> {
        let since = |minor| Version::all_have(version, &[Version::new(3, minor, 0)]);
        match self.env.lookup("ETCDCTL_API").filter(|api| !api.is_empty()) {
            _ if since(6) == Some(true) => Some(3),
            Some(api) => api
                .known()?
                .parse()
                .ok()
                .filter(|api| *api == 3 || since(6) == Some(false)),
            None if own_default => version.and(since(4)).map(|v3| if v3 { 3 } else { 2 }),
            None => None,
        }
    }

    /// The subcommand or flag that only the other API version has.
    pub(crate) fn foreign_word(&self, api: u8) -> Option<&Text> {
        let (commands, flags) = match api {
            3 => (
                &V2_COMMANDS[..],
                &[
                    "ca-file",
                    "cert-file",
                    "key-file",
                    "endpoint",
                    "peers",
                    "C",
                    "no-sync",
                ][..],
            ),
            _ => (
                &V3_COMMANDS[..],
                &[
                    "cacert",
                    "cert",
                    "key",
                    "consistency",
                    "command-timeout",
                    "dial-timeout",
                ][..],
            ),
        };
        let command = self
            .words
            .first()
            .filter(|word| commands.contains(&word.raw()) && !self.open);
        command.or_else(|| {
            self.flags
                .iter()
                .map(|(name, _)| name)
                .find(|name| flags.contains(&name.raw()))
        })
    }

    /// A flag whose variable is set too, with that variable's name and place: etcdctl exits on it.
    pub(crate) fn conflict(&self) -> Option<(&Text, String, Option<Span>)> {
        self.flags
            .iter()
            .filter(|(name, _)| GLOBAL_FLAGS.contains(&name.raw()))
            .find_map(|(name, _)| {
                let variable = variable(name.raw());
                let value = self.env.get(&variable)?;
                let place = self.env.place(&variable);
                (!value.is_empty() && !value.has(Unknown::Unseen) && !value.has(Unknown::Runtime))
                    .then_some((name, variable, place))
            })
    }
}
