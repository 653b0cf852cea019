//! Accepts TLS connections, and drains them on a signal.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::paced::Paced;
use super::{App, Certificate};
use crate::webhook::log::{Level, Log};

const MAX_CONNECTIONS: usize = 1000;
/// The most that hyper buffers for one connection, and so the limit on headers.
const BUFFER_BYTES: usize = 32 << 10;
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
const DRAIN_TIME: Duration = Duration::from_secs(10);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub(in crate::webhook) struct Server {
    listener: TcpListener,
    tls: TlsAcceptor,
    signals: Signals,
}

impl Server {
    pub(in crate::webhook) async fn bind(
        address: &str,
        certificate: &Arc<Certificate>,
    ) -> Result<Self, String> {
        let mut config = ServerConfig::builder_with_provider(Arc::new(super::cryptography()))
            .with_safe_default_protocol_versions()
            .map_err(|error| format!("cannot set up TLS: {error}"))?
            .with_no_client_auth()
            .with_cert_resolver(Arc::<Certificate>::clone(certificate));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        let signals = Signals::new().map_err(|error| format!("cannot catch signals: {error}"))?;
        let listener = listen(address)
            .await
            .map_err(|error| format!("cannot listen on {address}: {error}"))?;
        Ok(Self {
            listener,
            tls: TlsAcceptor::from(Arc::new(config)),
            signals,
        })
    }

    pub(in crate::webhook) fn address(&self) -> Option<String> {
        Some(self.listener.local_addr().ok()?.to_string())
    }

    /// After a signal it goes on accepting for `delay`: endpoints are updated only after a pod has
    /// been told to stop.
    pub(in crate::webhook) async fn run(mut self, app: Arc<App>, delay: Duration) {
        let (close, closing) = watch::channel(false);
        let accept = accept(
            self.listener,
            self.tls,
            app.router(),
            closing,
            app.log.clone(),
        );
        // A task, since `run` is polled outside the runtime's worker thread.
        let accepting = tokio::spawn(accept);

        self.signals.next().await;
        app.begin_stopping();
        app.log.write(Level::Info, "stopping", &json!({}));
        let _ = timeout(delay, self.signals.next()).await;
        accepting.abort();
        close.send_replace(true);
        let drained = timeout(DRAIN_TIME, close.closed()).await.is_ok();
        let fields = json!({ "drained": drained });
        app.log.write(Level::Info, "stopped", &fields);
    }
}

/// `:PORT` is every address of both families, or of IPv4 where IPv6 is switched off.
async fn listen(address: &str) -> io::Result<TcpListener> {
    let Some(port) = address.strip_prefix(':') else {
        return TcpListener::bind(address).await;
    };
    match TcpListener::bind(format!("[::]:{port}")).await {
        Err(_) => TcpListener::bind(format!("0.0.0.0:{port}")).await,
        bound => bound,
    }
}

async fn accept(
    listener: TcpListener,
    tls: TlsAcceptor,
    router: Router,
    closing: watch::Receiver<bool>,
    log: Log,
) {
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        match listener.accept().await {
            Ok((socket, _)) => {
                let connection = Connection {
                    tls: tls.clone(),
                    router: router.clone(),
                    closing: closing.clone(),
                    log: log.clone(),
                    _slot: slot,
                };
                tokio::spawn(connection.serve(socket));
            }
            Err(error) => {
                let fields = json!({ "cause": error.to_string() });
                log.write(Level::Warning, "accept-failed", &fields);
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

struct Connection {
    tls: TlsAcceptor,
    router: Router,
    /// Holding this is what makes the drain wait for the connection.
    closing: watch::Receiver<bool>,
    log: Log,
    _slot: OwnedSemaphorePermit,
}

impl Connection {
    async fn serve(mut self, socket: TcpStream) {
        // Only latency depends on it.
        let _ = socket.set_nodelay(true);
        let stream = match timeout(HANDSHAKE_TIME, self.tls.accept(socket)).await {
            Ok(Ok(stream)) => stream,
            // A wrong `caBundle` shows nowhere else: under `Ignore` every write just succeeds.
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                let fields = json!({ "cause": error.to_string() });
                return self.log.write(Level::Warning, "handshake-failed", &fields);
            }
            _ => return,
        };
        let mut http = pin!(
            http1::Builder::new()
                .max_buf_size(BUFFER_BYTES)
                .serve_connection(
                    TokioIo::new(Paced::new(stream)),
                    TowerToHyperService::new(self.router),
                )
        );
        // A connection's errors are its client's doing, and end nothing else.
        tokio::select! {
            biased;
            _ = http.as_mut() => return,
            _ = self.closing.changed() => http.as_mut().graceful_shutdown(),
        }
        let _ = http.await;
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self([terminate, signal(SignalKind::interrupt())?]))
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
