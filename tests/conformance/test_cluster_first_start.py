"""The examples whose fault shows at the first start, on real etcd."""

from conformance.kube.cluster import deploy
from conformance.outcomes import assert_exits, assert_fix_works, assert_logs, assert_stalled, reproduces

EXITS = {
    "peer-url-mismatch": "but missing from --initial-advertise-peer-urls",
    "duplicate-member": "has duplicate url",
    "state-existing-on-fresh-install": "cannot fetch cluster info from peer urls",
    "unknown-flag": "flag provided but not defined: -enable-v2",
    "invalid-flag-value": 'invalid value "8Gi" for flag -quota-backend-bytes: parse error',
    "invalid-url": "URL address does not have the form",
    "listen-url-not-ip": "expected IP in URL for binding (http://etcd:2379)",
    "flag-env-conflict": "conflicting environment variable is shadowed by corresponding command-line flag",
    "conflicting-flags": "--election-timeout[1000ms] should be at least as 5 times as --heartbeat-interval[500ms]",
    "port-collision": "listen tcp 127.0.0.1:2379: bind: address already in use",
    "unexpanded-variable": 'invalid character "{" in host name',
    "data-dir-not-writable": "cannot access data directory: mkdir default.etcd: permission denied",
    "tls-incomplete": "TLS key/cert (--cert-file, --key-file) must be provided for client url",
    "file-not-mounted": "open /etc/etcd/tls.crt: no such file or directory",
}
"""What every member says as it exits."""
STALLS = {
    "members-disagree": (3, "request cluster ID mismatch"),
    "quorum-unreachable": (1, "failed to publish local member to cluster through raft"),
    "ordered-ready-deadlock": (1, "failed to publish local member to cluster through raft"),
    "cluster-domain-mismatch": (3, "no such host"),
    "peer-name-unresolvable": (3, "no such host"),
    "headless-hides-unready-pods": (3, "no such host"),
    "advertised-url-unreachable": (3, "connection refused"),
}
"""How many pods run, and what one of them logs."""


@reproduces(*EXITS)
def test_every_member_exits(page):
    with deploy(page.failing) as cluster:
        assert_exits(cluster, page, EXITS[page.id])
    assert_fix_works(page, secure=page.family == "tls")


@reproduces(*STALLS)
def test_no_cluster_forms(page):
    pods, message = STALLS[page.id]
    with deploy(page.failing) as cluster:
        assert_logs(cluster, page, message)
        assert len(cluster.pods) == pods
        assert_stalled(cluster)
        assert set(cluster.pods) == {f"etcd-{ordinal}" for ordinal in range(pods)}
    assert_fix_works(page)
