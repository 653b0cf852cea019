//! Follows the processes of one container through the shell evaluator.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};

use super::{Family, ImageFacts, program};
use crate::k8s::{Container, Entry, Mount, Pod, Store, Volume};
use crate::shell::{self, Command, File, Host, Process, Trace};
use crate::value::{Environment, Text, Unknown, absolute};

/// Programs that leave no new file on a volume.
const HARMLESS: [&str; 20] = [
    "chown", "chmod", "chgrp", "mkdir", "rm", "find", "xargs", "id", "ls", "stat", "sleep", "date",
    "ping", "nslookup", "getent", "nc", "host", "dig", "sync", "true",
];
/// Only the first this many other containers of a pod are followed.
const MAX_NEIGHBOURS: usize = 16;

pub(crate) struct Runner<'a> {
    pub(crate) pod: &'a Pod,
    pub(crate) container: &'a Container,
    pub(crate) store: &'a Store<'a>,
    pub(crate) image: ImageFacts,
    neighbours: OnceCell<Neighbours>,
    /// Whether a script asked what an earlier run left on a volume.
    pub(super) asked_about_data: Cell<bool>,
}

/// What the other containers of the pod do.
#[derive(Default)]
pub(super) struct Neighbours {
    /// By volume and path within it, the files that init containers write.
    files: BTreeMap<(String, String), Text>,
    /// Volumes that something else may write anything to.
    shared: BTreeSet<String>,
    /// Volumes that an init container may fill in a way that we cannot follow.
    pub(super) prepared: BTreeSet<String>,
    /// Each with whether it is an init container's.
    pub(super) traces: Vec<(Trace, bool)>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(pod: &'a Pod, container: &'a Container, store: &'a Store<'a>) -> Self {
        Self {
            pod,
            container,
            store,
            image: ImageFacts::of(&container.image),
            neighbours: OnceCell::new(),
            asked_about_data: Cell::new(false),
        }
    }

    pub(super) fn directory(&self) -> Text {
        match (
            self.container.node.get("workingDir").non_empty(),
            self.image.family,
        ) {
            (Some(directory), _) => directory.into(),
            (None, Some(Family::Bitnami)) => "/opt/bitnami/etcd".into(),
            _ if self.image.is_plain(&self.container.image) => "/".into(),
            _ => Unknown::Unseen.into(),
        }
    }

    /// Follows a command that runs in the container.
    pub(crate) fn run(&self, argv: Vec<Text>) -> Trace {
        self.run_with(argv, self.container.env.clone())
    }

    pub(super) fn run_with(&self, argv: Vec<Text>, mut env: Environment) -> Trace {
        // etcd's own binary is neither a script nor a wrapper, so there is nothing to follow.
        if program(&argv) == "etcd" && self.container.mount_of(argv[0].raw()).is_none() {
            let command = Command {
                argv,
                env,
                cwd: self.directory(),
                certain: true,
                exec: true,
                ..Command::default()
            };
            return Trace {
                commands: vec![command],
                ..Trace::default()
            };
        }
        for (name, value) in [
            ("HOSTNAME", self.pod.hostname()),
            ("PATH", Unknown::Unseen.into()),
            ("HOME", Unknown::Unseen.into()),
        ] {
            if env.get(name).is_none() {
                env.set(name, value, None);
            }
        }
        let effort = &self.pod.workload.effort;
        let trace = shell::run(
            &Process {
                argv: if effort.is_spent() { Vec::new() } else { argv },
                env,
                cwd: self.directory(),
            },
            self,
        );
        effort.spend(1, trace.work);
        trace
    }

    /// The content of a file, given those that the script has written.
    pub(super) fn read(
        &self,
        path: &Text,
        directory: &Text,
        written: &BTreeMap<String, Text>,
    ) -> Text {
        let path = absolute(path.raw(), directory.raw());
        match written
            .get(&path)
            .cloned()
            .map_or_else(|| self.file(&path), File::Content)
        {
            File::Content(content)
                if Unknown::within(&path).all(|unknown| !unknown.is_opaque()) =>
            {
                content
            }
            _ => Unknown::Unseen.into(),
        }
    }

    /// Whether there is certainly no file at this path when the container starts.
    pub(crate) fn is_absent(&self, path: &str) -> bool {
        matches!(self.file(path), File::Absent)
    }

