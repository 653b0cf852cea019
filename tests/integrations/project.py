"""A user's directory, and commands run in it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from support.tools import CHECKOUT, etcdlint_binary

FIXTURES = CHECKOUT / "testdata/cli"
HEALTHY = (FIXTURES / "etcd.yaml").read_text()
FAILING = HEALTHY.replace("replicas: 3", "replicas: 5")
MALFORMED = "kind: Pod\nspec:\n  image: etcd\n args: [\n"
ETCD_TEMPLATE = "charts/store/charts/etcd/templates/statefulset.yaml"


def code_blocks(page: str, language: str) -> list[str]:
    """The examples on a page of the docs."""
    text = (CHECKOUT / "docs" / page).read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no {language} example"
    return blocks


class Project:
    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "COLUMNS"))}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "KUBECONFIG": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
        self.prefer(etcdlint_binary().parent)

    def prefer(self, directory: Path) -> None:
        self.env["PATH"] = f"{directory}{os.pathsep}{self.env['PATH']}"

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def add_chart(self) -> None:
        shutil.copytree(FIXTURES / "shop", self.root / "charts/shop")

    def run(self, *command: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1200
        )
        assert done.returncode == status, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def check(self, *arguments: str, status: int = 0) -> Any:
        return json.loads(self.run(etcdlint_binary(), "check", "--format=json", *arguments, status=status).stdout)

    def commit(self, status: int = 0) -> str:
        """Commits everything, and returns what the hooks said."""
        if not (self.root / ".git").exists():
            self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "add", "--all")
        return self.run("git", "commit", "--quiet", "--message=change", status=status).stderr

    def head(self) -> str:
        return self.run("git", "rev-parse", "HEAD").stdout.strip()


def rules(report: Any) -> list[str]:
    return [finding["rule"] for finding in report["findings"]]
