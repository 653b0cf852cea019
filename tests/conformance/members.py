"""Members of one etcd cluster, each on a host of its own, that can be restarted on another release."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager

from conformance.configuration import DATA_DIR
from support.sandbox import ETCDCTL, Host, Network, Process, Response, wait_until


class Member:
    process: Process

    def __init__(self, host: Host, initial_cluster: str) -> None:
        self.host = host
        self._args = [
            f"--name={host.name}",
            f"--data-dir={DATA_DIR}",
            "--listen-peer-urls=http://0.0.0.0:2380",
            "--listen-client-urls=http://0.0.0.0:2379",
            "--listen-metrics-urls=http://0.0.0.0:2381",
            f"--initial-advertise-peer-urls=http://{host.address}:2380",
            f"--advertise-client-urls=http://{host.address}:2379",
            f"--initial-cluster={initial_cluster}",
        ]

    def start(self, series: str, *args: str) -> None:
        """`args` come last, so they override the usual ones."""
        self.process = self.host.start_etcd(series, [*self._args, *args])

    def restart(self, series: str, *args: str) -> None:
        self.process.stop()
        self.start(series, *args)

    def get(self, path: str, port: int = 2379, seconds: float = 5) -> Response:
        return self.host.request(f"http://127.0.0.1:{port}{path}", seconds=seconds)

    def comes_up(self) -> bool:
        """Waits until it is healthy or has exited."""
        wait_until(
            lambda: self.process.exit_status() is not None or self.get("/health").status == 200,
            f"{self.host.name} to be healthy or exit",
        )
        return self.process.exit_status() is None

    def cluster_series(self) -> str:
        answer = self.get("/version")
        return json.loads(answer.body)["etcdcluster"].rpartition(".")[0] if answer.status == 200 else ""

    def put(self, key: str, value: str) -> None:
        wait_until(
            lambda: self._call("kv/put", key=key, value=value).status == 200, f"{self.host.name} to take a write"
        )

    def read(self, key: str) -> str | None:
        answer = wait_until(lambda: (r := self._call("kv/range", key=key)).status == 200 and r.body, "a read")
        found = json.loads(str(answer)).get("kvs")
        return base64.b64decode(found[0]["value"]).decode() if found else None

    def etcdctl(self, *args: str, api: int = 3) -> str:
        status, output = self.host.run([ETCDCTL, *args], {"ETCDCTL_API": str(api)})
        assert status == 0, output
        return output

    def _call(self, method: str, **fields: str) -> Response:
        body = {name: base64.b64encode(text.encode()).decode() for name, text in fields.items()}
        return self.host.request(f"http://127.0.0.1:2379/v3/{method}", json.dumps(body))


@contextmanager
def members(count: int) -> Iterator[list[Member]]:
    """Members that list each other. None is started."""
    with Network() as network:
        hosts = [network.add_host(f"etcd-{n}", f"10.0.0.{10 + n}") for n in range(count)]
        initial_cluster = ",".join(f"{host.name}=http://{host.address}:2380" for host in hosts)
        yield [Member(host, initial_cluster) for host in hosts]


@contextmanager
def running(count: int, series: str, *args: str) -> Iterator[list[Member]]:
    """A cluster that has formed and has settled on its version."""
    with members(count) as group:
        for member in group:
            member.start(series, *args)
        for member in group:
            assert member.comes_up(), member.process.log()
        wait_for_version(group, series)
        yield group


def wait_for_version(group: list[Member], series: str) -> None:
    wait_until(lambda: all(member.cluster_series() == series for member in group), f"cluster version {series}")
