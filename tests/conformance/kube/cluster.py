"""The controllers' part, and a client to look at the result with.

Nothing runs in the background but etcd and DNS: the controllers take a turn each time a test polls.
"""

import base64
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from conformance.kube import dns
from conformance.kube.manifests import Manifests, Object, Template
from conformance.kube.pod import Pod
from conformance.kube.volumes import tls_secret
from support.examples import Example, Files
from support.sandbox import ETCDCTL, Network, wait_until

T = TypeVar("T")

DEADLINE_SECONDS = 120
NODES = {f"cp-{number}": f"10.0.0.{number}" for number in (1, 2, 3)}


class Cluster:
    def __init__(self, example: Example, resources: ExitStack) -> None:
        self.pods: dict[str, Pod] = {}
        self._ever_created: dict[str, Pod] = {}
        self.network = resources.enter_context(Network())
        self._node = self.network.add_host("node", "10.0.0.250")
        self._dns = resources.enter_context(closing(dns.Server(self._node)))
        self._domain = example.fact("cluster-domain") or "cluster.local"
        self._namespace = example.fact("namespace") or "default"
        self._addresses = (f"10.0.1.{number}" for number in itertools.count(1))
        self._other_services: list[dns.Record] = []
        self._held_down: set[str] = set()

    def apply(self, files: Files) -> None:
        self._manifests = Manifests(files, self._namespace)

    def add_service(self, name: str, address: str) -> None:
        """Names a server that the example relies on and does not hold."""
        self._other_services.append((f"{name}.{self._namespace}.svc.{self._domain}", address))

    def replace(self, *names: str, keep_volumes: bool = True) -> None:
        """Deletes these pods at once, or all of them. Each comes back with a new IP."""
        pods = [self.pods[name] for name in names or self.pods]
        for pod in pods:
            pod.delete()
            if not keep_volumes:
                pod.files.lose_volumes()
        for pod in pods:
            self._create(pod.template)

    def hold_down(self, *names: str) -> None:
        """Ends these pods for good, as the loss of their nodes does."""
        self._held_down.update(names)
        for name in names:
            self.pods.pop(name).kill()

    def until(self, condition: Callable[[], T], what: str) -> T:
        def turn() -> T:
            self._reconcile()
            return condition()

        try:
            return wait_until(turn, what, DEADLINE_SECONDS)
        except TimeoutError as error:
            error.add_note("".join(f"\n--- {pod.name}\n{pod.log()[-3000:]}" for pod in self.pods.values()))
            raise

    def until_rolled_out(self) -> None:
        self.until(lambda: self._current() == self._wanted(), "every pod to be created from its template")

    def etcdctl(self, pod: Pod, *args: str, secure: bool = False) -> str | None:
        """Asks `pod` from outside, on the usual client port. None if the command fails."""
        command = [ETCDCTL, f"--endpoints={'https' if secure else 'http'}://{pod.address}:2379", "--command-timeout=3s"]
        if secure:
            for key, text in tls_secret("localhost").items():
                self._node.write(f"/tls/{key}", text)
            command += ["--cert=/tls/tls.crt", "--key=/tls/tls.key", "--insecure-skip-tls-verify"]
        status, output = self._node.run([*command, *args])
        return output if status == 0 else None

    def ask(self, pod: Pod, *args: str, secure: bool = False) -> str:
        """Repeats a command until it succeeds."""
        # In a list, an empty answer counts as one.
        answers = self.until(
            lambda: [answer for answer in [self.etcdctl(pod, *args, secure=secure)] if answer is not None],
            f"{pod.name} to answer `etcdctl {' '.join(args)}`",
        )
        return answers[0]

    def read(self, pod: Pod, key: str, secure: bool = False) -> str:
        found = _json_in(self.ask(pod, "get", key, "--write-out=json", secure=secure)).get("kvs")
        return base64.b64decode(found[0]["value"]).decode() if found else ""

    def member_ids(self, pod: Pod) -> dict[str, str]:
        members = _json_in(self.ask(pod, "member", "list", "--write-out=json"))["members"]
        return {member["name"]: f"{member['ID']:x}" for member in members if "name" in member}

    # A change of members can take effect and lose its answer, so the member list is the judge of it.

    def add_member(self, pod: Pod, name: str, peer_url: str) -> None:
        def added() -> bool:
            answer = self.etcdctl(pod, "member", "add", name, f"--peer-urls={peer_url}")
            # Unlike the client port, the peer port lists the members while there is no quorum.
            return answer is not None or peer_url in pod.host.request(f"http://{pod.address}:2380/members").body

        self.until(added, f"{name} to be added")

    def remove_member(self, pod: Pod, name: str) -> None:
        member = self.member_ids(pod)[name]

        def removed() -> bool:
            self.etcdctl(pod, "member", "remove", member)
            return name not in self.member_ids(pod)

        self.until(removed, f"{name} to be removed")

    def _wanted(self) -> dict[str, Template]:
        return {name: pod for name, pod in self._manifests.templates.items() if name not in self._held_down}

    def _current(self) -> dict[str, Template]:
        return {name: pod.template for name, pod in self.pods.items()}

    def _reconcile(self) -> None:
        wanted = self._wanted()
        for name in self.pods.keys() - wanted.keys():
            self.pods.pop(name).delete()
        for name, template in wanted.items():
            before = self.pods.get(template.after or "")
            if name not in self.pods and (template.after is None or (before and before.ready)):
                self._create(template)
        # A rolling update: from the highest ordinal down, each pod once the one above it is ready.
        for name, pod in reversed(self.pods.items()):
            if pod.template != wanted[name]:
                self._create(wanted[name])
            if not pod.ready:
                break
        self._publish()
        for pod in self.pods.values():
            pod.tend()

    def _create(self, template: Template) -> None:
        address = NODES[template.node] if template.node else next(self._addresses)
        name = template.name
        # A claim outlives a scale-down.
        if name not in self._ever_created:
            self._ever_created[name] = Pod(self.network.add_host(name, address), self._node, self._domain)
        self.pods[name] = self._ever_created[name]
        self.pods[name].create(template, self._manifests, address)

    def _publish(self) -> None:
        services = self._manifests.of_kind("Service")
        records = [dns.service_records(service, self.pods.values(), self._domain) for service in services]
        self._dns.records = [*itertools.chain(*records), *self._other_services]


@contextmanager
def deploy(example: Example) -> Iterator[Cluster]:
    """A new cluster with the example applied or, for a change, with what runs before it."""
    with ExitStack() as resources:
        cluster = Cluster(example, resources)
        cluster.apply(example.previous or example.files)
        yield cluster


def _json_in(output: str) -> Object:
    """etcdctl's answer, which follows its warnings about retries."""
    return dict(json.loads(output.splitlines()[-1]))
