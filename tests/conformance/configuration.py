"""What one etcd process is given, and the same thing as a Pod."""

from dataclasses import dataclass, field
from typing import Any

DATA_DIR = "/var/lib/etcd"
CONFIG_FILE = "/etc/etcd/etcd.yaml"
TLS_DIR = "/etc/etcd/tls"
TLS_FILES = ("ca.crt", "server.crt", "server.key", "peer.crt", "peer.key")


@dataclass(frozen=True)
class Configuration:
    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    config_file: str | None = None
    """The text of CONFIG_FILE, if that exists."""

    def manifest(self, version: str) -> dict[str, Any]:
        """A Pod that mounts the same files as the real server finds."""
        objects = [_object("Secret", "tls", stringData=dict.fromkeys(TLS_FILES, "placeholder"))]
        volumes = [{"name": "data", "hostPath": {"path": DATA_DIR}}, {"name": "tls", "secret": {"secretName": "tls"}}]
        mounts = [{"name": "data", "mountPath": DATA_DIR}, {"name": "tls", "mountPath": TLS_DIR}]
        if self.config_file is not None:
            objects.append(_object("ConfigMap", "config", data={"etcd.yaml": self.config_file}))
            volumes.append({"name": "config", "configMap": {"name": "config"}})
            mounts.append({"name": "config", "mountPath": CONFIG_FILE, "subPath": "etcd.yaml"})
        container = {
            "name": "etcd",
            "image": f"quay.io/coreos/etcd:v{version}",
            "command": ["etcd"],
            "args": self.args,
            "env": [{"name": name, "value": value} for name, value in self.env.items()],
            "volumeMounts": mounts,
        }
        objects.append(_object("Pod", "etcd", spec={"containers": [container], "volumes": volumes}))
        return {"apiVersion": "v1", "kind": "List", "items": objects}


def _object(kind: str, name: str, **fields: object) -> dict[str, object]:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}
