//! The binary under test.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, thread};

use rustls::pki_types::CertificateDer;
use serde_json::Value;
use tempfile::TempDir;

use super::review::Answer;
use super::{Connection, Review};

/// A self-signed certificate for `localhost`.
pub(crate) struct Pair {
    pub(crate) der: CertificateDer<'static>,
    pub(crate) certificate: String,
    pub(crate) key: String,
}

impl Pair {
    pub(crate) fn valid_until(year: i32) -> Self {
        let key = rcgen::KeyPair::generate().unwrap();
        let mut params = rcgen::CertificateParams::new(["localhost".to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        let certificate = params.self_signed(&key).unwrap();
        Self {
            der: certificate.der().clone(),
            certificate: certificate.pem(),
            key: key.serialize_pem(),
        }
    }
}

pub(crate) struct Server {
    child: Child,
    directory: TempDir,
    pub(crate) pair: Pair,
}

impl Server {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::start_with(args, &[])
    }

    /// `files` go into the server's working directory.
    pub(crate) fn start_with(args: &[&str], files: &[(&str, &str)]) -> Self {
        let server = Self::spawn(args, files);
        server.event("listening");
        server
    }

    pub(crate) fn spawn(args: &[&str], files: &[(&str, &str)]) -> Self {
        let (directory, pair) = (TempDir::new().unwrap(), Pair::valid_until(2100));
        let own = [("tls.crt", &*pair.certificate), ("tls.key", &*pair.key)];
        for (name, text) in own.iter().chain(files) {
            fs::write(directory.path().join(name), text).unwrap();
        }
        let child = Command::new(env!("CARGO_BIN_EXE_etcdlint"))
            .args(["serve", "--listen=127.0.0.1:0"])
            .args(["--tls-cert=tls.crt", "--tls-key=tls.key"])
            .args(args)
            .env_clear()
            .current_dir(&directory)
            .stderr(File::create(directory.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        Self {
            child,
            directory,
            pair,
        }
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    pub(crate) fn replace(&self, name: &str, text: &str) {
        fs::write(self.path("new"), text).unwrap();
        fs::rename(self.path("new"), self.path(name)).unwrap();
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    /// Waits for a log line that `wanted` accepts.
    pub(crate) fn line(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let found = poll(|| {
            let log = self.log();
            let mut lines = log.lines().filter_map(|l| serde_json::from_str(l).ok());
            lines.find(&wanted)
        });
        found.unwrap_or_else(|| panic!("no such line in:\n{}", self.log()))
    }

    pub(crate) fn event(&self, name: &str) -> Value {
        self.line(|line| line["event"] == name)
    }

    fn address(&self) -> SocketAddr {
        let line = self.event("listening");
        line["address"].as_str().unwrap().parse().unwrap()
    }

    pub(crate) fn connect_trusting(&self, pair: &Pair) -> io::Result<Connection> {
        Connection::open(self.address(), &pair.der)
    }

    pub(crate) fn connect(&self) -> Connection {
        self.connect_trusting(&self.pair).unwrap()
    }

    pub(crate) fn review(&self, review: &Review) -> Answer {
        review.answered_by(&self.connect().post("/validate", review.body()))
    }

    pub(crate) fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id());
        let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
    }

    pub(crate) fn exit_status(&mut self) -> ExitStatus {
        poll(|| self.child.try_wait().unwrap()).expect("the server did not exit")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn poll<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let result = attempt();
        if result.is_some() || Instant::now() > deadline {
            return result;
        }
        thread::sleep(Duration::from_millis(10));
    }
}
