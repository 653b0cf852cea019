//! A temporary directory of manifests, and runs of the binary in it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_etcdlint");
pub(crate) const HEALTHY: &str = include_str!("../../testdata/cli/etcd.yaml");
pub(crate) const STATIC_POD: &str = include_str!("../../testdata/cli/static-pod.yaml");
pub(crate) const MISSING: &str = "local-member-missing";
pub(crate) const DOMAIN: &str = "cluster-domain-mismatch";
pub(crate) const MALFORMED: &str = "kind: Pod\nspec:\n  image: etcd\n args: [\n";

/// The healthy cluster with one piece of text replaced.
pub(crate) fn with(from: &str, to: &str) -> String {
    assert!(HEALTHY.contains(from), "the fixture has no `{from}`");
    HEALTHY.replace(from, to)
}

/// Has one error, `local-member-missing`.
pub(crate) fn failing() -> String {
    with("replicas: 3", "replicas: 5")
}

/// Has one warning, `known-bad-version`.
pub(crate) fn doubtful() -> String {
    with("v3.5.21", "v3.5.1")
}

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A project whose only file is `etcd.yaml`.
    pub(crate) fn of(manifest: &str) -> Self {
        Self::new(&[("etcd.yaml", manifest)])
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn prepared(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("COLUMNS").env_remove("NO_COLOR");
        command
    }

    /// `arguments` are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.prepared(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// `check --format json` with these arguments.
    pub(crate) fn check(&self, arguments: &str) -> Run {
        self.run(&format!("check --format json {arguments}"))
    }

    /// Runs a script in which `$0` is the binary.
    pub(crate) fn shell(&self, script: &str) -> Run {
        Run::of(self.prepared("sh").args(["-c", script, BINARY]))
    }

    pub(crate) fn pipe(&self, arguments: &str, input: &str) -> Run {
        let mut command = self.command(arguments);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A run that refuses its arguments leaves before it reads.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no `{text}` in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub(crate) fn complains(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no `{text}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn never_says(self, text: &str) -> Self {
        let output = format!("{}{}", self.stdout, self.stderr);
        assert!(!output.contains(text), "`{text}` in:\n{output}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// One field of every item in a list of the JSON output.
    #[track_caller]
    pub(crate) fn column(&self, list: &str, field: &str) -> Vec<String> {
        let json = self.json();
        let items = json[list].as_array().unwrap().iter();
        items
            .map(|item| item[field].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub(crate) fn rules(&self) -> Vec<String> {
        self.column("findings", "rule")
    }

    /// The file of each workload that was checked.
    #[track_caller]
    pub(crate) fn checked(&self) -> Vec<String> {
        self.column("workloads", "file")
    }
}
