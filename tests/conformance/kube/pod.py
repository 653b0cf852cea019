"""The kubelet's part: start a pod's container, restart it when it exits, and probe it."""

import time

from conformance.kube.manifests import Manifests, Object, Template
from conformance.kube.volumes import FileSystem
from support.sandbox import Host, Process, search_path
from support.tools import etcd_binary

# Longer than Kubernetes' 1 s, so that a busy machine does not fail a sound member.
PROBE_SECONDS = 3
FIRST_BACK_OFF_SECONDS = 2


class Pod:
    """A pod's name and volumes, which outlive each pod that has them."""

    template: Template
    ready = False

    def __init__(self, host: Host, node: Host, domain: str) -> None:
        self.host, self.name = host, host.name
        self.files = FileSystem(host)
        self._node, self._domain = node, domain
        self._runs: list[Process] = []
        self._restart_at: float | None = None

    @property
    def address(self) -> str:
        return self.host.address

    def create(self, template: Template, manifests: Manifests, address: str) -> None:
        """Ends the pod that has this name now, and takes its place."""
        self.delete()
        self.template, self._manifests, self._runs = template, manifests, []
        if address != self.address:
            self.host.address = address
            self.host.ip("address flush dev eth0", f"address add {address}/16 dev eth0")
        zone = f"{template.namespace}.svc.{self._domain}"
        own_name = f"{address} {self.name}.{template.subdomain}.{zone} {self.name}\n" if template.subdomain else ""
        self.host.write("/etc/hosts", f"127.0.0.1 localhost\n{own_name}")
        search = f"search {zone} svc.{self._domain} {self._domain}"
        self.host.write("/etc/resolv.conf", f"nameserver {self._node.address}\n{search}\noptions ndots:5\n")
        self._start()

    def delete(self) -> None:
        if self._runs and self.running:
            self._runs[-1].stop()
        self.kill()

    def kill(self) -> None:
        self.ready = False
        for run in self._runs:
            run.kill()

    def tend(self) -> None:
        """One turn of the kubelet's loop. A pod that is ready stays so until it exits."""
        if self.running:
            gates = ("startupProbe", "readinessProbe")
            self.ready = self.ready or not any(self.probe_failure(kind) for kind in gates)
            return
        self.ready = False
        if self._restart_at is None:
            self._restart_at = time.monotonic() + FIRST_BACK_OFF_SECONDS * len(self._runs)
        elif time.monotonic() > self._restart_at:
            self._start()

    @property
    def running(self) -> bool:
        return self._runs[-1].exit_status() is None

    def log(self) -> str:
        return "".join(run.log() for run in self._runs)

    def exited_with(self, fragment: str) -> bool:
        return any(run.exit_status() is not None and fragment in run.log() for run in self._runs)

    def probe_failure(self, kind: str) -> str | None:
        """Runs a probe once. None if it passes, or if there is no such probe."""
        probe = self.template.probes.get(kind)
        return self._http_failure(probe["httpGet"]) if probe else None

    def _http_failure(self, handler: Object) -> str | None:
        kubelet = self.host if self.template.spec.get("hostNetwork") else self._node
        origin = f"{handler.get('scheme', 'HTTP').lower()}://{handler.get('host', self.address)}:{handler['port']}"
        answer = kubelet.request(origin + handler["path"], seconds=PROBE_SECONDS)
        if 200 <= answer.status < 400:
            return None
        return f"HTTP probe failed with statuscode: {answer.status}" if answer.status else answer.body

    def _start(self) -> None:
        etcd_binary(self.template.series)
        self._restart_at = None
        self.files.prepare(self.template, self._manifests)
        image = {"PATH": search_path(self.template.series), "HOSTNAME": self.name}
        self._runs.append(self.host.start(self._command(), image | self.template.environment(self.address)))

    def _command(self) -> list[str]:
        command = self.template.command(self.address)
        security = self.template.spec.get("securityContext", {})
        if not security.get("runAsUser"):
            return command
        # A user namespace may have no second user. Without capabilities, root too is bound by file modes:
        # it cannot write to the image, and can write to its volumes, as if fsGroup had been applied.
        return ["setpriv", "--bounding-set=-all", "--inh-caps=-all", *command]
