"""A sound etcd, with a way to break it for each test."""

from collections.abc import Sequence

from e2e.cluster import Object
from e2e.kubelet import DOMAIN


def etcd(
    namespace: str,
    *,
    domain: str = DOMAIN,
    replicas: int = 3,
    state: str = "new",
    version: str = "3.5.21",
    tls: bool = False,
    probe_scheme: str = "HTTP",
    args: Sequence[str] = (),
    ignore: str | None = None,
) -> list[Object]:
    """A Service and a StatefulSet whose member list has three names."""
    suffix, scheme = f"etcd.{namespace}.svc.{domain}", "https" if tls else "http"
    container = {
        "name": "etcd",
        "image": f"quay.io/coreos/etcd:v{version}",
        "command": ["etcd"],
        "args": [
            "--name=$(POD)",
            "--data-dir=/data/etcd",
            f"--listen-client-urls={scheme}://0.0.0.0:2379",
            f"--advertise-client-urls={scheme}://$(POD).{suffix}:2379",
            "--listen-peer-urls=http://0.0.0.0:2380",
            f"--initial-advertise-peer-urls=http://$(POD).{suffix}:2380",
            "--initial-cluster=" + ",".join(f"etcd-{n}=http://etcd-{n}.{suffix}:2380" for n in range(3)),
            f"--initial-cluster-state={state}",
            *(["--auto-tls"] if tls else []),
            *args,
        ],
        "env": [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
        "readinessProbe": {"httpGet": {"path": "/health", "port": 2379, "scheme": probe_scheme}},
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    labels = {"app": "etcd"}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "8Gi"}}}
    service = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "etcd"},
        "spec": {"clusterIP": "None", "publishNotReadyAddresses": True, "selector": labels},
    }
    stateful_set = {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": {"name": "etcd", "annotations": {"etcdlint/ignore": ignore} if ignore else {}},
        "spec": {
            "serviceName": "etcd",
            "replicas": replicas,
            "podManagementPolicy": "Parallel",
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
        },
    }
    return [service, stateful_set]
