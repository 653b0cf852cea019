"""A real etcd, API server and controller manager on a private network."""

import http.client
import json
import os
import secrets
import ssl
import subprocess
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.certificates import Authority
from support.sandbox import Network, Process, wait_until
from support.tools import etcd_binary

Object = dict[str, Any]

ADDRESS, PORT = "10.200.0.1", 6443
CONTROLLERS = "statefulset,deployment,replicaset,serviceaccount,garbagecollector,pvc-protection,endpointslice"


@dataclass(frozen=True)
class Answer:
    status: int
    body: Object
    warnings: list[str]


@dataclass(frozen=True)
class Result:
    status: int
    output: str


class Cluster:
    def __init__(self, network: Network, directory: Path) -> None:
        self.network, self.directory = network, directory
        self.host = network.add_host("control-plane", ADDRESS)
        self.authority = Authority()
        self._token = secrets.token_hex(16)
        self._tls = ssl.create_default_context(cadata=self.authority.certificate)
        self._local = threading.local()
        self._env = {"PATH": os.environ["PATH"], "HOME": str(directory), "KUBECONFIG": str(directory / "kubeconfig")}
        self._servers: list[Process] = []

    def start(self) -> None:
        self._write_credentials()
        data = "--data-dir=data", "--unsafe-no-fsync"
        self._serve(str(etcd_binary("3.6")), *data)
        self._serve(
            "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379",
            f"--advertise-address={ADDRESS}",
            "--tls-cert-file=api.crt",
            "--tls-private-key-file=api.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=api.key",
            "--service-account-signing-key-file=api.key",
            # Otherwise it drops a field that a rule's examples set.
            "--feature-gates=MaxUnavailableStatefulSet=true",
            # There is no kube-proxy, so webhooks are dialled at their endpoints.
            "--enable-aggregator-routing",
        )
        self._wait_for("/readyz")
        self._serve(
            "kube-controller-manager",
            "--kubeconfig=kubeconfig",
            "--leader-elect=false",
            "--secure-port=0",
            "--use-service-account-credentials",
            "--kube-api-qps=200",
            f"--controllers={CONTROLLERS}",
        )
        self._wait_for("/api/v1/namespaces/default/serviceaccounts/default")

    def stop(self) -> None:
        for server in self._servers:
            server.kill()

    def _write_credentials(self) -> None:
        pair = self.authority.issue("kube-apiserver", [ADDRESS])
        server = {"server": f"https://{ADDRESS}:{PORT}", "certificate-authority": "ca.crt"}
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        for name, text in {
            "ca.crt": self.authority.certificate,
            "api.crt": pair.certificate,
            "api.key": pair.key,
            "tokens.csv": f"{self._token},admin,1,system:masters\n",
            "kubeconfig": json.dumps(kubeconfig),
        }.items():
            (self.directory / name).touch(0o600)
            (self.directory / name).write_text(text)

    def start_process(self, *command: str) -> Process:
        """Runs on the cluster's network, but sees this machine's files. It never outlives the tests."""
        enter = ["setpriv", "--pdeathsig=KILL", "env", "-C", str(self.directory)]
        return self.host.call(lambda: Process([*enter, *command], self._env))

    def _serve(self, *command: str) -> None:
        self._servers.append(self.start_process(*command))

    def _wait_for(self, path: str) -> None:
        def answers() -> bool:
            for server in self._servers:
                assert server.exit_status() is None, server.log()
            try:
                return self._send(self._connect(), "GET", path).status == 200
            except OSError:
                return False

        wait_until(answers, path, seconds=180)

    def attempt(self, *command: str) -> Result:
        process = self.start_process(*command)
        status = process.wait(180)
        process.kill()
        return Result(status, process.log())

    def run(self, *command: str) -> str:
        """The output of a command that must succeed."""
        result = self.attempt(*command)
        if result.status != 0:
            raise subprocess.SubprocessError(f"{' '.join(command)}:\n{result.output}")
        return result.output

    def _connect(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(ADDRESS, PORT)
        connection.auto_open = 0  # It would dial from outside the private network.
        connection.sock = self._tls.wrap_socket(self.host.connect(ADDRESS, PORT, 3600), server_hostname=ADDRESS)
        return connection

    def _send(
        self, connection: http.client.HTTPConnection, method: str, path: str, body: Object | None = None
    ) -> http.client.HTTPResponse:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": kind}
        connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        return connection.getresponse()

    def request(self, method: str, path: str, body: Object | None = None) -> Answer:
        """For what is too frequent for kubectl."""
        if not hasattr(self._local, "connection"):
            self._local.connection = self._connect()
        response = self._send(self._local.connection, method, path, body)
        return Answer(response.status, json.load(response), response.headers.get_all("Warning", []))

    def call(self, method: str, path: str, body: Object | None = None) -> Object:
        """The body of a request that must succeed."""
        answer = self.request(method, path, body)
        assert answer.status < 300, answer
        return answer.body

    def watch(self, path: str) -> Iterator[Object]:
        """Every object as it appears, changes or goes, until the API server stops."""
        try:
            for line in self._send(self._connect(), "GET", f"{path}?watch=true&timeoutSeconds=3600"):
                yield json.loads(line)["object"]
        except (OSError, http.client.HTTPException):
            return

    def create_namespace(self, name: str, labels: dict[str, str] | None = None) -> None:
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        account = f"/api/v1/namespaces/{name}/serviceaccounts/default"
        wait_until(lambda: self.request("GET", account).status == 200, f"the service account of {name}")

    def write(self, name: str, objects: Sequence[Object]) -> str:
        """Saves a manifest, and returns its path."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"---\n{json.dumps(item)}\n" for item in objects))
        return str(path)
