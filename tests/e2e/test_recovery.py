"""The webhook never stands in the way of recovery."""

import pytest

from e2e.manifests import etcd
from e2e.tenant import admitted, denied
from support.sandbox import wait_until


@pytest.fixture
def faulty(tenant, release):
    """A tenant whose etcd got in with the wrong domain, and is not ready."""
    release.kubelet.stalled_namespaces.add(tenant.namespace)
    admitted(tenant.apply(etcd(tenant.namespace, domain="cluster.local", ignore="cluster-domain-mismatch")))
    admitted(tenant.kubectl("annotate", "statefulset/etcd", "etcdlint/ignore-"))
    tenant.wait_for(replicas=3)
    return tenant


def test_a_faulty_workload_can_be_relabelled_healed_and_fixed(faulty):
    admitted(faulty.kubectl("label", "statefulset/etcd", "team=storage"))
    assert "(allowed: not new)" in admitted(faulty.kubectl("rollout", "restart", "statefulset/etcd"))

    before = faulty.pod_uid("etcd-1")
    admitted(faulty.kubectl("delete", "pod/etcd-1", "--wait=false"))
    wait_until(lambda: faulty.pod_uid("etcd-1") not in (None, before), "a new etcd-1")

    assert "Warning" not in admitted(faulty.apply(etcd(faulty.namespace)))


def test_a_faulty_workload_can_be_stopped_started_and_deleted(faulty):
    for replicas in (0, 3):
        admitted(faulty.kubectl("scale", "statefulset/etcd", f"--replicas={replicas}"))
        faulty.wait_for(replicas=replicas)
    # This ends only once an UPDATE has removed a finalizer.
    admitted(faulty.kubectl("delete", "statefulset/etcd", "--cascade=orphan"))


def test_a_sound_workload_scales_to_zero_and_back_in_silence(tenant):
    admitted(tenant.apply(etcd(tenant.namespace)))
    for replicas in (0, 3):
        assert "Warning" not in admitted(tenant.kubectl("scale", "statefulset/etcd", f"--replicas={replicas}"))
        tenant.wait_for(readyReplicas=replicas)


def test_a_stalled_upgrade_can_be_rolled_back(tenant, release):
    admitted(tenant.release(etcd(tenant.namespace)))
    tenant.wait_until_rolled_out()
    release.kubelet.stalled_namespaces.add(tenant.namespace)
    admitted(tenant.release(etcd(tenant.namespace, version="3.6.4")))
    tenant.wait_for(updatedReplicas=1, readyReplicas=2)
    assert "unsupported-version-change" in admitted(tenant.helm("rollback", "store"))


def test_a_stalled_move_of_the_data_can_be_undone(tenant, release):
    admitted(tenant.apply(etcd(tenant.namespace)))
    tenant.wait_until_rolled_out()
    release.kubelet.stalled_namespaces.add(tenant.namespace)
    moved = ["--data-dir=/data/moved"]
    denied(tenant.apply(etcd(tenant.namespace, args=moved)), "data-dir-changed")
    admitted(tenant.apply(etcd(tenant.namespace, args=moved, ignore="data-dir-changed")))
    tenant.wait_for(updatedReplicas=1, readyReplicas=2)
    assert "data-dir-changed" in admitted(tenant.apply(etcd(tenant.namespace)))
