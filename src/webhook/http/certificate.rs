//! The serving certificate, which follows its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use serde_json::json;
use x509_cert::der::Decode;

use crate::webhook::log::{Level, Log};
use crate::webhook::metrics::Metrics;

/// Contents are polled: the kubelet swaps a symlink, which file watches tend to miss.
const POLL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(in crate::webhook) struct Certificate {
    files: Files,
    first_read: Pem,
    current: RwLock<Arc<CertifiedKey>>,
}

#[derive(Clone, Debug)]
struct Files {
    chain: PathBuf,
    key: PathBuf,
}

#[derive(Clone, PartialEq)]
struct Pem {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl std::fmt::Debug for Pem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pem").finish_non_exhaustive()
    }
}

struct Pair {
    key: Arc<CertifiedKey>,
    /// In seconds since 1970.
    expires: i64,
}

impl Files {
    fn read(&self) -> Result<Pem, String> {
        let read = |path: &Path| {
            fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        Ok(Pem {
            chain: read(&self.chain)?,
            key: read(&self.key)?,
        })
    }

    fn parse(&self, pem: &Pem) -> Result<Pair, String> {
        let (chain_file, key_file) = (self.chain.display(), self.key.display());
        let chain = CertificateDer::pem_slice_iter(&pem.chain).collect::<Result<Vec<_>, _>>();
        let chain = chain.unwrap_or_default();
        let leaf = chain
            .first()
            .and_then(|leaf| x509_cert::Certificate::from_der(leaf).ok())
            .ok_or_else(|| format!("{chain_file} holds no PEM certificate"))?;
        let key = PrivateKeyDer::from_pem_slice(&pem.key)
            .map_err(|_| format!("{key_file} holds no unencrypted PEM private key"))?;
        let key = CertifiedKey::from_der(chain, key, &super::cryptography())
            .map_err(|error| format!("{key_file} is no usable key for {chain_file}: {error}"))?;
        let expires = leaf.tbs_certificate().validity().not_after;
        Ok(Pair {
            key: Arc::new(key),
            expires: i64::try_from(expires.to_unix_duration().as_secs()).unwrap_or(i64::MAX),
        })
    }

    fn parse_replacement(&self, pem: &Pem) -> Result<Pair, String> {
        let pair = self.parse(pem)?;
        if pair.expires < Timestamp::now().as_second() {
            return Err(format!("{} has expired", self.chain.display()));
        }
        Ok(pair)
    }
}

impl Certificate {
    pub(in crate::webhook) fn load(
        chain: PathBuf,
        key: PathBuf,
        metrics: &Metrics,
    ) -> Result<Arc<Self>, String> {
        let files = Files { chain, key };
        let first_read = files.read()?;
        let pair = files.parse(&first_read)?;
        metrics.certificate_expiry.set(pair.expires);
        Ok(Arc::new(Self {
            files,
            first_read,
            current: RwLock::new(pair.key),
        }))
    }

    /// Takes up each new pair that is usable, and reports each other one once.
    pub(in crate::webhook) async fn watch(self: Arc<Self>, metrics: Arc<Metrics>, log: Log) {
        let mut seen = Ok(self.first_read.clone());
        loop {
            tokio::time::sleep(POLL).await;
            let files = self.files.clone();
            let Ok(read) = tokio::task::spawn_blocking(move || files.read()).await else {
                return;
            };
            if read == seen {
                continue;
            }
            seen = read.clone();
            match read.and_then(|pem| self.files.parse_replacement(&pem)) {
                Ok(pair) => {
                    *self.current.write().unwrap_or_else(PoisonError::into_inner) = pair.key;
                    metrics.certificate_expiry.set(pair.expires);
                    let fields = json!({ "expires": pair.expires });
                    log.write(Level::Info, "certificate-reloaded", &fields);
                }
                Err(cause) => {
                    metrics.failed_reloads.inc();
                    let fields = json!({ "cause": cause });
                    log.write(Level::Warning, "certificate-kept", &fields);
                }
            }
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let current = self.current.read().unwrap_or_else(PoisonError::into_inner);
        Some(Arc::clone(&current))
    }
}
