"""Measures etcdlint beside conftest, kube-linter, grep and OPA, and prints a table of ratios."""

import argparse
import json
import os
import re
import shlex
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import workloads
from support.certificates import Authority
from support.tools import CHECKOUT, TOOLS, etcdlint_binary

Command = list[str | Path]
ETCDLINT = etcdlint_binary()
REVIEW = CHECKOUT / "testdata/reviews/statefulset-create.json"
REQUESTS = 20_000
MIB = 1 << 20


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    theirs: str
    ratio: float
    """Ours divided by theirs."""
    target: float

    def __str__(self) -> str:
        verdict = "met" if self.ratio <= self.target else "**missed**"
        return f"| {self.work} | {self.ours} | {self.theirs} | {self.ratio:.3g} | {self.target:.3g} | {verdict} |"


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    mebibytes: float


def compare(work: str, ours: float, peer: str, theirs: float, unit: str, target: float) -> Row:
    def figure(value: float) -> str:
        return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f} {unit}"

    return Row(work, figure(ours), f"{peer} {figure(theirs)}", ours / theirs, target)


def measure(command: Command, scratch: Path, says: str, runs: int = 10) -> Cost:
    """The median wall time and the peak memory. `says` must be in the output, so that the work was really done."""
    peak, times = scratch / "peak", scratch / "times.json"
    run = subprocess.run(["time", "-qf", "%M", "-o", peak, *command], capture_output=True, text=True, check=False)
    if says not in run.stdout + run.stderr:
        sys.exit(f"{command[0]} did not say {says!r}:\n{run.stdout[-500:]}{run.stderr[-500:]}")
    options = ["-N", "--ignore-failure", "--output=pipe", f"--runs={runs}", f"--export-json={times}"]
    subprocess.run(["hyperfine", *options, shlex.join(map(str, command))], capture_output=True, check=True)
    return Cost(json.loads(times.read_text())["results"][0]["median"] * 1000, int(peak.read_text()) / 1024)


def conftest(target: Path) -> Command:
    return ["conftest", "test", "--no-color", "--policy", workloads.INPUTS / "conftest.rego", target]


def one(scratch: Path) -> Iterator[Row]:
    manifest = workloads.INPUTS / "one.yaml"
    ours = measure([ETCDLINT, "check", manifest], scratch, "local-member-missing", runs=200)
    theirs = measure(conftest(manifest), scratch, "etcd-2 is missing", runs=30)
    yield compare("One manifest, time", ours.milliseconds, "conftest", theirs.milliseconds, "ms", 1 / 10)


def files(scratch: Path) -> Iterator[Row]:
    folder = workloads.files(scratch / "files", 1000)
    ours = measure([ETCDLINT, "check", folder], scratch, "1000 errors", runs=20)
    peers: list[tuple[str, Command, str, float]] = [
        ("conftest", conftest(folder), "1000 failures", 1 / 25),
        ("kube-linter", [TOOLS / "kube-linter", "lint", folder], "lint errors", 1 / 10),
    ]
    for peer, command, says, target in peers:
        theirs = measure(command, scratch, says, runs=3)
        yield compare("1,000 files, time", ours.milliseconds, peer, theirs.milliseconds, "ms", target)
        yield compare("1,000 files, memory", ours.mebibytes, peer, theirs.mebibytes, "MiB", 1 / 2)


def stream(scratch: Path) -> Iterator[Row]:
    path = scratch / "stream.yaml"
    path.write_text(workloads.stream(100_000_000))
    ours = measure([ETCDLINT, "check", "--cluster-domain=cluster.local", path], scratch, "etcd workloads")
    theirs = measure(["grep", "-c", "etcd", path], scratch, "\n")
    yield compare("100 MB stream, time", ours.milliseconds, "grep", theirs.milliseconds, "ms", 5)
    yield compare("100 MB stream, memory", ours.mebibytes, "the input", path.stat().st_size / MIB, "MiB", 2)


