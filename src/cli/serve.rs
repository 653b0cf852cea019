//! `etcdlint serve`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::{Outcome, Status};
use crate::config::{Config, parse_domain};
use crate::webhook::{self, Access, Mode, Options};

pub(super) const EXAMPLES: &str = "\
Examples:
  etcdlint serve --tls-cert tls.crt --tls-key tls.key --in-cluster
  etcdlint serve --tls-cert tls.crt --tls-key tls.key --listen 127.0.0.1:8443 --mode warn";

#[derive(Debug, Args)]
pub(super) struct ServeArgs {
    /// Where to listen: HOST:PORT, or :PORT for every address
    #[arg(long, value_name = "ADDR", default_value = ":8443")]
    listen: String,
    /// The PEM certificate chain; reloaded when it changes
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// Its PEM private key
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    /// What an error does to a request
    #[arg(long, default_value = "enforce")]
    mode: Mode,
    /// Read the objects around an etcd workload with the pod's service account
    #[arg(long)]
    in_cluster: bool,
    /// Read them with this kubeconfig instead
    #[arg(long, value_name = "FILE", conflicts_with = "in_cluster")]
    kubeconfig: Option<PathBuf>,
    /// The cluster's DNS domain (repeatable) [default: the config file's, else the pod's]
    #[arg(long, value_name = "DOMAIN", value_parser = parse_domain)]
    cluster_domain: Vec<String>,
    /// The config file [default: .etcdlint.yaml here or in a directory above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Let the etcdlint/ignore annotation silence nothing
    #[arg(long)]
    no_ignore_annotation: bool,
    /// How long to go on serving after SIGTERM, while endpoints are updated
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    shutdown_delay: u16,
}

pub(super) fn run(args: ServeArgs) -> Outcome {
    let path = args.config.or_else(Config::find);
    let config = path.map(|path| Config::load(&path)).transpose()?;
    let mut settings = config.unwrap_or_default().settings;
    // The file may be shared with `check`, but requests have no path and are not all installs.
    settings.overrides.clear();
    settings.facts.fresh_install = false;
    settings.policy.annotations_off |= args.no_ignore_annotation;
    if !args.cluster_domain.is_empty() {
        settings.facts.cluster_domains = args.cluster_domain;
    }
    let in_cluster = args.in_cluster.then_some(Access::InCluster);
    webhook::serve(Options {
        listen: args.listen,
        tls_cert: args.tls_cert,
        tls_key: args.tls_key,
        mode: args.mode,
        access: args.kubeconfig.map(Access::Kubeconfig).or(in_cluster),
        shutdown_delay: Duration::from_secs(args.shutdown_delay.into()),
        settings,
    })?;
    Ok(Status::Clean)
}
