"""Private hosts on a private network, for running real etcd.

    with Network({"etcd-0.etcd.test": "10.0.0.10"}) as network:
        host = network.add_host("etcd-0", "10.0.0.10")
        server = host.start_etcd("3.6", ["--name=etcd-0"])
        wait_until(lambda: host.request("http://127.0.0.1:2379/health").status == 200, "a healthy member")

A host has its own network, host name and in-memory root directory, so a server can neither reach nor change
anything outside. Linux keeps namespaces per thread: each host is a thread that has entered its own, and all that
runs on that thread, processes included, is inside. This needs root, or `unshare --map-root-user`.
"""

import contextlib
import ctypes
import fcntl
import http.client
import os
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import urlsplit

from support.tools import TOOLS, etcd_binary

T = TypeVar("T")

ETCDCTL = "/opt/etcd/3.4/etcdctl"

_CLONE_NEWNS, _CLONE_NEWUTS, _CLONE_NEWNET = 0x20000, 0x4000000, 0x40000000
_MS_RDONLY, _MS_REMOUNT, _MS_BIND, _MS_REC, _MS_PRIVATE = 1, 32, 4096, 16384, 1 << 18
_libc = ctypes.CDLL(None, use_errno=True)


def wait_until(condition: Callable[[], T], what: str, seconds: float = 60) -> T:
    """Polls `condition` and returns its first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return result


def search_path(series: str) -> str:
    """A PATH for scripts on a host: that series' etcd, etcdctl and the system's commands."""
    return f"/opt/etcd/{series}:/opt/etcd/3.4:/usr/bin:/bin"


@dataclass(frozen=True)
class Response:
    """An HTTP answer. With none, `status` is 0 and `body` says why."""

    status: int
    body: str


class Process:
    """A process group on a host. Its two output streams are one log."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self._output = os.memfd_create("log")
        fcntl.fcntl(self._output, fcntl.F_SETFL, os.O_APPEND)
        self._final_log: str | None = None
        self._popen = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=self._output, stderr=self._output, start_new_session=True
        )
        self.pid = self._popen.pid

    def log(self) -> str:
        if self._final_log is not None:
            return self._final_log
        return os.pread(self._output, os.fstat(self._output).st_size, 0).decode(errors="replace")

    def exit_status(self) -> int | None:
        return self._popen.poll()

    def wait(self, seconds: float = 60) -> int:
        return self._popen.wait(seconds)

    def stop(self) -> None:
        """Ends it as a kubelet does: SIGTERM, a grace period, SIGKILL."""
        self._popen.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(30)
        self.kill()

    def kill(self) -> None:
        if self._final_log is None:
            if self.exit_status() is None:
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
            self._final_log = self.log()
            os.close(self._output)


class _Namespaces:
    """A thread in namespaces of its own. They go away with it."""

    def __init__(self, kinds: int) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)
        self.call(lambda: _checked(_libc.unshare(kinds), "unshare (it needs root or `unshare --map-root-user`)"))
        self.thread_id = self.call(threading.get_native_id)

    def call(self, function: Callable[[], T]) -> T:
        """Runs `function` inside. A socket made there stays inside, whichever thread then uses it."""
        return self._thread.submit(function).result()

    def ip(self, *commands: str) -> None:
        self.call(lambda: subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True))

    def close(self) -> None:
        self._thread.shutdown()


