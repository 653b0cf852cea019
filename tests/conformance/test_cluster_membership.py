"""The membership rules' examples, on real etcd."""

from collections.abc import Iterator
from contextlib import contextmanager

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
from support.examples import Example, Page


@reproduces("local-member-missing")
def test_unlisted_members_exit(page):
    with deploy(page.failing) as cluster:
        assert_exits(cluster, page, "couldn't find local name", ["etcd-3", "etcd-4"])
    assert_fix_works(page)


@reproduces("replicas-without-clustering")
def test_each_replica_has_its_own_data(page):
    with deploy(page.failing) as cluster:
        cluster.until_rolled_out()
        cluster.ask(cluster.pods["etcd-0"], "put", KEY, VALUE)
        assert [cluster.read(pod, KEY) for pod in cluster.pods.values()] == [VALUE, "", ""]
    assert_fix_works(page)


@reproduces("state-new-on-join")
def test_an_announced_member_joins_only_with_state_existing(page):
    announce = ("etcd-3", "http://etcd-3.etcd:2380")
    with working(page.failing) as cluster:
        cluster.add_member(cluster.pods["etcd-0"], *announce)
        cluster.apply(page.failing.files)
        assert_logs(cluster, page, "request cluster ID mismatch")
        assert_stalled(cluster, ["etcd-3"])
    with working(page.fixed) as cluster:
        cluster.add_member(cluster.pods["etcd-0"], *announce)
        cluster.apply(page.fixed.files)
        assert_works(cluster)


@reproduces("force-new-cluster")
def test_a_restart_throws_the_other_members_out(page):
    with working(page.failing) as cluster:
        cluster.replace("etcd-0")
        assert list(cluster.member_ids(cluster.pods["etcd-0"])) == ["etcd-0"]
        assert_logs(cluster, page, "the member has been permanently removed from the cluster")
    with working(page.fixed) as cluster:
        cluster.replace("etcd-0")
        assert_works(cluster)
        assert len(cluster.member_ids(cluster.pods["etcd-0"])) == 3


@reproduces("even-member-count")
def test_two_members_survive_no_failure(page):
    with working(page.failing) as cluster:
        cluster.hold_down("etcd-1")
        assert_stalled(cluster)
    with working(page.fixed) as cluster:
        cluster.hold_down("etcd-1")
        assert_works(cluster)


@reproduces("self-only-bootstrap-list")
def test_the_first_node_starts_afresh_when_it_loses_its_disk(page):
    with after_disk_loss(page, page.failing) as cluster:
        assert cluster.read(cluster.pods["etcd-cp-1"], KEY) == ""
    with after_disk_loss(page, page.fixed) as cluster:
        assert_exits(cluster, page, "cannot fetch cluster info from peer urls")


@contextmanager
def after_disk_loss(page: Page, example: Example) -> Iterator[Cluster]:
    """Two nodes, joined as kubeadm joins them. The first then loses its data while the second is away."""
    with deploy(page.failing) as cluster:
        cluster.until_rolled_out()
        first = cluster.pods["etcd-cp-1"]
        cluster.ask(first, "put", KEY, VALUE)
        cluster.add_member(first, "cp-2", "http://10.0.0.2:2380")
        assert_works(cluster)
        cluster.apply(example.files)
        assert_works(cluster)
        cluster.hold_down("etcd-cp-2")
        cluster.replace("etcd-cp-1", keep_volumes=False)
        yield cluster
