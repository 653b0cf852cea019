//! The validating admission webhook: `http` carries reviews, `admission` decides them.

mod admission;
mod cluster;
mod domain;
#[cfg(fuzzing)]
pub(crate) mod fuzz;
mod http;
mod log;
mod metrics;

use std::error::Error;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

pub(crate) use admission::Mode;
pub(crate) use cluster::Access;

use self::admission::{Judge, Reviewer};
use self::cluster::Cluster;
use self::http::{App, Certificate, Server};
use self::log::{Level, Log};
use self::metrics::Metrics;
use crate::engine::Settings;

/// As much as the main thread of the command line has, so both take the same nesting.
const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Options {
    pub(crate) listen: String,
    pub(crate) tls_cert: PathBuf,
    pub(crate) tls_key: PathBuf,
    pub(crate) mode: Mode,
    pub(crate) access: Option<Access>,
    pub(crate) shutdown_delay: Duration,
    pub(crate) settings: Settings,
}

/// Serves until SIGTERM or SIGINT. The error says why the server could not start.
pub(crate) fn serve(options: Options) -> Result<(), String> {
    let metrics = Arc::new(Metrics::new());
    let (log, writer) = Log::start(&metrics).map_err(no_threads)?;
    log.report_panics();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(no_threads)?;
    let result = runtime.block_on(run(options, metrics, log));
    runtime.shutdown_background();
    writer.finish();
    result
}

async fn run(options: Options, metrics: Arc<Metrics>, log: Log) -> Result<(), String> {
    let certificate = Certificate::load(options.tls_cert, options.tls_key, &metrics)?;
    let cluster = match &options.access {
        Some(access) => Some(Cluster::connect(access).await?),
        None => None,
    };
    let mut settings = options.settings;
    // A kubeconfig may point at another cluster than the one this pod runs in.
    let elsewhere = matches!(options.access, Some(Access::Kubeconfig(_)));
    if settings.facts.cluster_domains.is_empty() && !elsewhere {
        settings.facts.cluster_domains.extend(domain::of_this_pod());
    }

    let server = Server::bind(&options.listen, &certificate).await?;
    log.write(
        Level::Info,
        "listening",
        &serde_json::json!({
            "address": server.address(),
            "mode": options.mode,
            "cluster_domains": settings.facts.cluster_domains,
            "cluster_reads": cluster.is_some(),
            "version": env!("CARGO_PKG_VERSION"),
        }),
    );
    tokio::spawn(certificate.watch(Arc::clone(&metrics), log.clone()));

    let threads = thread::available_parallelism().map_or(2, NonZero::get);
    let reviewer =
        Reviewer::new(Judge::new(settings), cluster, threads.clamp(2, 4)).map_err(no_threads)?;
    let app = App::new(reviewer, options.mode, metrics, log);
    server.run(app, options.shutdown_delay).await;
    Ok(())
}

fn no_threads(error: io::Error) -> String {
    format!("cannot start a thread: {error}")
}

/// An error with its causes, which is where client libraries keep the useful part.
fn with_causes(error: &dyn Error) -> String {
    let mut text = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        let cause_text = cause.to_string();
        if !text.contains(&cause_text) {
            text = format!("{text}: {cause_text}");
        }
        source = cause.source();
    }
    text
}
