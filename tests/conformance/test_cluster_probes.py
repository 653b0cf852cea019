"""The probe rules' examples, on real etcd."""

from conformance.kube.cluster import deploy
from conformance.outcomes import (
    KEY,
    VALUE,
    assert_fix_works,
    assert_logs,
    assert_probe_fails,
    assert_stalled,
    reproduces,
    working,
)


@reproduces("probe-tls-mismatch")
def test_the_kubelet_has_no_client_certificate(page):
    with deploy(page.failing) as cluster:
        cluster.until_rolled_out()
        cluster.ask(cluster.pods["etcd"], "put", KEY, VALUE, secure=True)
        assert cluster.pods["etcd"].probe_failure("livenessProbe")
        assert_logs(cluster, page, "tls: client didn't provide a certificate")
    assert_fix_works(page, secure=True)


@reproduces("probe-target-not-listening")
def test_the_kubelet_cannot_reach_the_loopback_of_a_pod(page):
    with deploy(page.failing) as cluster:
        cluster.until_rolled_out()
        inside = cluster.pods["etcd"].host
        cluster.until(lambda: inside.request("http://127.0.0.1:2381/livez").status == 200, "a live member")
        assert_probe_fails(cluster, "livenessProbe", "Connection refused")
    assert_fix_works(page)


@reproduces("probe-unsupported")
def test_a_healthy_member_does_not_serve_the_path(page):
    with deploy(page.failing) as cluster:
        cluster.until_rolled_out()
        cluster.ask(cluster.pods["etcd"], "put", KEY, VALUE)
        assert_probe_fails(cluster, "readinessProbe", "statuscode: 404")
    assert_fix_works(page)


@reproduces("liveness-depends-on-quorum")
def test_the_survivor_of_an_outage_fails_its_liveness_probe(page):
    with working(page.failing) as cluster:
        cluster.hold_down("etcd-1", "etcd-2")
        assert_probe_fails(cluster, "livenessProbe", "statuscode: 503")
    with working(page.fixed) as cluster:
        cluster.hold_down("etcd-1", "etcd-2")
        assert_stalled(cluster)
        cluster.until(lambda: not cluster.pods["etcd-0"].probe_failure("livenessProbe"), "liveness to pass")
