"""Certificates, stops and outages."""

import contextlib
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from e2e.cluster import Answer
from e2e.kubelet import WebhookPod
from e2e.manifests import etcd
from e2e.release import DENIED, NAMESPACE, Release
from e2e.tenant import admitted
from support.certificates import Authority
from support.sandbox import wait_until

CLIENTS = 4
HOST = f"etcdlint.{NAMESPACE}.svc"


@contextlib.contextmanager
def losing_no_request(release: Release) -> Iterator[None]:
    """Sends faulty workloads throughout, and fails unless the webhook denies every one."""
    stop = threading.Event()
    answers: list[Answer] = []

    def send() -> None:
        while not stop.wait(0.02):
            answers.append(release.try_faulty())

    def let_some_pass() -> None:
        target = len(answers) + 5 * CLIENTS
        wait_until(lambda: len(answers) > target, "more requests")

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(send) for _ in range(CLIENTS)]
        try:
            let_some_pass()
            yield
            let_some_pass()
        finally:
            stop.set()
    for client in clients:
        client.result()
    lost = sum(DENIED not in answer.body.get("message", "") for answer in answers)
    assert lost == 0, f"of {len(answers)}"


def served_certificate(pod: WebhookPod) -> bytes | None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with context.wrap_socket(pod.host.connect("127.0.0.1", 8443)) as connection:
        return connection.getpeercert(binary_form=True)


def stored_certificate(release: Release) -> object:
    return release.cluster.call("GET", f"/api/v1/namespaces/{NAMESPACE}/secrets/etcdlint-tls")["data"]


def test_a_rotation_and_a_restart_under_load_lose_no_request(changed_release):
    release = changed_release
    first = stored_certificate(release)
    release.upgrade({})
    assert stored_certificate(release) == first

    pods = list(release.kubelet.webhook_pods.values())
    old = served_certificate(pods[0])
    with losing_no_request(release):
        release.upgrade({"certificate": {"generation": 2}})
        for pod in pods:
            pod.sync_volumes()
        wait_until(lambda: old not in map(served_certificate, pods), "the new certificate")
        assert list(release.kubelet.webhook_pods.values()) == pods

        # New pods also force new handshakes on the API server, which keeps its connections.
        release.cluster.run("kubectl", "-n", NAMESPACE, "rollout", "restart", "deployment/etcdlint")
        release.wait_for_pods()
    assert [release.kubelet.exit_statuses[pod.name] for pod in pods] == [0, 0]


def test_a_supplied_secret_serves_without_cluster_reads(changed_release):
    cluster, authority = changed_release.cluster, Authority()
    pair = authority.issue("etcdlint", [HOST])
    secret = {"metadata": {"name": "own"}, "stringData": {"tls.crt": pair.certificate, "tls.key": pair.key}}
    cluster.call("POST", f"/api/v1/namespaces/{NAMESPACE}/secrets", secret)
    certificate = {"source": "secret", "secretName": "own", "caBundle": authority.certificate}
    changed_release.upgrade({"certificate": certificate, "clusterReads": False})
    changed_release.wait_until_denying()
    assert cluster.attempt("kubectl", "get", "clusterrole/etcdlint").status == 1


def test_with_the_server_down_nothing_is_blocked(tenant, changed_release):
    changed_release.upgrade({"replicas": 0})
    admitted(tenant.apply(etcd(tenant.namespace, domain="cluster.local")))
    admitted(tenant.kubectl("scale", "statefulset/etcd", "--replicas=5"))
    tenant.wait_for(readyReplicas=5)


def test_failing_closed_stops_only_changes_to_etcd(tenant, changed_release):
    admitted(tenant.apply(etcd(tenant.namespace)))
    changed_release.upgrade({"replicas": 0, "webhook": {"failurePolicy": "Fail"}})
    upgrade = etcd(tenant.namespace, version="3.5.22")
    wait_until(lambda: "failed calling webhook" in tenant.apply(upgrade, "--dry-run=server").output, "a refusal")

    admitted(tenant.kubectl("create", "deployment", "web", "--image=nginx"))
    admitted(tenant.kubectl("run", "shell", "--image=busybox"))
    admitted(tenant.kubectl("label", "statefulset/etcd", "team=storage"))
    admitted(tenant.kubectl("scale", "statefulset/etcd", "--replicas=4"))
    tenant.wait_for(readyReplicas=4)
    for exempt in ("kube-system", NAMESPACE):
        admitted(tenant.kubectl("-n", exempt, "create", "deployment", "etcd", "--image=etcd", "--dry-run=server"))
    admitted(tenant.kubectl("label", "namespace", tenant.namespace, "etcdlint/mode=warn"))
    admitted(tenant.apply(upgrade))


def test_the_service_account_reads_all_it_needs_but_no_secret(tenant, release):
    admitted(tenant.apply(etcd(tenant.namespace)))

    def decisions() -> list[str]:
        logs = "".join(pod.process.log() for pod in release.kubelet.webhook_pods.values())
        return [line for line in logs.splitlines() if f'"namespace":"{tenant.namespace}"' in line]

    (line,) = wait_until(decisions, "the decision's log line")
    assert '"reason":"judged"' in line
    assert '"failed_reads":[]' in line
    for verb, resource in (("get", "secrets"), ("list", "secrets"), ("list", "configmaps"), ("patch", "statefulsets")):
        answer = tenant.kubectl("auth", "can-i", verb, resource, f"--as=system:serviceaccount:{NAMESPACE}:etcdlint")
        assert answer.output.strip() == "no"
