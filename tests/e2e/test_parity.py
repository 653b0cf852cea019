"""For every rule example that the API server accepts, the webhook finds what `check` finds."""

import json
import re
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytest

from e2e.cluster import Cluster, Object
from e2e.kubelet import DOMAIN
from e2e.release import Release
from support.examples import Example, Files, objects, pages
from support.sandbox import wait_until
from support.tools import etcdlint_binary

WORKLOADS = {"StatefulSet", "Deployment", "DaemonSet", "Pod"}
CONTEXT = {"Service", "ConfigMap", "PersistentVolumeClaim", "PodDisruptionBudget", "StorageClass", "Node"}
CLUSTER_SCOPED = {"StorageClass", "Node"}
LISTED = ("Node", "PersistentVolumeClaim")
"""The cluster has more of these than an example says, so `check` gets them from there."""
FINDING = re.compile(r"etcdlint (error|warning)\[([a-z0-9-]+)\]")
OPT_IN = {page.id: "on" for page in pages().values() if page.opt_in}

Findings = list[tuple[str, str]]


def cluster_facts(example: Example) -> str:
    """The facts that are the webhook's configuration. It learns the others from the request and the cluster."""
    facts: Object = {}
    for name, _, value in (fact.partition("=") for fact in example.facts):
        if name == "cluster-domain":
            facts.setdefault(name, []).append(value)
        elif name not in ("namespace", "fresh-install"):
            facts[name] = int(value) if name == "nodes" else value
    return json.dumps({"cluster-domain": [DOMAIN], **facts})


def has_workload(example: Example) -> bool:
    return any(item["kind"] in WORKLOADS for item in objects(example.files))


EXAMPLES = sorted(
    (example for page in pages().values() for example in page.examples if has_workload(example)),
    key=cluster_facts,
)


def as_sent(files: Files) -> list[Object]:
    """The objects without a status, which no client can create, and moved out of the exempt kube-system."""
    moved = {name: text.replace("namespace: kube-system", "namespace: system") for name, text in files.items()}
    return [{key: value for key, value in item.items() if key != "status"} for item in objects(moved)]


def collection(item: Object, namespace: str) -> str:
    kind, version = item["kind"], item["apiVersion"]
    inside = "" if kind in CLUSTER_SCOPED else f"/namespaces/{namespace}"
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"/{'apis' if '/' in version else 'api'}/{version}{inside}/{plural}"


def location(item: Object, namespace: str) -> str:
    return f"{collection(item, namespace)}/{item['metadata']['name']}"


class Comparison:
    def __init__(self, release: Release, directory: Path) -> None:
        self._release, self._cluster, self._directory = release, release.cluster, directory
        self._facts: str | None = None
        self._namespaces: set[str] = set()
        self._created: list[str] = []

    def configure(self, facts: str) -> None:
        if facts != self._facts:
            config = {"facts": json.loads(facts), "rules": OPT_IN}
            (self._directory / ".etcdlint.yaml").write_text(json.dumps(config))
            self._release.upgrade({"config": config})
            self._release.wait_until_denying()
            self._facts = facts

    def namespace(self, name: str) -> str:
        """One that only warns, so that a faulty previous version gets in."""
        if name not in self._namespaces:
            self._cluster.create_namespace(name, {"etcdlint/mode": "warn"})
            self._namespaces.add(name)
        return name

    def store(self, item: Object, namespace: str) -> None:
        self._cluster.call("POST", collection(item, namespace), item)
        self._created.append(location(item, namespace))

    def clean_up(self) -> None:
        while self._created:
            path = self._created.pop()
            self._cluster.call("DELETE", path, {"gracePeriodSeconds": 0})
            wait_until(partial(is_gone, self._cluster, path), f"the end of {path}")

    def check(self, workload: Object, context: list[Object], previous: Object | None, namespace: str) -> Findings:
        command = [str(etcdlint_binary()), "check", "--format=json", "--fail-on=never", "-n", namespace, "now.json"]
        nodes, claims = (listed(self._cluster, kind, namespace) for kind in LISTED)
        context = [*(item for item in context if item["kind"] not in LISTED), *nodes, *claims]
        files = {"now.json": [workload, *context]}
        if previous:
            files["before.json"] = [previous, *context]
            command.append("--previous=before.json")
        elif uses_claims(workload) and not claims:
            command.append("--fresh-install")  # The webhook sees that there is no claim yet.
        for name, items in files.items():
            (self._directory / name).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        report = json.loads(subprocess.check_output(command, cwd=self._directory))
        return sorted((finding["severity"], finding["rule"]) for finding in report["findings"])


def uses_claims(workload: Object) -> bool:
    return "volumeClaimTemplates" in workload["spec"] or "persistentVolumeClaim" in json.dumps(workload["spec"])


def listed(cluster: Cluster, kind: str, namespace: str) -> list[Object]:
    header = {"apiVersion": "v1", "kind": kind}
    return [header | item for item in cluster.call("GET", collection(header, namespace))["items"]]


def is_gone(cluster: Cluster, path: str) -> bool:
    return cluster.request("GET", path).status == 404


def status_once_running(cluster: Cluster, path: str) -> Object:
    def running() -> Object:
        stored = cluster.call("GET", path)
        status: Object = stored["status"]
        if stored["kind"] == "Pod":
            return status if status["phase"] == "Running" else {}
        ready = status.get("availableReplicas", 0) == stored["spec"]["replicas"]
        return status if ready and "observedGeneration" in status else {}

    return wait_until(running, path)


@pytest.fixture(scope="module")
def comparison(release: Release, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Comparison]:
    yield Comparison(release, tmp_path_factory.mktemp("parity"))
    release.upgrade({})
    release.wait_until_denying()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_webhook_finds_what_check_finds(cluster, comparison, example, request):
    comparison.configure(cluster_facts(example))
    request.addfinalizer(comparison.clean_up)
    items, before = as_sent(example.files), as_sent(example.previous)
    named = next((item["metadata"]["namespace"] for item in items if "namespace" in item["metadata"]), None)
    # A running previous version leaves claims behind, so it gets a namespace to itself.
    unnamed = f"{example.rule}-{example.line}" if before else "examples"
    namespace = comparison.namespace(named or example.fact("namespace") or unnamed)

    context = [item for item in items if item["kind"] in CONTEXT]
    for item in context:
        comparison.store(item, namespace)
    running = {location(item, namespace): item for item in before if item["kind"] in WORKLOADS}
    for item in running.values():
        comparison.store(item, namespace)

    for workload in (item for item in items if item["kind"] in WORKLOADS):
        path = location(workload, namespace)
        previous = running[path] | {"status": status_once_running(cluster, path)} if path in running else None
        method, target = ("PUT", path) if previous else ("POST", collection(workload, namespace))
        answer = cluster.request(method, f"{target}?dryRun=All", workload)
        if "refused" in example.marks or (previous and "Forbidden: " in answer.body.get("message", "")):
            assert answer.status == 422, answer.body  # Invalid, or a change to an immutable field.
            continue
        assert answer.status < 300, answer.body
        found = sorted(FINDING.findall("\n".join(answer.warnings)))
        assert found == comparison.check(workload, context, previous, namespace)
        if example.role == "fails" and len(items) == len(context) + 1:
            assert example.rule in [rule for _, rule in found]
