"""What happens only on a terminal."""

import contextlib
import os
import pty
import subprocess
import termios
from collections.abc import Iterator

from integrations.project import FAILING, Project


@contextlib.contextmanager
def on_terminal(project: Project, *arguments: str, columns: int = 80) -> Iterator[int]:
    """Runs etcdlint, and gives the descriptor that reads its screen."""
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    env = project.env | {"TERM": "xterm"}
    command = ["timeout", "60", "etcdlint", *arguments]
    child = subprocess.Popen(command, cwd=project.root, env=env, stdin=device, stdout=device, stderr=device)
    os.close(device)
    try:
        yield screen
    finally:
        child.wait()
        os.close(screen)


def read(screen: int, until: bytes | None = None) -> str:
    seen = b""
    # Reading fails once the program has left.
    with contextlib.suppress(OSError):
        while (until is None or until not in seen) and (chunk := os.read(screen, 4096)):
            seen += chunk
    return seen.decode()


def test_colour_is_on_until_no_color_is_set(project):
    project.write("etcd.yaml", FAILING)
    project.env.pop("NO_COLOR", None)
    with on_terminal(project, "check") as screen:
        assert "\x1b[31m" in read(screen)
    project.env["NO_COLOR"] = "1"
    with on_terminal(project, "check", columns=70) as screen:
        plain = read(screen)
    assert "local-member-missing" in plain
    assert "\x1b[31m" not in plain
    assert max(map(len, plain.splitlines())) <= 70


def test_a_slow_run_shows_progress_and_clears_it(project):
    os.mkfifo(project.root / "slow")
    with on_terminal(project, "check", "slow") as screen:
        assert "Reading 1 file" in read(screen, until=b" 1 s")
        project.write("slow", FAILING)
        before_report, _, report = read(screen).rpartition("\r\x1b[K")
    assert "local-member-missing" in report
    assert "local-member-missing" not in before_report