    pub(super) fn neighbours(&self) -> &Neighbours {
        self.neighbours.get_or_init(|| {
            let workload = &self.pod.workload;
            let mut neighbours = Neighbours::default();
            let all = workload
                .init_containers()
                .map(|node| (node, true))
                .chain(workload.containers().map(|node| (node, false)));
            for (index, (node, is_init)) in all
                .filter(|(node, _)| node.span() != self.container.node.span())
                .enumerate()
            {
                if index >= MAX_NEIGHBOURS {
                    neighbours.shared.extend(
                        self.container
                            .mounts
                            .iter()
                            .map(|mount| mount.name().to_owned()),
                    );
                    break;
                }
                let container = Container::resolve(node, self.pod, self.store);
                let runner = Runner::new(self.pod, &container, self.store);
                let so_far = Neighbours {
                    files: neighbours.files.clone(),
                    shared: neighbours.shared.clone(),
                    ..Neighbours::default()
                };
                runner.neighbours.get_or_init(|| so_far);
                let trace = runner.run([&container.command[..], &container.args].concat());
                self.asked_about_data
                    .set(self.asked_about_data.get() || (is_init && runner.asked_about_data.get()));
                neighbours.add(&container, trace, is_init);
            }
            neighbours
        })
    }

    fn on_volume(&self, mount: &Mount, path: &str) -> File {
        let (neighbours, within) = (self.neighbours(), mount.within_volume(path));
        if !self.pod.workload.effort.spend(neighbours.files.len(), 64) {
            return File::Unknown;
        }
        let starts_empty = match &mount.volume {
            Volume::Scratch => true,
            Volume::Claim { template, .. } if template.is_set() => {
                !template.at("spec.dataSource").is_set()
            }
            _ => within.split('/').any(|part| part == "member"),
        };
        let mut written = neighbours
            .files
            .iter()
            .filter(|((volume, _), _)| volume == mount.name());
        match written.find(|((_, file), _)| file.starts_with(&within)) {
            _ if neighbours.shared.contains(mount.name()) => File::Unknown,
            Some(((_, file), content)) if *file == within => File::Content(content.clone()),
            Some(_) => File::Unknown,
            None if !starts_empty => File::Unknown,
            None => {
                self.asked_about_data.set(true);
                if path == mount.path {
                    File::EmptyDirectory
                } else {
                    File::Absent
                }
            }
        }
    }
}

impl Neighbours {
    fn add(&mut self, container: &Container, trace: Trace, is_init: bool) {
        let copies = |argv: &[Text]| {
            matches!(
                program(argv),
                "cp" | "mv" | "touch" | "tee" | "sed" | "envsubst"
            )
        };
        let followed = !container.command.is_empty()
            && trace.gave_up.is_none()
            && !trace.writes_unknown_paths
            && trace
                .commands
                .iter()
                .all(|command| HARMLESS.contains(&program(&command.argv)) || copies(&command.argv));
        let writable = container
            .mounts
            .iter()
            .filter(|mount| !mount.is_read_only())
            .map(|mount| mount.name().to_owned());
        if is_init && followed {
            for (path, content) in &trace.files {
                self.files.extend(container.mount_of(path).map(|mount| {
                    (
                        (mount.name().to_owned(), mount.within_volume(path)),
                        content.clone(),
                    )
                }));
            }
        } else {
            self.prepared.extend(writable.clone().filter(|_| is_init));
            self.shared.extend(writable);
        }
        self.traces.push((trace, is_init));
    }
}

impl Host for Runner<'_> {
    fn hostname(&self) -> Text {
        self.pod.hostname()
    }

    fn fqdn(&self) -> Text {
        self.pod.fqdn()
    }

    fn address(&self) -> Text {
        if self.pod.workload.host_network() {
            Unknown::Runtime
        } else {
            Unknown::PodIp
        }
        .into()
    }

    fn file(&self, path: &str) -> File {
        match self.container.entry(path, self.pod, self.store) {
            Entry::File(content) if content.is_opaque() && content.raw().chars().count() == 1 => {
                File::Exists
            }
            Entry::File(content) => File::Content(content),
            Entry::Directory => File::Directory,
            Entry::NoSuchKey { .. } => File::Absent,
            Entry::OnVolume(mount) => self.on_volume(mount, path),
            Entry::InImage if path.ends_with("/kubernetes.io/serviceaccount/namespace") => {
                File::Content(self.pod.workload.namespace.clone())
            }
            Entry::InImage | Entry::Unknown => File::Unknown,
        }
    }
}
