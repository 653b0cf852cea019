//! From a container, or a resource that describes one, to the etcd process that it starts.

mod bitnami;
mod described;
mod images;
mod runner;
mod script;
mod server;

pub(crate) use bitnami::{Bitnami, Generation};
pub(crate) use described::{Description, descriptions};
pub(crate) use images::{Family, ImageFacts};
pub(crate) use runner::Runner;
pub(crate) use script::Script;

use crate::etcd::{Invocation, Startup, Version};
use crate::value::{Environment, Text, Unknown, base_name};

#[derive(Clone, Debug)]
pub(crate) enum Style {
    Direct,
    Script,
    Bitnami(Box<Bitnami>),
    Kubeadm,
    Operator,
    /// By a program or script that we cannot see.
    Unknown,
}

/// How one member's etcd is started.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub(crate) style: Style,
    pub(crate) version: Option<Version>,
    pub(crate) startup: Startup,
    pub(crate) script: Script,
    /// etcd's working directory.
    pub(crate) directory: Text,
    /// Files that the start script writes before etcd runs.
    pub(crate) written: Vec<String>,
}

impl Launch {
    fn new(style: Style, version: Option<Version>, startup: Startup) -> Self {
        Self {
            style,
            version,
            startup,
            script: Script::default(),
            directory: Unknown::Unseen.into(),
            written: Vec::new(),
        }
    }

    /// A launch of which only these arguments and variables are known.
    fn partly_known(
        style: Style,
        version: Option<Version>,
        args: &[Text],
        mut env: Environment,
    ) -> Self {
        env.open("");
        Self::without_files(style, version, args, &env)
    }

    fn without_files(
        style: Style,
        version: Option<Version>,
        args: &[Text],
        env: &Environment,
    ) -> Self {
        let read = |_: &Text| Unknown::Unseen.into();
        Self::new(
            style,
            version,
            Startup::of(
                &Invocation {
                    args,
                    env,
                    read: &read,
                },
                version,
            ),
        )
    }

    pub(crate) fn name(&self) -> &'static str {
        match self.style {
            Style::Direct => "direct",
            Style::Script => "script",
            Style::Bitnami(_) => "bitnami",
            Style::Kubeadm => "kubeadm",
            Style::Operator => "operator",
            Style::Unknown => "unknown",
        }
    }

    pub(crate) fn bitnami(&self) -> Option<&Bitnami> {
        match &self.style {
            Style::Bitnami(bitnami) => Some(bitnami),
            _ => None,
        }
    }
}

/// The last part of a command's program.
pub(crate) fn program(argv: &[Text]) -> &str {
    argv.first().map_or("", |program| base_name(program.raw()))
}
