"""What each listener answers to a probe, in each state of a member."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.configuration import TLS_DIR
from conformance.members import Member, members, running
from conformance.start_up import READY, install_tls_files
from support.sandbox import ETCDCTL, wait_until

CLIENT, PEER, METRICS = 2379, 2380, 2381
NO_ANSWER = 0


def statuses(member: Member, port: int, paths: list[str], seconds: float = 20) -> dict[str, int]:
    with ThreadPoolExecutor() as pool:
        return dict(zip(paths, pool.map(lambda path: member.get(path, port, seconds).status, paths), strict=True))


def check(member: Member, port: int, series: str, expected: dict[str, int], on_3_4: dict[str, int]) -> None:
    """Debian's 3.4 predates /livez, /readyz and `serializable`; `on_3_4` holds any other difference."""
    if series == "3.4":
        expected = {
            path: 404 if path in ("/livez", "/readyz") else status for path, status in expected.items()
        } | on_3_4
    assert statuses(member, port, list(expected)) == expected


def grpc_is_serving(member: Member, port: int) -> bool:
    """Calls the gRPC health service, as a kubelet's `grpc` probe does."""

    def frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
        return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload

    headers = [b":method", b"POST", b":scheme", b"http", b":path", b"/grpc.health.v1.Health/Check"]
    headers += [b":authority", b"etcd", b"content-type", b"application/grpc"]
    block = b"".join(bytes(1 - index % 2) + bytes([len(text)]) + text for index, text in enumerate(headers))
    call = frame(4, 0, 0, b"") + frame(1, 4, 1, block) + frame(0, 1, 1, bytes(5))
    received = b""
    with member.host.connect("127.0.0.1", port, seconds=3) as connection:
        try:
            connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + call)
            while chunk := connection.recv(4096):
                received += chunk
                if b"\x00\x00\x00\x00\x02\x08\x01" in received:
                    return True
        except OSError:
            pass
    return False


def test_what_each_listener_serves(series):
    health = {"/health": 200, "/livez": 200, "/readyz": 200, "/metrics": 200}
    with running(1, series) as [member]:
        check(member, CLIENT, series, health | {"/version": 200, "/healthz": 404, "/": 404}, {})
        check(member, METRICS, series, health | {"/version": 404, "/healthz": 404, "/": 404}, {})
        check(member, PEER, series, dict.fromkeys(health, 404) | {"/version": 200}, {})
        assert grpc_is_serving(member, CLIENT)
        assert not grpc_is_serving(member, METRICS)
        assert grpc_is_serving(member, PEER) == (series < "3.6")

        member.etcdctl("user", "add", "root:word")
        member.etcdctl("auth", "enable")
        check(member, CLIENT, series, health, {})


@pytest.mark.parametrize("series", ["3.5", "3.6", "3.7"])
def test_a_separate_http_listener_takes_http_from_the_client_port(series):
    with members(1) as [member]:
        member.start(series, "--listen-client-http-urls=http://0.0.0.0:2382")
        wait_until(lambda: member.get("/health", 2382).status == 200, "health on the HTTP port")
        assert member.get("/health").status == NO_ANSWER
        assert grpc_is_serving(member, CLIENT)


def test_without_a_quorum(series):
    alive = {"/metrics": 200, "/health": 503, "/health?serializable=true": 200, "/livez": 200, "/readyz": 503}
    alive["/health?exclude=NOSPACE"] = 503
    needs_a_leader = {"/health?serializable=true": 503}
    with members(2) as [first, second]:
        first.start(series)
        wait_until(lambda: first.get("/metrics", METRICS).status == 200, "the metrics port")
        check(first, METRICS, series, alive, needs_a_leader)
        assert statuses(first, CLIENT, list(alive), seconds=2) == dict.fromkeys(alive, NO_ANSWER)
        assert not grpc_is_serving(first, CLIENT)

        second.start(series)
        assert first.comes_up()
        second.process.kill()
        wait_until(lambda: "etcd_server_has_leader 0" in first.get("/metrics").body, "the loss of the leader")
        check(first, CLIENT, series, alive, needs_a_leader)
        assert grpc_is_serving(first, CLIENT)


def test_with_a_full_database(series):
    full = {"/health": 503, "/health?serializable=true": 503, "/health?exclude=NOSPACE": 200}
    with running(1, series, "--quota-backend-bytes=1") as [member]:
        assert "database space exceeded" in member.host.run([ETCDCTL, "put", "key", "value"])[1]
        check(member, CLIENT, series, full | {"/livez": 200, "/readyz": 200}, {})
        assert grpc_is_serving(member, CLIENT)


@pytest.mark.parametrize("series", ["3.5", "3.6", "3.7"])
def test_a_learner_is_not_ready(series):
    with members(2) as [first, learner]:
        first.start(series, f"--initial-cluster=etcd-0=http://{first.host.address}:2380")
        assert first.comes_up()
        first.etcdctl("member", "add", "etcd-1", "--learner", f"--peer-urls=http://{learner.host.address}:2380")
        learner.start(series, "--initial-cluster-state=existing")
        wait_until(lambda: learner.get("/livez").status == 200, "the learner")
        assert learner.get("/readyz").status == 503


CERTIFICATE = [f"--cert-file={TLS_DIR}/server.crt", f"--key-file={TLS_DIR}/server.key"]
CA = f"--trusted-ca-file={TLS_DIR}/ca.crt"


@pytest.mark.parametrize(
    ("args", "status"),
    [
        pytest.param(CERTIFICATE, 200, id="certificate-only"),
        pytest.param([*CERTIFICATE, "--client-cert-auth"], NO_ANSWER, id="client-cert-auth"),
        pytest.param([*CERTIFICATE, CA, "--client-cert-auth=false"], NO_ANSWER, id="trusted-ca-alone"),
        pytest.param(["--auto-tls", CA, "--client-cert-auth"], 200, id="auto-tls"),
    ],
)
def test_a_probe_with_no_client_certificate(series, args, status):
    listeners = [
        "--listen-client-urls=https://0.0.0.0:2379",
        "--listen-metrics-urls=http://0.0.0.0:2381,https://[::]:2382",
    ]
    with members(1) as [member]:
        install_tls_files(member.host)
        member.start(series, *listeners, *args)
        wait_until(lambda: READY in member.process.log() and member.get("/health", METRICS).status == 200, "health")
        assert member.host.request("https://127.0.0.1:2379/health").status == status
        assert member.host.request("https://127.0.0.1:2382/health").status == status
        assert member.get("/health", CLIENT).status != 200
        assert member.host.request("https://127.0.0.1:2381/health").status == NO_ANSWER
