#!/usr/bin/env python3
"""Soaks the webhook on loopback with valid, malformed and oversized requests, among stalled clients.

It fails on a crash, a wrong answer, a valid request that waits longer than the API server would, or memory that
passes the chart's limit or keeps growing. It needs Linux, openssl and Python 3.11.
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import ssl
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
MIB = 1 << 20
MAX_BODY = 32 * MIB
VALUES = (CHECKOUT / "deploy/chart/values.yaml").read_text()
MEMORY_LIMIT_MIB = int(re.findall(r"limits: \{memory: (\d+)Mi", VALUES)[0])
TIMEOUT_SECONDS = int(re.findall(r"timeoutSeconds: (\d+)", VALUES)[0])
GROWTH_MIB = 8
"""How much higher the memory floor may be in the last quarter of the run than in the second."""


@dataclass(frozen=True)
class Case:
    name: str
    weight: float
    body: bytes
    status: int
    allowed: bool | None = None


def cases() -> list[Case]:
    def recorded(name: str) -> bytes:
        return json.dumps(json.loads((CHECKOUT / f"testdata/reviews/{name}.json").read_text())).encode()

    sound = recorded("statefulset-create")
    faulty = sound.replace(b'"replicas": 3', b'"replicas": 5')
    padded = faulty.replace(b'"annotations": {', b'"annotations": {"pad": "%s", ' % (rb"\u003c" * 500_000))
    return [
        Case("sound", 40, sound, 200, allowed=True),
        Case("faulty", 20, faulty, 200, allowed=False),
        Case("exempt", 20, recorded("statefulset-finalizer-removal"), 200, allowed=True),
        Case("faulty, 3 MB", 0.2, padded, 200, allowed=False),
        Case("truncated", 10, sound[:5000], 400),
        Case("binary", 5, random.Random(1).randbytes(2000), 400),
        Case("deeply nested", 5, b"[" * 50_000, 400),
        Case("oversized", 0.05, b" " * (MAX_BODY + 1), 413),
    ]


def head(length: int) -> bytes:
    return b"POST /validate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length


@dataclass
class Soak:
    port: int
    tls: ssl.SSLContext
    answered: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    stalls_ended: int = 0

    @contextlib.asynccontextmanager
    async def connect(self, tls: bool = True) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, ssl=self.tls if tls else None)
        try:
            yield reader, writer
        finally:
            writer.transport.abort()

    async def send_all(self, work: Iterator[Case]) -> None:
        """One connection, opened anew whenever the server closes it."""
        while True:
            async with self.connect() as (reader, writer):
                for case in work:
                    try:
                        if not await asyncio.wait_for(self._exchange(case, reader, writer), 30):
                            break
                    except (OSError, EOFError) as error:
                        self.faults[f"{case.name}: {error!r}"] += 1
                        break
                else:
                    return

    async def _exchange(self, case: Case, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        start = time.monotonic()
        writer.write(head(len(case.body)))
        for offset in range(0, len(case.body), MIB):
            writer.write(case.body[offset : offset + MIB])
            await writer.drain()
        headers = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", headers)[0]))
        status = int(headers.split()[1])
        allowed = json.loads(body)["response"]["allowed"] if status == 200 else None
        self.answered[case.name] += 1
        if (status, allowed) != (case.status, case.allowed):
            self.faults[f"{case.name}: status {status}, allowed {allowed}"] += 1
        if case.status == 200:
            self.seconds.append(time.monotonic() - start)
            if self.seconds[-1] > TIMEOUT_SECONDS:
                self.faults[f"{case.name}: later than {TIMEOUT_SECONDS} s"] += 1
        return b"connection: close" not in headers

    async def stall(self, sent: bytes | None) -> None:
        """Sends this much, or not even a handshake, and waits to be thrown out. Again and again."""
        while True:
            async with self.connect(tls=sent is not None) as (reader, writer):
                writer.write(sent or b"")
                try:
                    await asyncio.wait_for(reader.read(), 30)
                except TimeoutError:
                    self.faults["a stalled client was kept for 30 s"] += 1
                except OSError:
                    pass
                self.stalls_ended += 1


def memory_mib(pid: int, measure: str) -> float:
    found = re.findall(rf"{measure}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[0]) / 1024 if found else 0


async def drive(soak: Soak, pid: int, options: argparse.Namespace) -> list[float]:
    """Returns the server's resident memory over time."""
    mix = cases()
    work = iter(random.Random(0).choices(mix, [case.weight for case in mix], k=options.requests))
    stalls = [None, b"", head(1)[:30], head(9000) + b"{", head(MAX_BODY) + b" " * (200 << 10)]
    stalled = [asyncio.create_task(soak.stall(stalls[n % len(stalls)])) for n in range(options.stalled)]
    sending = asyncio.gather(*(soak.send_all(work) for _ in range(options.connections)))
    resident = []
    while not sending.done():
        resident.append(memory_mib(pid, "VmRSS"))
        await asyncio.wait([sending], timeout=0.1)
    await sending
    for task in stalled:
        task.cancel()
    return resident


