"""A container's files: a writable layer that each start clears, and the volumes mounted on it."""

import functools
import shutil
import threading
from collections.abc import Mapping
from pathlib import Path

from conformance.kube.manifests import Manifests, Object, Template
from support.certificates import Authority
from support.sandbox import Host

# Volumes live here, and their mount paths are links to them.
_STORE = "volumes"
_one_authority = threading.Lock()


class FileSystem:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._image = {_STORE, *host.call(lambda: [entry.name for entry in host.path("/").iterdir()])}

    def prepare(self, template: Template, manifests: Manifests) -> None:
        self._host.call(self._clear_layer)
        volumes = {volume["name"]: volume for volume in template.spec.get("volumes", [])}
        for mount in template.container.get("volumeMounts", []):
            name = mount["name"]
            source = f"/{_STORE}/{name}/{mount.get('subPath', '')}"
            self._host.make_directory(source)
            if name not in template.claims:
                for key, text in _contents(volumes[name], manifests).items():
                    self._host.write(f"{source}/{key}", text)
            self._host.call(functools.partial(_link, self._host.path(mount["mountPath"]), source))

    def lose_volumes(self) -> None:
        self._host.call(lambda: shutil.rmtree(self._host.path(_STORE)))

    def _clear_layer(self) -> None:
        root = self._host.path("/")
        for entry in root.iterdir():
            if entry.name not in self._image:
                entry.unlink() if entry.is_symlink() else shutil.rmtree(entry)
        # Only a process with root's capabilities can write here. See Pod._command.
        root.chmod(0o555)


@functools.cache
def tls_secret(*names: str) -> Mapping[str, str]:
    """The keys of a Secret that cert-manager filled. All come from one CA."""
    with _one_authority:
        authority = _authority()
    pair = authority.issue("etcd", names)
    return {"tls.crt": pair.certificate, "tls.key": pair.key, "ca.crt": authority.certificate}


_authority = functools.cache(Authority)


def _contents(volume: Object, manifests: Manifests) -> Mapping[str, str]:
    match volume:
        case {"configMap": {"name": name}}:
            (data,) = (item["data"] for item in manifests.of_kind("ConfigMap") if item["metadata"]["name"] == name)
            return dict(data)
        case {"secret": {"secretName": name, **rest}} if not rest:
            requests = [item["spec"] for item in manifests.of_kind("Certificate")]
            return tls_secret(*next((it["dnsNames"] for it in requests if it["secretName"] == name), ["localhost"]))
        case {"hostPath": _} | {"persistentVolumeClaim": _}:
            return {}
    raise NotImplementedError(f"the stand-in kubelet does not know the volume {volume}")


def _link(mount_path: Path, source: str) -> None:
    mount_path.parent.mkdir(parents=True, exist_ok=True)
    mount_path.symlink_to(source)
