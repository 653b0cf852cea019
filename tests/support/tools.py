"""Finds what tools.sh installed. Anything missing is an error, never a reason to skip."""

import functools
import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("ETCDLINT_TOOLS", CHECKOUT / ".tools"))
SERIES = ("3.4", "3.5", "3.6", "3.7")


def _existing(path: Path, installer: str) -> Path:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing: source tests/support/tools.sh and run {installer}")
    return path


def etcd_binary(series: str) -> Path:
    return _existing(TOOLS / "etcd" / series / "etcd", "install_etcd")


def etcdlint_binary() -> Path:
    return _existing(Path(os.environ.get("ETCDLINT", CHECKOUT / "target/debug/etcdlint")), "find_etcdlint")


@functools.cache
def etcd_version(series: str) -> str:
    """The installed release of a series, such as 3.6.17."""
    banner = subprocess.check_output([etcd_binary(series), "--version"], text=True, env={})
    return banner.splitlines()[0].split()[-1]
