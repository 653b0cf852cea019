//! The commands and their flags.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, value_parser};
use clap_complete::Shell;

use crate::config::{parse_domain, parse_ip_family, parse_namespace};
use crate::engine::FactLayer;
use crate::etcd::Version;
use crate::model::IpFamily;
use crate::rules;

const EXAMPLES: &str = "\
Examples:
  helm template db ./chart | etcdlint check --cluster-domain corp.example
  etcdlint check /etc/kubernetes/manifests
  etcdlint inspect etcd.yaml
  kubectl logs etcd-0 --previous | etcdlint diagnose
  etcdlint explain local-member-missing";

const CHECK_EXAMPLES: &str = "\
Examples:
  helm template db ./chart | etcdlint check --cluster-domain corp.example
  etcdlint check ./chart -f prod.yaml -n db --fresh-install
  etcdlint check new.yaml --previous running.yaml
  etcdlint check manifests/ --fix
  etcdlint check . --format sarif > etcdlint.sarif

Exit status:
  0  nothing at or above --fail-on
  1  findings
  2  could not check: bad usage or config, or input that cannot be read";

const INSPECT_EXAMPLES: &str = "\
Examples:
  etcdlint inspect /etc/kubernetes/manifests/etcd.yaml
  helm template db ./chart | etcdlint inspect --format json";