@contextlib.contextmanager
def serving(binary: Path) -> Iterator[tuple[subprocess.Popen[bytes], Soak]]:
    with tempfile.TemporaryDirectory() as directory, Path(directory, "log").open("wb") as log:
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-out", "crt", "-keyout", "key"]
        names = ["-subj", "/CN=soak", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*request, *names], cwd=directory, check=True, capture_output=True)
        serve = ["serve", "--listen=127.0.0.1:0", "--tls-cert=crt", "--tls-key=key", "--cluster-domain=cluster.local"]
        with subprocess.Popen([binary.resolve(), *serve], cwd=directory, stderr=log) as server:
            try:
                while not (ports := re.findall(r"127\.0\.0\.1:(\d+)", text := Path(log.name).read_text())):
                    if server.poll() is not None:
                        sys.exit(f"the server did not start: {text}")
                    time.sleep(0.05)
                yield server, Soak(int(ports[0]), ssl.create_default_context(cafile=Path(directory, "crt")))
            finally:
                server.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, nargs="?", default=CHECKOUT / "target/release/etcdlint")
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--connections", type=int, default=200)
    parser.add_argument("--stalled", type=int, default=40, help="further connections that stall")
    options = parser.parse_args()

    with serving(options.binary) as (server, soak):
        start = time.monotonic()
        resident = asyncio.run(drive(soak, server.pid, options))
        took = time.monotonic() - start
        if server.poll() is not None:
            sys.exit(f"the server exited with status {server.returncode}")
        peak = memory_mib(server.pid, "VmHWM")

    count = len(resident)
    floors = [min(resident[count * n // 4 : count * (n + 1) // 4 + 1]) for n in range(4)]
    if peak >= MEMORY_LIMIT_MIB:
        soak.faults[f"memory reached the chart's limit of {MEMORY_LIMIT_MIB} MiB"] += 1
    if floors[3] > floors[1] + GROWTH_MIB:
        soak.faults["memory did not level off"] += 1
    seconds = sorted(soak.seconds)
    print(f"{soak.answered.total()} answers in {took:.0f} s: {dict(soak.answered.most_common())}")
    print(f"valid requests: p99 {seconds[len(seconds) * 99 // 100] * 1000:.0f} ms, slowest {seconds[-1] * 1000:.0f} ms")
    print(f"stalled clients thrown out: {soak.stalls_ended}")
    print(f"memory: peak {peak:.0f} MiB; lowest in each quarter {', '.join(f'{floor:.0f}' for floor in floors)} MiB")
    for fault, times in soak.faults.most_common():
        print(f"FAULT ({times} times): {fault}")
    return 1 if soak.faults else 0


if __name__ == "__main__":
    sys.exit(main())
