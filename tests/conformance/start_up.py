"""Gives a configuration to a real etcd on an empty data directory, and sees whether it starts."""

import functools
import hashlib
import json
import re
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from conformance.configuration import CONFIG_FILE, DATA_DIR, TLS_DIR, Configuration
from support.certificates import Authority
from support.sandbox import Host, Network, Process
from support.tools import TOOLS, etcd_binary

NAMES = {"etcd-0": "127.0.10.1", "etcd-0.etcd.test": "127.0.10.1", "etcd-1.etcd.test": "127.0.10.2"}
READY = "ready to serve client requests"
# Some refusals, such as a missing client key, come just after the ready line.
SETTLE_SECONDS = 1.5
# Longer than the longest election timeout, and than the 30 s for which etcd retries a name.
DEADLINE_SECONDS = 120
# The servers mostly wait, so many more run at once than there are cores.
AT_ONCE = 32

Verdict = Literal["starts", "exits", "waits"]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    """`waits`: it passed its checks, but never served clients."""
    log: str
    """Empty unless it exited."""


@functools.cache
def tls_files() -> dict[str, str]:
    authority = Authority()
    files = {"ca.crt": authority.certificate}
    for role in ("server", "peer"):
        pair = authority.issue("etcd", ["localhost", "127.0.0.1", *NAMES, *NAMES.values()])
        files |= {f"{role}.crt": pair.certificate, f"{role}.key": pair.key}
    return files


def install_tls_files(host: Host) -> None:
    for name, text in tls_files().items():
        host.write(f"{TLS_DIR}/{name}", text)


def attempt(series: str, configuration: Configuration) -> Outcome:
    with Network(NAMES) as network:
        host = network.add_host("etcd", "10.0.0.10")
        host.make_directory(DATA_DIR)
        install_tls_files(host)
        if configuration.config_file is not None:
            host.write(CONFIG_FILE, configuration.config_file)
        server = host.start_etcd(series, configuration.args, configuration.env)
        verdict = _watch(host, server)
        if verdict == "waits":
            # etcd checks its client TLS settings only once it has a quorum, so make it a cluster of one.
            server.kill()
            alone = _with_force_new_cluster(configuration)
            host.write(CONFIG_FILE, alone.config_file or "")
            server = host.start_etcd(series, alone.args, alone.env)
            verdict = _watch(host, server)
        return Outcome(verdict, server.log()[-20_000:] if verdict == "exits" else "")


def _with_force_new_cluster(configuration: Configuration) -> Configuration:
    if configuration.config_file is not None:
        return replace(configuration, config_file=f"{configuration.config_file}force-new-cluster: true\n")
    if any("force-new-cluster" in arg for arg in configuration.args):
        return configuration
    return replace(configuration, env=configuration.env | {"ETCD_FORCE_NEW_CLUSTER": "true"})


def attempt_all(trials: Iterable[tuple[str, Configuration]], cached: bool = False) -> list[Outcome]:
    tls_files()  # Made once, before the threads race for them.
    run = _cached_attempt if cached else attempt
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(lambda trial: run(*trial), trials))


def _cached_attempt(series: str, configuration: Configuration) -> Outcome:
    key = json.dumps([_digest(etcd_binary(series)), asdict(configuration)])
    entry = TOOLS / "verdicts" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    try:
        return Outcome(**json.loads(entry.read_text()))
    except (FileNotFoundError, json.JSONDecodeError):
        outcome = attempt(series, configuration)
        entry.parent.mkdir(exist_ok=True)
        entry.write_text(json.dumps(asdict(outcome)))
        return outcome


@functools.cache
def _digest(binary: Path) -> str:
    return hashlib.sha256(binary.read_bytes()).hexdigest()


def _watch(host: Host, server: Process) -> Verdict:
    begun = time.monotonic()
    while server.exit_status() is None:
        log, elapsed = server.log(), time.monotonic() - begun
        # The ready line is absent when the log is quiet or goes to a file.
        if READY in log or (elapsed > 2 and _serves_clients(host, server)):
            return "starts" if _stays_up(server) else "exits"
        if log.count("is starting a new election") > 2 or elapsed > DEADLINE_SECONDS:
            return "waits" if _stays_up(server) else "exits"
        time.sleep(0.2 if elapsed < 5 else 1)
    return "exits"


def _stays_up(server: Process) -> bool:
    time.sleep(SETTLE_SECONDS)
    # On a busy machine, a server on its way to an exit may still be waiting for a core.
    for _ in range(50):
        if server.exit_status() is not None or not _is_runnable(server):
            break
        time.sleep(0.1)
    return server.exit_status() is None


def _is_runnable(server: Process) -> bool:
    try:
        return any(
            re.search(r"\) [RDZ] ", task.read_text()) for task in Path(f"/proc/{server.pid}").glob("task/*/stat")
        )
    except OSError:
        return True


def _serves_clients(host: Host, server: Process) -> bool:
    identity = (f"{TLS_DIR}/peer.crt", f"{TLS_DIR}/peer.key")
    for address in _listening_addresses(server):
        for scheme in ("http", "https"):
            answer = host.request(f"{scheme}://{address}/health", seconds=1, identity=identity)
            if '"health":"true"' in answer.body or "NOSPACE" in answer.body:
                return True
    return False


def _listening_addresses(server: Process) -> Iterator[str]:
    for table in ("tcp", "tcp6"):
        try:
            rows = Path(f"/proc/{server.pid}/net/{table}").read_text()
        except OSError:
            return
        for address, port in re.findall(r"^ *\d+: (\w+):(\w+) \S+ 0A ", rows, re.MULTILINE):
            if int(address, 16) == 0:
                yield f"127.0.0.1:{int(port, 16)}"
            elif table == "tcp":
                yield f"{'.'.join(map(str, bytes.fromhex(address)[::-1]))}:{int(port, 16)}"
            else:
                yield f"[::1]:{int(port, 16)}"


def reason(log: str) -> str:
    """The line of a log that says why etcd exited."""
    lines = log.splitlines()
    for pattern in (
        r"^(panic: |flag |invalid |bad flag|unexpected|Usage:|etcd Version)",
        r'"level":"(fatal|panic)"| C \| ',
        "verify",
    ):
        if line := next((line for line in lines if re.search(pattern, line)), None):
            break
    else:
        line = lines[-1] if lines else ""
    try:
        entry = json.loads(line)
        return str(entry.get("error") or entry["msg"])
    except (json.JSONDecodeError, AttributeError, KeyError):
        return re.sub(r"^[\d /:.-]+(\w \| )?", "", line)
