//! What a probe really asks of which port, whatever its handler.

use crate::etcd::{Etcdctl, Request, Url, Version};
use crate::k8s::{self, Handler};
use crate::launch::{self, Family, Launch, Runner};
use crate::shell::Command;
use crate::value::{Span, Text, Unknown};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) spec: k8s::Probe,
    /// The requests that must all succeed for it to pass.
    pub(crate) checks: Vec<Check>,
    /// The `etcdctl` commands among them, with the API version that each speaks.
    pub(crate) calls: Vec<(Etcdctl, Option<u8>)>,
    /// An exec probe's command.
    pub(crate) argv: Vec<Text>,
    /// Whether it passes whatever etcd does.
    pub(crate) cannot_fail: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub(crate) request: Request,
    pub(crate) host: Text,
    pub(crate) port: Option<u32>,
    pub(crate) tls: Option<bool>,
    pub(crate) has_certificate: Option<bool>,
    /// Made by the kubelet from the node, rather than by a command in the pod.
    pub(crate) from_node: bool,
    pub(crate) span: Option<Span>,
}

/// Any release will do for reading an endpoint.
const ANY_RELEASE: Version = Version::new(3, 5, 0);
const MAX_ENDPOINTS: usize = 64;

impl Probe {
    pub(super) fn resolve(spec: k8s::Probe, runner: &Runner, launch: &Launch) -> Self {
        let mut probe = Self {
            spec: spec.clone(),
            checks: Vec::new(),
            calls: Vec::new(),
            argv: Vec::new(),
            cannot_fail: false,
        };
        match spec.handler() {
            Some((Handler::Exec, exec)) => probe.follow(exec.get("command"), runner, launch),
            Some((handler, node)) => probe.checks.push(by_kubelet(&spec, handler, node, runner)),
            None => {}
        }
        probe
    }

    fn follow(&mut self, command: &Node, runner: &Runner, launch: &Launch) {
        self.argv = runner
            .container
            .probe_command(command, runner.pod, runner.store);
        let trace = runner.run(self.argv.clone());
        let followed = trace.gave_up.is_none() && !self.argv.is_empty();
        // A script may skip its check on some pods, or until the first start is over.
        let skips_check = trace.commands.is_empty()
            && trace.sources.iter().any(|source| {
                ["etcdctl", "curl", "wget"]
                    .iter()
                    .any(|tool| source.raw().contains(tool))
            });
        self.cannot_fail = followed && trace.status == Some(0) && !skips_check;
        // With a fallback or a condition, no single request decides the result.
        if !followed
            || self.cannot_fail
            || trace
                .commands
                .iter()
                .any(|command| !command.certain || command.captured)
        {
            return;
        }
        for command in &trace.commands {
            if let Some(call) =
                Etcdctl::parse(&command.argv, &command.env).filter(|call| !call.is(&["version"]))
            {
                self.checks.extend(by_etcdctl(&call));
                let api = call.api(
                    launch.version,
                    runner.image.family == Some(Family::Upstream),
                );
                self.calls.push((call, api));
            } else if launch.bitnami().is_some()
                && command
                    .argv
                    .iter()
                    .any(|word| word.raw() == "/opt/bitnami/scripts/etcd/healthcheck.sh")
            {
                self.checks.push(by_bitnami(launch, command));
            } else {
                self.checks.extend(by_http_client(command));
            }
        }
    }
}

fn by_kubelet(spec: &k8s::Probe, handler: Handler, node: &Node, runner: &Runner) -> Check {
    let (request, tls) = match handler {
        Handler::Http => {
            let tls = match node.get("scheme").non_empty().unwrap_or("HTTP") {
                "HTTP" => Some(false),
                "HTTPS" => Some(true),
                _ => None,
            };
            (
                Request::Http(runner.store.fill(node.get("path").text())),
                tls,
            )
        }
        Handler::Grpc => (Request::GrpcHealth, Some(node.get("mode").is("TLS"))),
        Handler::Tcp | Handler::Exec => (Request::Connect, None),
    };
    let host = node
        .get("host")
        .non_empty()
        .map_or(Unknown::PodIp.into(), |_| {
            runner.store.fill(node.get("host").text())
        });
    Check {
        request,
        host,
        port: spec.port(&runner.container.node),
        tls,
        has_certificate: Some(false),
        from_node: true,
        span: node.place("port"),
    }
}

fn in_pod(request: Request, url: Option<&Url>, span: Option<Span>) -> Check {
    let host = url.map_or(Unknown::Unseen.into(), |url| url.host.clone());
    Check {
        request,
        host,
        port: url.and_then(|url| url.port),
        tls: None,
        has_certificate: None,
        from_node: false,
        span,
    }
}

fn by_etcdctl(call: &Etcdctl) -> Vec<Check> {
    let endpoints = call.endpoints();
    let check = |endpoint: Text| {
        let has_scheme = endpoint.raw().contains("://");
        let url = if has_scheme {
            endpoint.clone()
        } else {
            Text::join([&"http://".into(), &endpoint], "")
        };
        let url = Url::parse(&url, ANY_RELEASE)
            .ok()
            .flatten()
            .filter(|url| !url.unix);
        Check {
            tls: if has_scheme {
                url.as_ref().map(|url| url.tls)
            } else {
                call.defaults_to_tls()
            },
            has_certificate: call.presents_certificate(),
            ..in_pod(call.request(), url.as_ref(), endpoint.span().or(call.span))
        }
    };
    // Only `endpoint` commands need every endpoint; the others take whichever answers.
    if endpoints.raw().contains(',') && !call.is(&["endpoint"]) {
        return vec![in_pod(call.request(), None, call.span)];
    }
    endpoints
        .split(',')
        .take(MAX_ENDPOINTS)
        .map(check)
        .collect()
}

/// The image's script calls `endpoint health` on the first advertised client URL.
fn by_bitnami(launch: &Launch, command: &Command) -> Check {
    let advertised = launch.bitnami().and_then(|bitnami| {
        bitnami
            .env
            .get("ETCD_ADVERTISE_CLIENT_URLS")?
            .split(',')
            .next()
    });
    let url = advertised.and_then(|url| Url::parse(&url, ANY_RELEASE).ok().flatten());
    in_pod(
        Request::Api { linearizable: true },
        url.as_ref(),
        command.argv.last().and_then(Text::span),
    )
}

/// `curl -f` and `wget`, which fail on an error status.
fn by_http_client(command: &Command) -> Option<Check> {
    let has = |accept: &dyn Fn(&str) -> bool| command.argv.iter().any(|word| accept(word.raw()));
    let fails = has(&|word| {
        word.starts_with("--fail")
            || (word.starts_with('-') && !word.starts_with("--") && word.contains('f'))
    });
    let program = launch::program(&command.argv);
    if !(program == "wget" || (program == "curl" && fails))
        || command.argv.iter().any(Text::is_opaque)
    {
        return None;
    }
    let target = command
        .argv
        .iter()
        .find(|word| word.raw().starts_with("http"))?;
    let path_start = target
        .raw()
        .match_indices('/')
        .nth(2)
        .map_or(target.len(), |(at, _)| at);
    let url = Url::parse(&target.slice(0..path_start), ANY_RELEASE).ok()??;
    Some(Check {
        tls: Some(url.tls),
        has_certificate: Some(has(&|word| {
            word.starts_with("--cert") || word == "-E" || word == "-K"
        })),
        ..in_pod(
            Request::Http(target.slice(path_start..target.len())),
            Some(&url),
            target.span(),
        )
    })
}