class Host(_Namespaces):
    """Made by `Network.add_host`. Paths given to its methods are paths on the host."""

    def __init__(self, name: str, address: str, names: Mapping[str, str]) -> None:
        super().__init__(_CLONE_NEWNS | _CLONE_NEWUTS | _CLONE_NEWNET)
        self.name, self.address = name, address
        self._names = names
        self._processes: list[Process] = []
        self._root = Path(tempfile.mkdtemp(prefix="etcdlint-host-"))
        self.call(lambda: socket.sethostname(name))
        self.call(lambda: _build_root(self._root))

    def path(self, path: str) -> Path:
        """Where a file of the host is, for use inside `call` only."""
        return self._root / path.lstrip("/")

    def make_directory(self, path: str) -> None:
        self.call(lambda: self.path(path).mkdir(mode=0o700, parents=True, exist_ok=True))

    def write(self, path: str, text: str) -> None:
        self.make_directory(str(Path(path).parent))
        self.call(lambda: self.path(path).write_text(text))

    def start(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> Process:
        """Starts `command` with exactly the variables in `env`. It never outlives the host or the test run."""
        enter = ["/usr/bin/setpriv", "--pdeathsig=KILL", "/usr/bin/unshare", f"--root={self._root}"]
        process = self.call(lambda: Process([*enter, "/usr/bin/env", "-C", "/", *command], env or {}))
        self._processes.append(process)
        return process

    def start_etcd(self, series: str, args: Sequence[str], env: Mapping[str, str] | None = None) -> Process:
        etcd_binary(series)
        return self.start([f"/opt/etcd/{series}/etcd", *args], env)

    def run(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> tuple[int, str]:
        """The exit status and output of a command that ends by itself."""
        process = self.start(command, env)
        status = process.wait()
        process.kill()
        return status, process.log()

    def connect(self, host: str, port: int, seconds: float = 5) -> socket.socket:
        address = self._names.get(host, host)
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.inet_pton(family, address)  # Any other name would go to this machine's resolver.
        connection = self.call(lambda: socket.socket(family))
        try:
            connection.settimeout(seconds)
            connection.connect((address, port))
        except OSError:
            connection.close()
            raise
        return connection

    def request(
        self, url: str, body: str | None = None, seconds: float = 5, identity: tuple[str, str] | None = None
    ) -> Response:
        """GET, or POST with a body. Like a kubelet it verifies no server. `identity` is a certificate and key file."""
        parts = urlsplit(url)
        client = http.client.HTTPConnection(parts.netloc)
        try:
            client.sock = self.connect(client.host, client.port, seconds)
            if parts.scheme == "https":
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                if identity:
                    self.call(lambda: context.load_cert_chain(self.path(identity[0]), self.path(identity[1])))
                client.sock = context.wrap_socket(client.sock)
            client.request("GET" if body is None else "POST", parts._replace(scheme="", netloc="").geturl(), body)
            answer = client.getresponse()
            return Response(answer.status, answer.read().decode(errors="replace"))
        except (OSError, http.client.HTTPException) as error:
            return Response(0, repr(error))
        finally:
            client.close()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        super().close()
        self._root.rmdir()


class Network:
    """A switch that connects its hosts to each other and to nothing else. `names` is their /etc/hosts."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self._switch = _Namespaces(_CLONE_NEWNET)
        self._switch.ip("link add switch up type bridge")
        self._hosts: list[Host] = []
        self._names = {"localhost": "127.0.0.1", **(names or {})}

    def add_host(self, name: str, address: str) -> Host:
        """`address` is IPv4. The default route, which etcd looks for, ends at the switch."""
        host, port = Host(name, address, self._names), f"port{len(self._hosts)}"
        self._hosts.append(host)
        self._switch.ip(f"link add {port} up master switch type veth peer name eth0 netns {host.thread_id}")
        host.ip("link set lo up", f"address add {address}/16 dev eth0", "link set eth0 up")
        host.ip(f"route add default via {address.rsplit('.', 1)[0]}.254 dev eth0 onlink")
        self._write_names(host)
        return host

    def _write_names(self, host: Host) -> None:
        host.write("/etc/hosts", "".join(f"{address} {name}\n" for name, address in self._names.items()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for host in self._hosts:
            host.close()
        self._switch.close()


def _checked(result: int, action: str) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{action}: {os.strerror(ctypes.get_errno())}")


def _mount(source: Path | str, target: Path, flags: int, kind: bytes | None = None) -> None:
    _checked(_libc.mount(os.fsencode(source), bytes(target), kind, ctypes.c_ulong(flags), None), f"mount {target}")


def _build_root(root: Path) -> None:
    _mount("none", Path("/"), _MS_REC | _MS_PRIVATE)
    # Unlike tmpfs, ramfs cannot preallocate, so etcd does not clear 128 MB of memory for its log at every start.
    _mount("none", root, 0, b"ramfs")
    for name in ("dev", "etc", "opt/etcd", "proc", "tmp", "usr"):
        (root / name).mkdir(parents=True)
    for source, name in ((Path("/usr"), "usr"), (TOOLS / "etcd", "opt/etcd")):
        _mount(source, root / name, _MS_BIND)
        # In a user namespace, a remount must repeat the restrictions that the mount already has.
        kept = os.statvfs(source).f_flag & (os.ST_NOSUID | os.ST_NODEV)
        _mount("none", root / name, _MS_BIND | _MS_REMOUNT | _MS_RDONLY | kept)
    _mount("/proc", root / "proc", _MS_BIND | _MS_REC)
    for name in ("dev/null", "dev/urandom"):
        (root / name).touch()
        _mount(f"/{name}", root / name, _MS_BIND)
    links = {name: f"usr/{name}" for name in ("bin", "lib", "lib64", "sbin")}
    links |= {"dev/fd": "/proc/self/fd", "dev/stdout": "fd/1", "dev/stderr": "fd/2"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    # Nothing listens there, so a name that is not in /etc/hosts fails at once.
    (root / "etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files dns\n")
