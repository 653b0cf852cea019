import os
import shlex
import shutil
from pathlib import Path

import pytest

from integrations.project import Project
from support.tools import CHECKOUT


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "builds: compiles etcdlint from source")


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def source(tmp_path_factory: pytest.TempPathFactory) -> Project:
    """A repository of the files in this checkout, committed or not."""
    copy = Project(tmp_path_factory.mktemp("source"))
    listing = Project(CHECKOUT).run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (copy.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy.root / name)
    copy.commit()
    return copy


@pytest.fixture
def builder(project: Project, tmp_path: Path) -> Project:
    """A project with no etcdlint on its PATH, where `cargo install` reuses the checkout's debug dependencies."""
    tools = Project(tmp_path / "bin")
    cargo = shlex.quote(shutil.which("cargo") or "cargo-is-missing")
    tools.write("cargo", f'#!/bin/sh\n[ "$1" != install ] || set -- "$@" --debug\nexec {cargo} "$@"\n')
    tools.write("etcdlint", "#!/bin/sh\necho this is not the etcdlint that was built >&2\nexit 99\n")
    tools.run("chmod", "+x", "cargo", "etcdlint")
    project.prefer(tools.root)
    # Only intermediate files go there, so the binary that the other tests run stays as it is.
    project.env["CARGO_BUILD_BUILD_DIR"] = os.environ.get("CARGO_TARGET_DIR", str(CHECKOUT / "target"))
    project.env["CARGO_TARGET_DIR"] = str(tmp_path / "target")
    return project
