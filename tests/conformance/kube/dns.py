"""Cluster DNS. etcd's own resolver applies the search path, as it does in a pod."""

import socket
import struct
import threading
from collections.abc import Iterable, Iterator

from conformance.kube.manifests import Object
from conformance.kube.pod import Pod
from support.sandbox import Host

_A, _PTR = 1, 12
_ANSWER, _NO_SUCH_NAME = 0x8580, 0x8583

Record = tuple[str, str]
"""A full name and an address."""


def service_records(service: Object, pods: Iterable[Pod], domain: str) -> Iterator[Record]:
    name, namespace, spec = service["metadata"]["name"], service["metadata"]["namespace"], service["spec"]
    if spec.get("clusterIP") != "None":
        return  # It would resolve to its cluster IP, and nothing here routes those.
    for pod in pods:
        selected = pod.template.namespace == namespace and spec["selector"].items() <= pod.template.labels.items()
        if selected and (pod.ready or spec.get("publishNotReadyAddresses")):
            if pod.template.subdomain == name:
                yield f"{pod.name}.{name}.{namespace}.svc.{domain}", pod.address
            yield f"{name}.{namespace}.svc.{domain}", pod.address


class Server:
    def __init__(self, host: Host) -> None:
        self.records: list[Record] = []
        self._socket = host.call(lambda: socket.socket(type=socket.SOCK_DGRAM))
        self._socket.bind((host.address, 53))
        self._socket.settimeout(0.2)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._socket.close()

    def _serve(self) -> None:
        while not self._closed.is_set():
            try:
                query, client = self._socket.recvfrom(4096)
                self._socket.sendto(_reply(query, self.records), client)
            except OSError:
                continue  # No query came, or the pod that sent it is gone.


def _reply(query: bytes, records: list[Record]) -> bytes:
    labels, at = [], 12
    while length := query[at]:
        labels.append(query[at + 1 : at + 1 + length].decode().lower())
        at += 1 + length
    kind = int.from_bytes(query[at + 1 : at + 3])
    if kind == _PTR:
        found = [_encoded(name) for name, address in records if address == ".".join(labels[3::-1])][:1]
    else:
        found = [socket.inet_aton(address) for name, address in records if name == ".".join(labels)]
    answers = found if kind in (_A, _PTR) else []
    header = query[:2] + struct.pack("!5H", _ANSWER if found else _NO_SUCH_NAME, 1, len(answers), 0, 0)
    # 0xC00C points back at the name in the question.
    body = b"".join(struct.pack("!3HIH", 0xC00C, kind, 1, 0, len(data)) + data for data in answers)
    return header + query[12 : at + 5] + body


def _encoded(name: str) -> bytes:
    return b"".join(bytes([len(label)]) + label.encode() for label in [*name.split("."), ""])
