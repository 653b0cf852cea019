//! Bad input, certificates, signals and start-up.

use std::thread;

use serde_json::json;

use crate::support::{Pair, Review, Server};

const MAX_BODY: usize = 32 << 20;

fn delete() -> Review {
    Review::recorded("statefulset-delete")
}

#[test]
fn what_is_no_review_gets_400_and_the_connection_lives() {
    let server = Server::start(&[]);
    let whole = delete().body();
    let mut connection = server.connect();
    for body in [
        "",
        "{}",
        "null",
        "\"hunter2\"",
        &whole[..whole.len() / 2],
        &"[".repeat(100_000),
        &whole.replace("admission.k8s.io/v1", "admission.k8s.io/v1beta1"),
        &delete().with("uid", "").body(),
        &delete().with("dryRun", "hunter2").body(),
    ] {
        let response = connection.post("/validate", body);
        assert_eq!(response.status, 400, "{response:?}");
        assert!(!response.body.contains("hunter2"));
    }
    assert_eq!(connection.post("/validate", b"\xff\xfe").status, 400);
    assert_eq!(connection.get("/validate").status, 405);
    assert_eq!(connection.get("/other").status, 404);
    assert_eq!(connection.get("/healthz").status, 200);
    let metrics = connection.get("/metrics").body;
    assert!(metrics.contains("etcdlint_refused_requests_total{status=\"400\"} 10\n"));
}

#[test]
fn an_object_that_cannot_be_read_is_allowed_with_a_warning() {
    let server = Server::start(&[]);
    let mut wide = Review::etcd(3);
    wide["spec"]["padding"] = json!(vec![0; 300_000]);
    for object in [json!(null), json!([]), json!({ "metadata": 7 }), wide] {
        let answer = server.review(&Review::create(&object));
        answer.warned("did not check");
    }
}

#[test]
fn an_oversized_body_gets_413_however_it_is_sent() {
    let server = Server::start(&[]);
    let body = vec![b' '; MAX_BODY + 1];
    assert_eq!(server.connect().post("/validate", &body).status, 413);

    let mut announced_only = server.connect();
    announced_only.announce("/validate", 1 << 40);
    assert_eq!(announced_only.receive().status, 413);

    let mut chunked = server.connect();
    chunked.send("POST /validate HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n");
    chunked.send(format!("{:x}\r\n", body.len()));
    chunked.send(&body);
    chunked.send("\r\n0\r\n\r\n");
    assert_eq!(chunked.receive().status, 413);
}

#[test]
fn stalled_clients_starve_nobody() {
    let server = Server::start(&[]);
    let mut stalled: Vec<_> = (0..20).map(|_| server.connect()).collect();
    for connection in &mut stalled {
        connection.announce("/validate", MAX_BODY);
        connection.send(vec![b' '; 100 << 10]);
    }
    server.review(&delete()).silent();
    // Together more than the shared budget, so they get through only by taking turns.
    let large = delete().body() + &" ".repeat(7 << 20);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| delete().answered_by(&server.connect().post("/validate", &large)));
        }
    });
    for connection in &mut stalled {
        assert_eq!(connection.receive().status, 408);
    }
}

#[test]
fn a_new_certificate_is_taken_up_and_a_bad_one_is_not() {
    let server = Server::start(&[]);
    let mut established = server.connect();
    let kept = |cause: &str| {
        server.line(|line| line["cause"].as_str().is_some_and(|c| c.contains(cause)));
        assert_eq!(server.connect().get("/readyz").status, 200);
    };
    let expired = Pair::valid_until(2001);
    server.replace("tls.crt", &expired.certificate);
    kept("no usable key");
    server.replace("tls.key", &expired.key);
    kept("has expired");
    assert_eq!(established.get("/healthz").status, 200);

    let next = Pair::valid_until(2101);
    server.replace("tls.crt", &next.certificate);
    server.replace("tls.key", &next.key);
    server.event("certificate-reloaded");
    assert!(server.connect_trusting(&next).is_ok());
    assert!(server.connect_trusting(&server.pair).is_err());
    let metrics = established.get("/metrics").body;
    assert!(metrics.contains("etcdlint_certificate_expiry_timestamp_seconds 4133980800\n"));
}

#[test]
fn sigterm_finishes_the_request_in_flight() {
    let mut server = Server::start(&[]);
    let body = delete().body();
    let (mut idle, mut busy) = (server.connect(), server.connect());
    idle.get("/healthz");
    busy.send(format!(
        "POST /validate HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        body.len()
    ));
    assert_eq!(busy.receive().status, 100);
    server.terminate();
    server.event("stopping");
    busy.send(&body);
    delete().answered_by(&busy.receive()).silent();
    assert!(server.exit_status().success());
    assert_eq!(server.event("stopped")["drained"], true);
}

#[test]
fn during_the_shutdown_delay_it_is_unready_but_answers() {
    let mut server = Server::start(&["--shutdown-delay=300"]);
    server.terminate();
    server.event("stopping");
    assert_eq!(server.connect().get("/readyz").status, 503);
    assert_eq!(server.connect().get("/healthz").status, 200);
    let response = server.connect().post("/validate", delete().body());
    assert_eq!(response.status, 200);
    assert!(response.head.contains("connection: close"));
    server.terminate();
    assert!(server.exit_status().success());
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let other = Pair::valid_until(2100);
    for (arg, file, message) in [
        (None, ("tls.crt", "text"), "tls.crt holds no PEM"),
        (None, ("tls.key", "text"), "tls.key holds no"),
        (None, ("tls.key", &other.key), "no usable key"),
        (None, (".etcdlint.yaml", "fact: {}"), ".etcdlint.yaml"),
        (Some("--in-cluster"), ("none", ""), "needs a pod"),
        (
            Some("--kubeconfig=k"),
            ("k", "users: hunter2"),
            "k is no kubeconfig",
        ),
    ] {
        let mut server = Server::spawn(arg.as_slice(), &[file]);
        assert_eq!(server.exit_status().code(), Some(2));
        let log = server.log();
        assert!(log.contains(message) && !log.contains("hunter2"), "{log}");
    }
}