/// Says whether the etcd in Kubernetes manifests will start, form a cluster, stay up and keep its
/// data
#[derive(Debug, Parser)]
#[command(name = "etcdlint", version, after_help = EXAMPLES, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub(super) color: ColorChoice,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Lint manifests, charts and overlays
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Print each member's effective settings and where each came from
    #[command(after_help = INSPECT_EXAMPLES)]
    Inspect(InspectArgs),
    /// Name the likely causes in logs, events or `kubectl describe` output
    #[command(after_help = super::diagnose::EXAMPLES)]
    Diagnose(super::diagnose::DiagnoseArgs),
    /// Print a rule's page: what breaks, the log lines, an example and its fix
    Explain {
        /// A rule id, such as local-member-missing, or a cause that `diagnose` named
        rule: String,
    },
    /// List the rules
    Rules {
        /// The output format
        #[arg(long, default_value = "text")]
        format: PlainFormat,
    },
    /// Run the validating admission webhook
    #[cfg(feature = "webhook")]
    #[command(after_help = super::serve::EXAMPLES)]
    Serve(super::serve::ServeArgs),
    /// Print a shell completion script
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
    /// Print the man page
    Man {
        /// Write a page for every command into this directory instead
        #[arg(long, value_name = "DIR")]
        out_dir: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
pub(super) struct CheckArgs {
    /// The output format
    #[arg(long, default_value = "text")]
    pub(super) format: Format,
    #[command(flatten)]
    pub(super) inputs: InputArgs,
    #[command(flatten)]
    pub(super) policy: PolicyArgs,
    #[command(flatten)]
    pub(super) fixes: FixArgs,
}

#[derive(Debug, Args)]
pub(super) struct InspectArgs {
    /// The output format
    #[arg(long, default_value = "text")]
    pub(super) format: PlainFormat,
    #[command(flatten)]
    pub(super) inputs: InputArgs,
}

#[derive(Debug, Default, Args)]
pub(super) struct InputArgs {
    /// Files, directories, charts, overlays, or - for stdin [default: stdin if piped, else .]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// The config file [default: .etcdlint.yaml here or in a directory above]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, conflicts_with = "config")]
    pub(super) no_config: bool,
    /// The path that stdin stands for, in findings and for the config file's patterns
    #[arg(long, value_name = "PATH")]
    pub(super) stdin_filename: Option<String>,
    /// Also read the manifests beside each named file; report only what involves a named one
    #[arg(long)]
    pub(super) with_siblings: bool,
    #[command(flatten)]
    pub(super) facts: FactArgs,
    #[command(flatten)]
    pub(super) render: RenderArgs,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Facts that a manifest cannot say")]
pub(super) struct FactArgs {
    /// The cluster's DNS domain; repeat it if DNS serves several
    #[arg(long, value_name = "DOMAIN", value_parser = parse_domain)]
    cluster_domain: Vec<String>,
    /// The namespace of objects that name none
    #[arg(short, long, value_parser = parse_namespace)]
    namespace: Option<String>,
    /// No member has data yet
    #[arg(long)]
    fresh_install: bool,
    /// What runs now, as a file or directory (repeatable); turns on the change rules
    #[arg(long, value_name = "PATH")]
    pub(super) previous: Vec<PathBuf>,
    /// How many nodes can run the members
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    nodes: Option<u32>,
    /// The family of pod addresses
    #[arg(long, value_name = "ipv4|ipv6", value_parser = parse_ip_family)]
    ip_family: Option<IpFamily>,
    /// The cluster's Kubernetes version
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<Version>,
    /// The etcd version of images whose tag does not tell
    #[arg(long, value_name = "VERSION")]
    etcd_version: Option<Version>,
}

impl FactArgs {
    pub(super) fn layer(&self) -> FactLayer {
        // A config file's `fresh-install` would silence the change rules that `--previous` asks for.
        let stated = self.fresh_install || !self.previous.is_empty();
        FactLayer {
            cluster_domains: self.cluster_domain.clone(),
            namespace: self.namespace.clone(),
            fresh_install: stated.then_some(self.fresh_install),
            nodes: self.nodes,
            ip_family: self.ip_family,
            kubernetes_version: self.kubernetes_version,
            etcd_version: self.etcd_version,
        }
    }
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Charts and overlays")]
pub(super) struct RenderArgs {
    /// A values file for helm (repeatable)
    #[arg(short = 'f', long, value_name = "FILE")]
    pub(super) values: Vec<PathBuf>,
    /// A value for helm (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set: Vec<String>,
    /// A string value for helm (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set_string: Vec<String>,
    /// The release name for helm
    #[arg(long, visible_alias = "release-name", value_name = "NAME")]
    pub(super) release: Option<String>,
    /// The values files of a chart in --previous [default: those of --values]
    #[arg(long, value_name = "FILE", requires = "previous")]
    pub(super) previous_values: Vec<PathBuf>,
    /// Render every chart and overlay that the config file lists
    #[arg(long, conflicts_with = "values")]
    pub(super) charts: bool,
    /// Run neither helm nor kustomize; read directories as they are
    #[arg(long, conflicts_with = "charts")]
    pub(super) no_render: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Policy")]
pub(super) struct PolicyArgs {
    /// The mildest finding that gives exit status 1
    #[arg(long, value_name = "LEVEL", default_value = "error")]
    pub(super) fail_on: FailOn,
    /// Turn on a rule that is off (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = RuleId, hide_possible_values = true)]
    pub(super) enable: Vec<&'static str>,
    /// Turn off a rule (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = RuleId, hide_possible_values = true)]
    pub(super) disable: Vec<&'static str>,
    /// Exit with status 2 if no etcd is found
    #[arg(long)]
    pub(super) require_etcd: bool,
    /// Exit with status 1 if anything is left unchecked
    #[arg(long)]
    pub(super) fail_on_unchecked: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Fixes")]
pub(super) struct FixArgs {
    /// Rewrite plain manifests where one edit is certain
    #[arg(long)]
    pub(super) fix: bool,
    /// Print the edits of --fix as a diff, and write nothing
    #[arg(long, conflicts_with = "format")]
    pub(super) diff: bool,
    /// Include fixes that may change a member's identity or data directory
    #[arg(long)]
    pub(super) unsafe_fixes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum PlainFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum FailOn {
    Error,
    Warning,
    Never,
}

/// Suggests the nearest id on a typo, and gives the ids to shell completion.
#[derive(Clone)]
struct RuleId;

impl TypedValueParser for RuleId {
    type Value = &'static str;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<&'static str, clap::Error> {
        rules::resolve_id.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(rules::ids().map(PossibleValue::new)))
    }
}