def load(command: Callable[[str], Command], path: str) -> tuple[float, float, float]:
    """A server's CPU milliseconds a request, its 99th percentile in milliseconds and its peak memory in MiB."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    url = f"https://{address}{path}"
    request = urllib.request.Request(url, REVIEW.read_bytes(), {"Content-Type": "application/json"})
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
    )
    with subprocess.Popen(command(address), stderr=subprocess.DEVNULL) as server:

        def cpu() -> float:
            fields = Path(f"/proc/{server.pid}/stat").read_text().rsplit(")", 1)[1].split()
            return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

        try:
            for _ in range(100):
                try:
                    answer = json.load(opener.open(request))
                    break
                except OSError:
                    time.sleep(0.1)
            else:
                sys.exit(f"nothing answers at {url}")
            before = cpu()
            options = ["-n", str(REQUESTS), "-c", "8", "-m", "POST", "-T", "application/json", "-D", str(REVIEW)]
            options += ["-host", "localhost"]
            summary = subprocess.check_output(["hey", *options, url], text=True)
            if not answer["response"]["allowed"] or f"[200]\t{REQUESTS} responses" not in summary:
                sys.exit(f"wrong answers from {url}: {answer}\n{summary}")
            peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
            slowest = re.findall(r"99%+ in ([\d.]+)", summary)[0]
            return (cpu() - before) / REQUESTS, float(slowest) * 1000, int(peak) / 1024
        finally:
            server.kill()


def webhook(scratch: Path) -> Iterator[Row]:
    pair, certificate, key = Authority().issue("webhook", ["127.0.0.1"]), scratch / "tls.crt", scratch / "tls.key"
    certificate.write_text(pair.certificate)
    key.write_text(pair.key)
    serve: Command = [ETCDLINT, "serve", "--tls-cert", certificate, "--tls-key", key]
    opa: Command = ["opa", "run", "--server", "--skip-version-check", "--log-level=error"]
    opa += ["--tls-cert-file", certificate, "--tls-private-key-file", key, workloads.INPUTS / "opa-webhook.rego"]
    ours = load(lambda address: [*serve, "--listen", address], "/validate")
    theirs = load(lambda address: [*opa, "--addr", address], "/")
    yield compare("Webhook, CPU a request", ours[0], "OPA", theirs[0], "ms", 1 / 3)
    yield compare("Webhook, p99", ours[1], "OPA", theirs[1], "ms", 1 / 2)
    yield compare("Webhook, memory", ours[2], "OPA", theirs[2], "MiB", 1 / 2)


def scaling(scratch: Path) -> Iterator[Row]:
    def written(generate: Callable[[int], str]) -> Callable[[int], Path]:
        def write(count: int) -> Path:
            path = scratch / "scaled.yaml"
            path.write_text(generate(count))
            return path

        return write

    kinds: dict[str, Callable[[int], Path]] = {
        "files": lambda count: workloads.files(scratch / f"files-{count}", count),
        "documents": written(workloads.documents),
        "Services": written(workloads.services),
        "list items": written(workloads.list_items),
        "findings": written(workloads.findings),
    }
    for name, make in kinds.items():
        small, large = (measure([ETCDLINT, "check", make(n)], scratch, "etcd workload", 5) for n in (1000, 10_000))
        yield compare(f"10,000 {name}, time", large.milliseconds, "1,000:", small.milliseconds, "ms", 12)
        yield compare(f"10,000 {name}, memory", large.mebibytes, "1,000:", small.mebibytes, "MiB", 12)


def main() -> None:
    suites = {suite.__name__: suite for suite in (one, files, stream, webhook, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=suites, action="append", help="measure only this (repeatable)")
    chosen = parser.parse_args().only or suites
    print("| Work | etcdlint | Beside | Ratio | Target, at most | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            for row in suites[name](Path(scratch)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
