"""The change rules' examples, rolled out over a real cluster that holds data."""

from conformance.kube.cluster import Cluster
from conformance.outcomes import KEY, assert_exits, assert_logs, assert_stalled, assert_works, reproduces, working


@reproduces("unsupported-version-change")
def test_an_older_minor_version_refuses_the_data(page):
    with working(page.failing) as cluster:
        until_version_is_recorded(cluster)
        cluster.apply(page.failing.files)
        message = "invalid downgrade; server version is lower than determined cluster version"
        assert_exits(cluster, page, message, ["etcd-2"])
    with working(page.fixed) as cluster:
        until_version_is_recorded(cluster)
        cluster.apply(page.fixed.files)
        assert_works(cluster)


@reproduces("peer-url-changed")
def test_members_keep_dialling_the_stored_urls(page):
    with working(page.failing) as cluster:
        cluster.apply(page.failing.files)
        cluster.until_rolled_out()
        assert_logs(cluster, page, "failed to publish local member to cluster through raft")
        assert_stalled(cluster)
        cluster.apply(page.failing.previous)
        assert_works(cluster)
    with working(page.fixed) as cluster:
        cluster.apply(page.fixed.files)
        assert_works(cluster)


@reproduces("data-dir-changed")
def test_a_single_member_comes_back_empty(page):
    with working(page.failing) as cluster:
        cluster.apply(page.failing.files)
        cluster.until_rolled_out()
        assert cluster.read(cluster.pods["etcd-0"], KEY) == ""
    with working(page.fixed) as cluster:
        cluster.apply(page.fixed.files)
        assert_works(cluster)


@reproduces("unsafe-scale")
def test_members_that_are_gone_still_count(page):
    with working(page.failing) as cluster:
        cluster.apply(page.failing.files)
        cluster.until_rolled_out()
        assert_stalled(cluster)
        cluster.apply(page.failing.previous)
        assert_works(cluster)
    with working(page.fixed) as cluster:
        first = cluster.pods["etcd-0"]
        for name in ("etcd-2", "etcd-1"):
            cluster.remove_member(first, name)
            cluster.hold_down(name)
        cluster.apply(page.fixed.files)
        assert_works(cluster)
        assert list(cluster.member_ids(first)) == ["etcd-0"]


def until_version_is_recorded(cluster: Cluster) -> None:
    def recorded() -> bool:
        answers = (pod.host.request("http://127.0.0.1:2379/version") for pod in cluster.pods.values())
        return all('"etcdcluster":"3.6.0"' in answer.body for answer in answers)

    cluster.until(recorded, "cluster version 3.6")
    assert_works(cluster)
