"""The examples of the rules on names and addresses, on real etcd."""

from collections.abc import Iterator
from contextlib import contextmanager

from conformance.kube.cluster import Cluster, deploy
from conformance.outcomes import (
    assert_exits,
    assert_fix_works,
    assert_logs,
    assert_stalled,
    assert_works,
    reproduces,
    write_first,
)
from support.examples import Example
from support.sandbox import ETCDCTL, wait_until


@reproduces("cluster-domain-mismatch")
def test_corrected_names_need_empty_volumes(page):
    with deploy(page.failing) as cluster:
        assert_logs(cluster, page, "no such host")
        assert_stalled(cluster)
        cluster.apply(page.fixed.files)
        cluster.until_rolled_out()
        assert_logs(cluster, page, "lookup etcd-1.etcd.db.svc.cluster.local")
        assert_stalled(cluster)
        cluster.replace(keep_volumes=False)
        write_first(cluster)


@reproduces("listen-address-not-on-node")
def test_the_second_node_cannot_bind(page):
    with deploy(page.failing) as cluster:
        assert_exits(cluster, page, "bind: cannot assign requested address", ["etcd-cp-2"])
    assert_fix_works(page)


@reproduces("unstable-peer-address")
def test_replaced_pods_lose_each_other(page):
    with discovered(page.failing) as cluster:
        cluster.replace()
        assert_logs(cluster, page, "no route to host")
        assert_stalled(cluster)
    with discovered(page.fixed) as cluster:
        cluster.replace()
        assert_works(cluster)


@contextmanager
def discovered(example: Example) -> Iterator[Cluster]:
    """The example at work, beside the discovery service that it names."""
    with deploy(example) as cluster:
        host = cluster.network.add_host("discovery", "10.0.0.200")
        url = f"http://{host.address}:2379"
        host.start_etcd("3.6", [f"--listen-client-urls={url}", f"--advertise-client-urls={url}"])
        set_size = [ETCDCTL, f"--endpoints={url}", "put", "/_etcd/registry/orders/_config/size", "3"]
        wait_until(lambda: host.run(set_size)[0] == 0, "the discovery service")
        cluster.add_service("discovery", host.address)
        write_first(cluster)
        yield cluster
