"""The examples of the rules on settings, TLS and storage, on real etcd."""

import re
from dataclasses import replace

from conformance.kube.cluster import Cluster, deploy
from conformance.outcomes import (
    KEY,
    VALUE,
    assert_exits,
    assert_fix_works,
    assert_logs,
    assert_stalled,
    assert_works,
    reproduces,
    working,
)
from support.examples import Example


@reproduces("ignored-setting")
def test_a_flag_beside_a_config_file_has_no_effect(page):
    with working(page.failing) as cluster:
        assert_logs(cluster, page, "other configuration command line flags and environment variables will be ignored")
        assert quota(cluster) == 2 << 30
    with working(page.fixed) as cluster:
        assert quota(cluster) == 4 << 30


@reproduces("deprecated-flag")
def test_only_the_next_minor_version_refuses_the_flag(page):
    with working(page.failing), deploy(on_next_minor(page.failing)) as upgraded:
        assert_exits(upgraded, page, "flag provided but not defined: -experimental-initial-corrupt-check")
    with working(page.fixed), working(on_next_minor(page.fixed)) as upgraded:
        assert upgraded.pods["etcd"].template.series == "3.7"


@reproduces("tls-ineffective", "plaintext-traffic")
def test_a_client_without_a_certificate_reads_the_data(page):
    with working(page.failing) as cluster:
        assert cluster.read(cluster.pods["etcd"], KEY) == VALUE
    with working(page.fixed, secure=True) as cluster:
        pod = cluster.pods["etcd"]
        assert cluster.etcdctl(pod, "get", KEY) is None
        assert pod.host.request("https://127.0.0.1:2379/version").status == 0


@reproduces("certificate-name-mismatch")
def test_members_reject_each_others_certificates(page):
    with deploy(page.failing) as cluster:
        assert_logs(cluster, page, "x509: certificate is valid for *.db.svc, not etcd-1.etcd.db.svc")
        assert_stalled(cluster)
    with deploy(page.with_role("fails")[1]) as cluster:
        assert_logs(cluster, page, "does not match any of DNSNames")
        assert_stalled(cluster)
    assert_fix_works(page)


@reproduces("data-not-persistent")
def test_a_replaced_member_cannot_rejoin(page):
    with working(page.failing) as cluster:
        cluster.replace("etcd-2")
        assert_exits(cluster, page, "has already been bootstrapped", ["etcd-2"])
    with working(page.fixed) as cluster:
        cluster.replace()
        assert_works(cluster)


def quota(cluster: Cluster) -> float:
    metrics = cluster.pods["etcd"].host.request("http://127.0.0.1:2379/metrics", seconds=60).body
    (value,) = re.findall(r"^etcd_server_quota_backend_bytes (\S+)$", metrics, re.MULTILINE)
    return float(value)


def on_next_minor(example: Example) -> Example:
    return replace(example, files={name: text.replace(":v3.6.", ":v3.7.") for name, text in example.files.items()})
