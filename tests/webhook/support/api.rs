//! A stand-in for the API server, which can forbid and stall.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::Server;
use super::client::read_head;

#[derive(Default)]
struct State {
    /// By the path's last segments. `None` never answers.
    replies: HashMap<String, Option<(u16, Value)>>,
    paths: Vec<String>,
}

/// Whatever is not set is 404.
#[derive(Clone, Default)]
pub(crate) struct Api(Arc<Mutex<State>>);

impl Api {
    /// A webhook that reads from a new stand-in.
    pub(crate) fn with_webhook() -> (Self, Server) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let kubeconfig = json!({
            "current-context": "test",
            "contexts": [{ "name": "test", "context": { "cluster": "test" } }],
            "clusters": [{
                "name": "test",
                "cluster": { "server": format!("http://{}", listener.local_addr().unwrap()) },
            }],
        });
        let api = Self::default();
        let serving = api.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let api = serving.clone();
                thread::spawn(move || api.serve(&socket));
            }
        });
        let files = [("kubeconfig", &*kubeconfig.to_string())];
        let server = Server::start_with(&["--kubeconfig=kubeconfig"], &files);
        (api, server)
    }

    fn reply(&self, path: &str, reply: Option<(u16, Value)>) {
        let replies = &mut self.0.lock().unwrap().replies;
        replies.insert(format!("/{path}"), reply);
    }

    pub(crate) fn set(&self, path: &str, object: Value) {
        self.reply(path, Some((200, object)));
    }

    pub(crate) fn list(&self, path: &str, items: &[Value]) {
        self.set(path, json!({ "metadata": {}, "items": items }));
    }

    pub(crate) fn forbid(&self, path: &str) {
        self.reply(path, Some((403, json!({ "kind": "Status" }))));
    }

    pub(crate) fn stall(&self, path: &str) {
        self.reply(path, None);
    }

    /// The paths that were asked for.
    pub(crate) fn paths(&self) -> Vec<String> {
        self.0.lock().unwrap().paths.clone()
    }

    fn serve(&self, mut socket: &TcpStream) {
        let mut requests = BufReader::new(socket);
        while let Some(head) = read_head(&mut requests) {
            let path = head.split([' ', '?']).nth(1).unwrap();
            let mut state = self.0.lock().unwrap();
            state.paths.push(path.to_owned());
            let found = state.replies.iter().find(|(end, _)| path.ends_with(*end));
            let reply = found.map_or(Some((404, json!({}))), |(_, reply)| reply.clone());
            drop(state);
            if let Some((status, body)) = reply {
                let body = body.to_string();
                let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}", body.len());
                let _ = socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
            }
        }
    }
}
