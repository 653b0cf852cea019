import itertools
from collections.abc import Iterator

import pytest

from e2e.cluster import Cluster
from e2e.kubelet import Kubelet
from e2e.release import Release
from e2e.tenant import Tenant
from support.sandbox import Network

_tenants = itertools.count(1)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with Network() as network:
        cluster = Cluster(network, tmp_path_factory.mktemp("cluster"))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()


@pytest.fixture(scope="session")
def release(cluster: Cluster) -> Release:
    release = Release(cluster, Kubelet(cluster))
    release.install()
    return release


@pytest.fixture
def changed_release(release: Release) -> Iterator[Release]:
    """The release, put back to the chart's defaults afterwards."""
    yield release
    release.upgrade({})
    release.wait_until_denying()


@pytest.fixture
def tenant(release: Release) -> Tenant:
    return Tenant(release.cluster, f"tenant-{next(_tenants)}")
