//! `etcdctl` in hooks and Jobs.

use std::sync::Arc;

use crate::etcd::{Etcdctl, Version};
use crate::k8s::{Container, Store, Workload};
use crate::launch::{Launch, Runner};
use crate::value::{Span, Text};

/// An `etcdctl` command that a Job is sure to run.
pub(crate) struct Call {
    pub(crate) etcdctl: Etcdctl,
    pub(crate) version: Option<Version>,
}

pub(crate) fn job_calls(workload: &Arc<Workload>, store: &Store) -> Vec<Call> {
    let mut calls = Vec::new();
    for pod in workload.pods(store) {
        for node in workload.init_containers().chain(workload.containers()) {
            let container = Container::resolve(node, &pod, store);
            let runner = Runner::new(&pod, &container, store);
            let trace = runner.run([&container.command[..], &container.args].concat());
            if workload.effort.is_spent() {
                return calls;
            }
            let certain = trace.commands.iter().filter(|command| command.certain);
            let etcdctl = certain.filter_map(|command| Etcdctl::parse(&command.argv, &command.env));
            calls.extend(etcdctl.map(|etcdctl| Call {
                etcdctl,
                version: runner.image.version,
            }));
        }
    }
    calls
}

/// The `preStop` hook, if it removes the member whenever the pod stops. One that only may is noted
/// in the launch.
pub(super) fn removal_hook(runner: &Runner, launch: &mut Launch) -> Option<Span> {
    let lifecycle = runner.container.node.get("lifecycle");
    let command = lifecycle.at("preStop.exec.command").items();
    if command.is_empty() {
        return None;
    }
    let trace = runner.run(
        command
            .iter()
            .map(|word| runner.store.fill(word.text()))
            .collect(),
    );
    launch.script.removes_members |= trace
        .sources
        .iter()
        .any(|source| source.raw().contains("member remove"));
    let is_script = |word: &Text| word.raw() == "/opt/bitnami/scripts/etcd/prestop.sh";
    let enabled = launch
        .bitnami()
        .is_some_and(|bitnami| bitnami.is_yes("ETCD_DISABLE_PRESTOP") == Some(false));
    let removes = trace
        .commands
        .iter()
        .filter(|command| command.certain)
        .any(|command| {
            (enabled && command.argv.iter().any(is_script))
                || Etcdctl::parse(&command.argv, &command.env)
                    .is_some_and(|call| call.is(&["member", "remove"]))
        });
    lifecycle.place("preStop").filter(|_| removes)
}
