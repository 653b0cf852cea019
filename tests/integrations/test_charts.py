"""Charts and overlays, with the real renderers."""

import json
import re
import shutil

import pytest

from integrations.project import ETCD_TEMPLATE, HEALTHY, Project, rules
from support.tools import TOOLS, etcdlint_binary

CORP = ("--cluster-domain", "corp.example")


@pytest.fixture(params=[("helm3", "v3."), ("integrations", "v4.")], ids=["helm3", "helm4"])
def shop(request: pytest.FixtureRequest, project: Project) -> Project:
    prefix, version = request.param
    project.prefer(TOOLS / "conda" / prefix / "bin")
    assert project.run("helm", "version", "--short").stdout.startswith(version)
    project.add_chart()
    return project


def test_the_suggested_value_clears_the_finding(shop):
    [finding] = shop.check("charts/shop", *CORP, status=1)["findings"]
    assert finding["rule"] == "cluster-domain-mismatch"
    assert finding["template"] == f"shop/{ETCD_TEMPLATE}"
    [hint] = re.findall(r"--set [^\s`]+", finding["help"])
    assert hint == "--set store.etcd.clusterDomain=corp.example"

    assert rules(shop.check("charts/shop", *CORP, *hint.split())) == []
    shop.run("sh", "-c", f"helm template charts/shop {hint} | etcdlint check --require-etcd {' '.join(CORP)}")


def test_values_release_and_namespace_reach_helm(shop):
    shop.write("my values.yaml", "store: {etcd: {replicaCount: 5}}")
    [workload] = shop.check("charts/shop", "-f", "my values.yaml", "--release", "web", "-n", "db")["workloads"]
    assert workload["object"] == {"kind": "StatefulSet", "namespace": "db", "name": "web-etcd"}
    assert workload["members"] == 5


def test_a_packaged_chart_is_rendered(shop):
    shop.run("helm", "package", "charts/shop")
    assert rules(shop.check("shop-1.0.0.tgz", *CORP, status=1)) == ["cluster-domain-mismatch"]


def test_with_previous_the_chart_is_rendered_as_an_upgrade(shop):
    shop.write("running.yaml", shop.run("helm", "template", "charts/shop").stdout)
    grow = ("charts/shop", "--previous", "running.yaml", "--set", "store.etcd.replicaCount=4")
    assert "state-new-on-join" not in rules(shop.check(*grow))
    assert "state-new-on-join" in rules(shop.check(*grow, "--set", "store.etcd.initialClusterState=new", status=1))


def test_a_failed_render_is_status_2_with_the_tools_message(shop):
    shop.write("charts/shop/templates/guard.yaml", '{{ required "a licence key is needed" .Values.key }}')
    assert "a licence key is needed" in shop.run("etcdlint", "check", "charts/shop", status=2).stderr


def test_a_finding_is_placed_in_its_template(shop):
    pinned = ("--set", "store.etcd.initialClusterState=existing", "--fresh-install")
    [issue] = json.loads(shop.run("etcdlint", "check", "charts/shop", *pinned, "--format=gitlab", status=1).stdout)
    assert issue["location"]["path"] == f"charts/shop/{ETCD_TEMPLATE}"


@pytest.mark.parametrize("tool", ["kustomize", "kubectl"])
def test_an_overlay_is_judged_with_its_patches(project, tmp_path, tool):
    project.write("base/etcd.yaml", HEALTHY)
    project.write("base/kustomization.yaml", "resources: [etcd.yaml]")
    project.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: grow.yaml}]")
    patch = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: etcd, namespace: db}\nspec: {replicas: 5}"
    project.write("prod/grow.yaml", patch)
    (tmp_path / tool).symlink_to(shutil.which(tool) or f"{tool} is missing")
    project.env["PATH"] = str(tmp_path)

    assert rules(project.check("base")) == []
    assert rules(project.check("prod", status=1)) == ["local-member-missing"]
    (project.root / "prod/grow.yaml").unlink()
    assert "grow.yaml" in project.run(etcdlint_binary(), "check", "prod", status=2).stderr
