"""Throwaway certificates, made with the openssl command."""

import ipaddress
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class KeyPair:
    """An RSA certificate and its key, as PEM text."""

    certificate: str
    key: str


class Authority:
    def __init__(self) -> None:
        self._own = _create("test-ca", [], issuer=None)
        self.certificate = self._own.certificate

    def issue(self, common_name: str, names: Iterable[str]) -> KeyPair:
        """A certificate for both server and client use. `names` are DNS names, wildcards or IP addresses."""
        extensions = ["basicConstraints=critical,CA:FALSE", "extendedKeyUsage=serverAuth,clientAuth"]
        if alternatives := ",".join(map(_alternative_name, names)):
            extensions.append(f"subjectAltName={alternatives}")
        return _create(common_name, extensions, issuer=self._own)


def _alternative_name(name: str) -> str:
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


def _create(common_name: str, extensions: list[str], issuer: KeyPair | None) -> KeyPair:
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={common_name}"]
    command += ["-out", "new.crt", "-keyout", "new.key", *(word for item in extensions for word in ("-addext", item))]
    with tempfile.TemporaryDirectory() as scratch:
        if issuer:
            Path(scratch, "ca.crt").write_text(issuer.certificate)
            Path(scratch, "ca.key").write_text(issuer.key)
            command += ["-CA", "ca.crt", "-CAkey", "ca.key"]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        return KeyPair(Path(scratch, "new.crt").read_text(), Path(scratch, "new.key").read_text())
