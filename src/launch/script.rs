//! What the pod's scripts do besides starting etcd.

use std::collections::BTreeSet;

use super::{Runner, program};
use crate::shell::{Command, Trace};
use crate::value::{Span, Text, base_name};

#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    /// Something in the pod runs `member add`.
    pub(crate) adds_members: bool,
    pub(crate) removes_members: bool,
    pub(crate) updates_members: bool,
    /// Something in the pod restores a snapshot into the data directory.
    pub(crate) restores: bool,
    /// A script acts on whether there is data. Only its first start was followed.
    pub(crate) branches_on_data: bool,
    /// Something in the pod moves or copies directories before etcd starts.
    pub(crate) moves_files: bool,
    /// Something in the pod makes links, so a path may lead elsewhere.
    pub(crate) links_files: bool,
    /// Something in the pod changes the owner or mode of files.
    pub(crate) fixes_permissions: bool,
    /// The volumes that an init container fills in a way that we cannot follow.
    pub(crate) prepared_volumes: BTreeSet<String>,
    /// The arguments of the commands that are retried until they succeed, before etcd starts.
    pub(crate) waits_for: Vec<Text>,
    /// Those among them that an init container waits for.
    pub(crate) init_waits_for: Vec<Text>,
    /// The script runs other programs, which may create files.
    pub(crate) runs_others: bool,
    /// The script leaves another program running, which may listen on a port.
    pub(crate) runs_in_background: bool,
    /// Why a script could not be followed to its end.
    pub(crate) gave_up: Option<(String, Option<Span>)>,
}

impl Script {
    pub(super) fn of(trace: &Trace, runner: &Runner) -> Self {
        let neighbours = runner.neighbours();
        if !trace.scripted && trace.gave_up.is_none() && neighbours.traces.is_empty() {
            return Self::default();
        }
        let traces = || {
            neighbours
                .traces
                .iter()
                .map(|(trace, _)| trace)
                .chain([trace])
        };
        let of_init_containers = || {
            neighbours
                .traces
                .iter()
                .filter(|(_, is_init)| *is_init)
                .map(|(trace, _)| trace)
        };
        let commands = || traces().flat_map(|trace| &trace.commands);
        // Branches for later starts are not followed, so the text is asked as well.
        let says = |words: [&str; 2]| {
            let phrase = words.join(" ");
            commands().any(|command| {
                command
                    .argv
                    .windows(2)
                    .any(|pair| pair.iter().map(Text::raw).eq(words))
            }) || traces()
                .flat_map(|trace| &trace.sources)
                .any(|source| source.raw().contains(&phrase))
        };
        let runs = |programs: &[&str]| {
            commands()
                .flat_map(|command| &command.argv)
                .any(|word| programs.contains(&base_name(word.raw())))
                || traces().flat_map(|trace| &trace.sources).any(|source| {
                    source
                        .raw()
                        .split_whitespace()
                        .any(|word| programs.contains(&word))
                })
        };
        Self {
            adds_members: says(["member", "add"]),
            removes_members: says(["member", "remove"]),
            updates_members: says(["member", "update"]),
            restores: says(["snapshot", "restore"]),
            branches_on_data: runner.asked_about_data.get() && traces().any(|trace| trace.scripted),
            moves_files: runs(&["mv", "cp", "rsync"]),
            links_files: runs(&["ln"]),
            runs_in_background: trace.commands.iter().any(|command| {
                command.background
                    && !matches!(
                        program(&command.argv),
                        "etcd" | "etcdctl" | "sleep" | "tee" | "grep"
                    )
            }),
            fixes_permissions: runs(&["chown", "chmod", "chgrp"]),
            prepared_volumes: neighbours.prepared.clone(),
            waits_for: of_init_containers()
                .chain([trace])
                .flat_map(awaited)
                .collect(),
            init_waits_for: of_init_containers().flat_map(awaited).collect(),
            runs_others: trace.writes_unknown_paths
                || trace.commands.iter().any(|command| {
                    !matches!(
                        program(&command.argv),
                        "etcd" | "etcdctl" | "sleep" | "ping" | "nslookup" | "mkdir" | "chmod"
                    )
                }),
            gave_up: trace
                .gave_up
                .as_ref()
                .map(|gave_up| (gave_up.reason.clone(), gave_up.span)),
        }
    }
}

/// The arguments of the name lookups that are retried until they succeed.
fn awaited(trace: &Trace) -> impl Iterator<Item = Text> {
    let looks_up = |command: &&Command| {
        command.retried
            && command.certain
            && !command.background
            && matches!(
                program(&command.argv),
                "ping" | "nslookup" | "getent" | "host" | "dig" | "nc"
            )
    };
    trace
        .commands
        .iter()
        .filter(looks_up)
        .flat_map(|command| command.argv.iter().skip(1).cloned())
}
