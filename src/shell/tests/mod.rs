mod generated;
mod limits;
mod paths;
mod real_shells;
mod unknowns;

use super::{Command, File, Host, Process, Trace, run};
use crate::value::{Environment, FileId, Span, Text, Unknown};

/// The pod `etcd-1`, with an empty volume at `/data` and some mounted files.
struct Pod(Vec<(&'static str, String)>);

impl Host for Pod {
    fn hostname(&self) -> Text {
        "etcd-1".into()
    }

    fn fqdn(&self) -> Text {
        let (namespace, domain) = (Unknown::Namespace.into(), Unknown::ClusterDomain.into());
        Text::join(
            [&"etcd-1.peers".into(), &namespace, &"svc".into(), &domain],
            ".",
        )
    }

    fn address(&self) -> Text {
        Unknown::PodIp.into()
    }

    fn file(&self, path: &str) -> File {
        match self.0.iter().find(|(mounted, _)| *mounted == path) {
            Some((_, content)) => File::Content(content.as_str().into()),
            None if path == "/data" => File::EmptyDirectory,
            None if path.starts_with("/data/") => File::Absent,
            None => File::Unknown,
        }
    }
}

fn process(argv: &[&str]) -> Process {
    let mut env = Environment::default();
    env.set("HOSTNAME", "etcd-1".into(), None);
    env.set("PATH", "/usr/bin:/bin".into(), None);
    env.set("POD_IP", Unknown::PodIp.into(), None);
    env.set("NS", Unknown::Namespace.into(), None);
    env.set("SECRET", Unknown::Secret.into(), None);
    env.set("PASSWORD", Text::from("hunter2").into_secret(), None);
    let written = |word: &&str| Text::new(word, Some(Span::new(FileId(0), 0..word.len())));
    Process {
        argv: argv.iter().map(written).collect(),
        env,
        cwd: "/".into(),
    }
}

fn start(argv: &[&str]) -> Trace {
    run(&process(argv), &Pod(Vec::new()))
}

fn bash(script: &str) -> Trace {
    let trace = start(&["bash", "-c", script]);
    assert!(trace.gave_up.is_none(), "{script}: {:?}", trace.gave_up);
    trace
}

/// A command's words, with `?` for what is decided at run time.
fn spelled(command: &Command) -> String {
    Text::join(&command.argv, " ")
        .to_string()
        .replace("<set at run time>", "?")
}

/// The only `etcd` command of a script.
fn etcd(script: &str) -> Command {
    let mut commands = bash(script).commands;
    commands.retain(|command| command.argv[0].raw() == "etcd");
    assert_eq!(commands.len(), 1, "{script}: {commands:?}");
    commands.remove(0)
}

/// Checks what each script passes to etcd.
fn assert_arguments(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(script, expected)| (script, spelled(&etcd(script)), format!("etcd {expected}")))
        .filter(|(_, found, expected)| found != expected.trim_end())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
