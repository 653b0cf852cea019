"""The pods that an example's objects ask for, and what the kubelet passes to their containers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from support.examples import Files, objects

Object = dict[str, Any]

_POD_FIELDS = {"containers", "hostNetwork", "securityContext", "volumes"}
_CONTAINER_FIELDS = {"command", "env", "image", "name", "volumeMounts"}
_PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


@dataclass(frozen=True)
class Template:
    """One pod. A pod whose template changes is replaced."""

    name: str
    namespace: str
    labels: Mapping[str, str]
    spec: Object
    subdomain: str | None = None
    claims: tuple[str, ...] = ()
    node: str | None = None
    """Where a static pod runs."""
    after: str | None = field(default=None, compare=False)
    """The pod that must be ready before this one is created."""

    def __post_init__(self) -> None:
        # Passing over a field would test something other than what the page shows.
        if unknown := (set(self.spec) - _POD_FIELDS) | (set(self.container) - _CONTAINER_FIELDS - set(_PROBES)):
            raise NotImplementedError(f"the stand-in kubelet does not know {sorted(unknown)}")

    @property
    def container(self) -> Object:
        (container,) = self.spec["containers"]
        return dict(container)

    @property
    def series(self) -> str:
        return ".".join(self.container["image"].rpartition(":")[2].removeprefix("v").split(".")[:2])

    @property
    def probes(self) -> dict[str, Object]:
        return {kind: self.container[kind] for kind in _PROBES if kind in self.container}

    def environment(self, address: str) -> dict[str, str]:
        fields = {"metadata.name": self.name, "metadata.namespace": self.namespace, "status.podIP": address}
        variables: dict[str, str] = {}
        for entry in self.container.get("env", []):
            if "valueFrom" in entry:
                variables[entry["name"]] = fields[entry["valueFrom"]["fieldRef"]["fieldPath"]]
            else:
                variables[entry["name"]] = _expand(entry["value"], variables)
        return variables

    def command(self, address: str) -> list[str]:
        variables = self.environment(address)
        return [_expand(word, variables) for word in self.container["command"]]


class Manifests:
    def __init__(self, files: Files, namespace: str) -> None:
        self._objects = [(PurePath(name), item) for name, text in files.items() for item in objects({name: text})]
        for _, item in self._objects:
            item["metadata"].setdefault("namespace", namespace)
        self.templates = {pod.name: pod for path, item in self._objects for pod in _templates(path, item)}

    def of_kind(self, kind: str) -> list[Object]:
        return [item for _, item in self._objects if item["kind"] == kind]


def _templates(path: PurePath, item: Object) -> Iterator[Template]:
    name, namespace, spec = item["metadata"]["name"], item["metadata"]["namespace"], item.get("spec", {})
    if item["kind"] == "Pod":
        # A manifest in a directory is a static pod of the node with that name.
        node = path.parent.name or None
        yield Template(f"{name}-{node}" if node else name, namespace, {}, spec, node=node)
    elif item["kind"] == "StatefulSet":
        if "ordinals" in spec or "updateStrategy" in spec:
            raise NotImplementedError("the stand-in controller knows only the default ordinals and update strategy")
        ordered = spec.get("podManagementPolicy", "OrderedReady") == "OrderedReady"
        for ordinal in range(spec.get("replicas", 1)):
            yield Template(
                name=f"{name}-{ordinal}",
                namespace=namespace,
                labels=spec["template"]["metadata"]["labels"],
                spec=spec["template"]["spec"],
                subdomain=spec.get("serviceName"),
                claims=tuple(claim["metadata"]["name"] for claim in spec.get("volumeClaimTemplates", [])),
                after=f"{name}-{ordinal - 1}" if ordered and ordinal else None,
            )


def _expand(text: str, variables: Mapping[str, str]) -> str:
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda it: "$" if it[0] == "$$" else variables.get(it[1], it[0]), text)
