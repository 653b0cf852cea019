//! Probes, with the API's defaults.

use std::fmt;

use crate::value::Span;
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeKind {
    Startup,
    Readiness,
    Liveness,
}

impl ProbeKind {
    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Startup => "startupProbe",
            Self::Readiness => "readinessProbe",
            Self::Liveness => "livenessProbe",
        }
    }

    /// What happens when a probe of this kind keeps failing.
    pub(crate) fn consequence(self) -> &'static str {
        match self {
            Self::Readiness => "the pod never gets ready",
            Self::Startup | Self::Liveness => "the kubelet keeps killing etcd",
        }
    }
}

impl fmt::Display for ProbeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} probe", self.field().trim_end_matches("Probe"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handler {
    Exec,
    Http,
    Tcp,
    Grpc,
}

impl Handler {
    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Exec => "exec",
            Self::Http => "httpGet",
            Self::Tcp => "tcpSocket",
            Self::Grpc => "grpc",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) kind: ProbeKind,
    pub(crate) node: Node,
    pub(crate) place: Option<Span>,
    /// Its handler and that handler's settings, if it has exactly one.
    handler: Option<(Handler, Node)>,
}

fn handlers_of(probe: &Node) -> impl Iterator<Item = Handler> {
    [Handler::Exec, Handler::Http, Handler::Tcp, Handler::Grpc]
        .into_iter()
        .filter(|handler| probe.get(handler.field()).is_set())
}

impl Probe {
    pub(crate) fn all(container: &Node) -> impl Iterator<Item = Self> {
        [
            ProbeKind::Startup,
            ProbeKind::Readiness,
            ProbeKind::Liveness,
        ]
        .into_iter()
        .filter_map(|kind| {
            let node = Some(container.get(kind.field())).filter(|node| node.is_mapping())?;
            let mut handlers = handlers_of(node);
            let handler = handlers.next().filter(|_| handlers.next().is_none());
            Some(Self {
                kind,
                node: node.clone(),
                place: container.place(kind.field()),
                handler: handler.map(|handler| (handler, node.get(handler.field()).clone())),
            })
        })
    }

    pub(crate) fn handlers(&self) -> impl Iterator<Item = Handler> {
        handlers_of(&self.node)
    }

    /// Its handler, if it has exactly one.
    pub(crate) fn handler(&self) -> Option<(Handler, &Node)> {
        self.handler
            .as_ref()
            .map(|(handler, node)| (*handler, node))
    }

    /// A count, where zero and absent both mean the default. `None` if it is a placeholder.
    fn number(&self, field: &str, default: i64) -> Option<i64> {
        let node = self.node.get(field);
        if node.is_set() {
            node.as_int()
                .map(|number| if number == 0 { default } else { number })
        } else {
            Some(default)
        }
    }

    pub(crate) fn delay(&self) -> Option<i64> {
        self.number("initialDelaySeconds", 0)
    }

    /// The earliest second after the container's start at which it can give up.
    pub(crate) fn gives_up_after(&self) -> Option<i64> {
        let retries = self.number("failureThreshold", 3)?.saturating_sub(1);
        Some(
            self.delay()?
                .saturating_add(retries.saturating_mul(self.number("periodSeconds", 10)?)),
        )
    }

    /// The port that it dials. A name is looked up in its own container only.
    pub(crate) fn port(&self, container: &Node) -> Option<u32> {
        let port = self.handler()?.1.get("port");
        port.as_int()
            .or_else(|| {
                container
                    .get("ports")
                    .named(port.as_str()?)
                    .get("containerPort")
                    .as_int()
            })?
            .try_into()
            .ok()
    }
}
