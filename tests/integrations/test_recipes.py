"""The action and the CI recipes of the docs, run against a local remote."""

import json
import re
import tarfile
from pathlib import Path
from typing import Any

import pytest
import yaml

from integrations.project import FAILING, HEALTHY, Project, code_blocks
from support.tools import CHECKOUT, etcdlint_binary

_, GITHUB_RECIPE, GITLAB_RECIPE = code_blocks("integrations.md", "yaml")
CONFIG = "charts: [{path: charts/shop, values: prod.yaml}]"
HARMLESS = "store: {etcd: {replicaCount: 4}}"
HARMFUL = "store: {etcd: {replicaCount: 4, initialClusterState: new}}"


def run_action(project: Project, action: Path, inputs: dict[str, str], status: int) -> str:
    """Does for a composite action what GitHub's runner does."""
    definition = yaml.safe_load((action / "action.yml").read_text())
    values = {name: spec["default"] for name, spec in definition["inputs"].items()}
    assert inputs.keys() <= values.keys()
    values |= inputs
    [step] = definition["runs"]["steps"]
    assert "${{" not in step["run"]
    for name, expression in step["env"].items():
        project.env[name] = re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda match: values[match[1]], expression)
    project.env |= {"GITHUB_ACTION_PATH": str(action), "RUNNER_TEMP": str(project.root.parent)}
    return project.run(step["shell"], "-eo", "pipefail", "-c", step["run"], status=status).stdout


def pull_request(origin: Project, values: str) -> tuple[Project, str]:
    """A shallow clone of a branch that changes the chart's values, and the commit that it starts from."""
    origin.add_chart()
    origin.write(".etcdlint.yaml", CONFIG)
    origin.write("prod.yaml", "{}")
    origin.commit()
    base = origin.head()
    origin.run("git", "switch", "--create", "change")
    origin.write("prod.yaml", values)
    origin.commit()
    origin.run("git", "clone", "--depth=1", f"file://{origin.root}", "../clone")
    return Project(origin.root.parent / "clone"), base


def read_json(path: Path) -> Any:
    return json.loads(path.read_text())


@pytest.mark.parametrize(("values", "status"), [(HARMLESS, 0), (HARMFUL, 1)])
def test_the_github_recipe_checks_an_upgrade(project, values, status):
    clone, _ = pull_request(project, values)
    step = yaml.safe_load(GITHUB_RECIPE.replace("${{ github.base_ref }}", "main"))["jobs"]["etcdlint"]["steps"][1]
    said = run_action(clone, CHECKOUT, step["with"] | {"binary": str(etcdlint_binary())}, status)

    assert bool(re.search(r"^::error file=charts/shop/.*title=state-new-on-join::", said, re.MULTILINE)) == bool(status)
    results = read_json(clone.root / "etcdlint.sarif")["runs"][0]["results"]
    assert any(result["level"] == "error" for result in results) == bool(status)
    assert len(clone.run("git", "worktree", "list").stdout.splitlines()) == 1


@pytest.mark.parametrize(("values", "status"), [(HARMLESS, 0), (HARMFUL, 1)])
def test_the_gitlab_recipe_checks_an_upgrade(project, values, status):
    clone, base = pull_request(project, values)
    job = yaml.safe_load(GITLAB_RECIPE)["etcdlint"]
    clone.env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = base
    clone.run("sh", "-ec", "\n".join(job["script"]), status=status)
    issues = read_json(clone.root / job["artifacts"]["reports"]["codequality"])
    assert any(issue["check_name"] == "state-new-on-join" for issue in issues) == bool(status)


def test_the_actions_inputs_stay_text(project):
    project.write("$(touch ran) *.yaml", FAILING)
    project.write("-other.yaml", HEALTHY)
    inputs = {
        "binary": str(etcdlint_binary()),
        "paths": "$(touch ran) *.yaml\n-other.yaml\n",
        "args": "-n db\n--nodes 9",
    }
    assert "::error file=$(touch ran) *.yaml," in run_action(project, CHECKOUT, inputs, 1)
    assert not (project.root / "ran").exists()


@pytest.mark.builds
def test_the_action_builds_its_own_source(builder, source):
    builder.write("etcd.yaml", FAILING)
    assert "title=local-member-missing" in run_action(builder, source.root, {}, 1)


def test_workflows_and_recipes_are_valid(project):
    project.write("github.yml", GITHUB_RECIPE)
    project.write("gitlab.yml", GITLAB_RECIPE)
    project.run("actionlint", "github.yml", CHECKOUT / ".github/workflows/release.yml")
    project.run("check-jsonschema", "--builtin-schema=gitlab-ci", "gitlab.yml")
    project.run("check-jsonschema", "--builtin-schema=github-actions", CHECKOUT / "action.yml")


def test_a_release_archive_has_the_binary_its_pages_and_completions(project):
    version = project.run("etcdlint", "--version").stdout.split()[1]
    package = (CHECKOUT / ".github/package.sh", etcdlint_binary())
    assert "the tag is v0.0.0" in project.run(*package, "v0.0.0", "host", status=1).stderr
    project.run(*package, f"v{version}", "host")
    with tarfile.open(project.root / f"etcdlint-{version}-host.tar.gz") as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"etcdlint", "man/etcdlint-check.1", "completions/_etcdlint"} <= names
