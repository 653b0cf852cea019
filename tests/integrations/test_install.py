"""etcdlint installed outside its checkout."""

import shutil

import pytest

from integrations.project import FAILING, Project

pytestmark = pytest.mark.builds


def works(project: Project) -> None:
    project.write("etcd.yaml", FAILING)
    assert "error[local-member-missing]" in project.run("bin/etcdlint", "check", "etcd.yaml", status=1).stdout
    assert "## Fix" in project.run("bin/etcdlint", "explain", "local-member-missing").stdout


def test_from_the_packaged_crate(builder, source, tmp_path):
    builder.run("cargo", "package", "--locked", "--no-verify", "--manifest-path", source.root / "Cargo.toml")
    [crate] = (tmp_path / "target/package").glob("etcdlint-*.crate")
    builder.run("tar", "-xzf", crate)
    builder.run("cargo", "install", "--locked", "--root=.", "--path", crate.stem)
    shutil.rmtree(builder.root / crate.stem)
    works(builder)


def test_from_git(builder, source):
    builder.run("cargo", "install", "--locked", "--root=.", "--git", f"file://{source.root}", "etcdlint")
    works(builder)
