"""Stands in for the scheduler, the volume provisioner and the kubelet.

The webhook's pods really run: each on a host of its own, with the arguments, user, volumes, token and probe
that its pod spec gives. Other pods are only reported as running.
"""

import base64
import contextlib
import http.client
import itertools
import os
import shutil
import signal
import threading
from collections.abc import Callable

from e2e.cluster import ADDRESS, PORT, Cluster, Object
from support.sandbox import wait_until
from support.tools import etcdlint_binary

DOMAIN = "corp.example"
NODE = "node-1"


class WebhookPod:
    def __init__(self, cluster: Cluster, pod: Object, address: str) -> None:
        self._cluster, self._spec = cluster, pod["spec"]
        self.name, self._namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        (self._container,) = self._spec["containers"]
        self.host = cluster.network.add_host(self.name, address)
        self.host.call(lambda: shutil.copy(etcdlint_binary(), self.host.path("/etcdlint")))
        self._write("/etc/resolv.conf", f"search {self._namespace}.svc.{DOMAIN} svc.{DOMAIN} {DOMAIN}\n")
        self.sync_volumes()
        user = self._spec["securityContext"]
        become = ["/usr/bin/setpriv", f"--reuid={user['runAsUser']}", f"--regid={user['runAsGroup']}"]
        self.process = self.host.start(
            [*become, "--clear-groups", "--no-new-privs", "--pdeathsig=keep", "/etcdlint", *self._container["args"]],
            {"KUBERNETES_SERVICE_HOST": ADDRESS, "KUBERNETES_SERVICE_PORT": str(PORT)},
        )

    def _write(self, path: str, text: str) -> None:
        """Readable by the pod's user, and writable only by root."""

        def write() -> None:
            target = self.host.path(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text)

        self.host.call(write)

    def sync_volumes(self) -> None:
        volumes = {volume["name"]: volume for volume in self._spec["volumes"]}
        for mount in self._container["volumeMounts"]:
            for name, text in self._files(volumes[mount["name"]]).items():
                self._write(f"{mount['mountPath']}/{name}", text)

    def _files(self, volume: Object) -> dict[str, str]:
        base = f"/api/v1/namespaces/{self._namespace}"
        if "secret" in volume:
            data = self._cluster.call("GET", f"{base}/secrets/{volume['secret']['secretName']}")["data"]
            return {name: base64.b64decode(value).decode() for name, value in data.items()}
        if "configMap" in volume:
            return dict(self._cluster.call("GET", f"{base}/configmaps/{volume['configMap']['name']}")["data"])
        account = f"{base}/serviceaccounts/{self._spec['serviceAccountName']}"
        token = self._cluster.call("POST", f"{account}/token", {"spec": {}})["status"]["token"]
        return {"token": token, "ca.crt": self._cluster.authority.certificate, "namespace": self._namespace}

    def passes(self, probe: str) -> bool:
        assert self.process.exit_status() is None, self.process.log()
        get = self._container[probe]["httpGet"]
        port = next(port["containerPort"] for port in self._container["ports"] if port["name"] == get["port"])
        url = f"{get['scheme'].lower()}://{self.host.address}:{port}{get['path']}"
        return self._cluster.host.request(url).status == 200


class Kubelet:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._numbers = itertools.count(1)
        self._started: set[str] = set()
        self._stopping: set[str] = set()
        self.webhook_pods: dict[str, WebhookPod] = {}
        """The ones that run, by name."""
        self.exit_statuses: dict[str, int] = {}
        self.stalled_namespaces: set[str] = set()
        """Pods that start in these never get ready."""
        self.hurry = False
        """Cut short the shutdown delay of webhook pods, with a second signal."""
        node = {"metadata": {"name": NODE, "labels": {"kubernetes.io/hostname": NODE}}}
        cluster.call("POST", "/api/v1/nodes", node)
        cluster.call("PATCH", f"/api/v1/nodes/{NODE}", {"spec": {"taints": None}})
        self._follow("pods", self._sync_pod)
        self._follow("persistentvolumeclaims", self._bind_claim)

    def _follow(self, resource: str, handle: Callable[[str, Object], None]) -> None:
        def follow() -> None:
            for item in self._cluster.watch(f"/api/v1/{resource}"):
                metadata = item["metadata"]
                handle(f"/api/v1/namespaces/{metadata['namespace']}/{resource}/{metadata['name']}", item)

        threading.Thread(target=follow, daemon=True).start()

    def _report(self, method: str, path: str, body: Object) -> None:
        """The object may be gone by now, and after the last test so is the API server."""
        with contextlib.suppress(OSError, http.client.HTTPException):
            self._cluster.request(method, path, body)

    def _bind_claim(self, path: str, claim: Object) -> None:
        if claim["status"]["phase"] == "Pending":
            self._report("PATCH", f"{path}/status", {"status": {"phase": "Bound"}})

    def _sync_pod(self, path: str, pod: Object) -> None:
        uid = pod["metadata"]["uid"]
        if "deletionTimestamp" in pod["metadata"]:
            if uid not in self._stopping:
                self._stopping.add(uid)
                threading.Thread(target=self._stop, args=(path, pod), daemon=True).start()
        elif uid not in self._started:
            self._started.add(uid)
            self._start(path, pod)

    def _start(self, path: str, pod: Object) -> None:
        metadata, number = pod["metadata"], next(self._numbers)
        address = f"10.200.{1 + number // 200}.{1 + number % 200}"
        self._report("POST", f"{path}/binding", {"metadata": {"name": metadata["name"]}, "target": {"name": NODE}})
        if metadata.get("labels", {}).get("app.kubernetes.io/name") == "etcdlint":
            running = self.webhook_pods[metadata["name"]] = WebhookPod(self._cluster, pod, address)
            wait_until(lambda: running.passes("readinessProbe") and running.passes("livenessProbe"), "the probes")
        ready = {"type": "Ready", "status": str(metadata["namespace"] not in self.stalled_namespaces)}
        status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}], "conditions": [ready]}
        self._report("PATCH", f"{path}/status", {"status": status})

    def _stop(self, path: str, pod: Object) -> None:
        name = pod["metadata"]["name"]
        if running := self.webhook_pods.get(name):
            os.kill(running.process.pid, signal.SIGTERM)
            if self.hurry:
                os.kill(running.process.pid, signal.SIGINT)
            self.exit_statuses[name] = running.process.wait(pod["spec"]["terminationGracePeriodSeconds"])
            del self.webhook_pods[name]
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        self._report("DELETE", path, options)
