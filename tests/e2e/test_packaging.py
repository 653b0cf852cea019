"""The chart's values, the kustomize base and the image."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from e2e.release import CHART
from support.sandbox import wait_until
from support.tools import CHECKOUT

KUSTOMIZE = CHECKOUT / "deploy/kustomize"


def test_the_chart_passes_lint_and_has_the_version_of_the_crate():
    subprocess.run(["helm", "lint", "--strict", "--kube-version=1.34.0", CHART], check=True)
    crate = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["package"]
    assert yaml.safe_load(Path(CHART, "Chart.yaml").read_text())["appVersion"] == crate["version"]


@pytest.mark.parametrize("value", ["mode=audit", "replica=3", "certificate.source=secret", "webhook.timeoutSeconds=1"])
def test_the_schema_refuses_a_wrong_value(value):
    result = subprocess.run(["helm", "template", CHART, "--set", value], capture_output=True, text=True)
    assert result.returncode == 1
    assert "schema" in result.stderr


def test_the_kustomize_base_is_the_chart():
    rendered = subprocess.check_output([KUSTOMIZE / "render"], text=True)
    assert (KUSTOMIZE / "etcdlint.yaml").read_text() == rendered


def test_the_kustomize_base_mounts_and_trusts_its_certificate():
    built = subprocess.check_output(["kubectl", "kustomize", KUSTOMIZE], text=True)
    objects = {item["kind"]: item for item in yaml.safe_load_all(built) if item["metadata"]["name"] == "etcdlint"}
    certificate, configuration = objects["Certificate"]["spec"], objects["ValidatingWebhookConfiguration"]
    (volume,) = objects["Deployment"]["spec"]["template"]["spec"]["volumes"]
    assert volume["secret"]["secretName"] == certificate["secretName"]
    assert configuration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"] == "etcdlint/etcdlint"
    service = configuration["webhooks"][0]["clientConfig"]["service"]
    assert certificate["dnsNames"] == [f"{service['name']}.{service['namespace']}.svc"]


def test_the_final_stage_serves_as_a_user_with_no_other_file(cluster, tmp_path):
    stage, tls = tmp_path / "stage", tmp_path / "tls"
    stage.mkdir()
    tls.mkdir()
    shutil.copy(os.environ["ETCDLINT_STATIC"], stage / "etcdlint")
    pair = cluster.authority.issue("etcdlint", ["localhost"])
    (tls / "crt").write_text(pair.certificate)
    (tls / "key").write_text(pair.key)

    buildah = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/root", f"--runroot={tmp_path}/run"]
    # The directory takes the place of the first stage, whose base image would need a registry.
    build = ["build", "--isolation=chroot", "--pull-never", f"--build-context=build={stage}", "--tag=etcdlint"]
    cluster.run(*buildah, *build, f"--file={CHECKOUT}/Dockerfile", str(stage))
    config = json.loads(cluster.run(*buildah, "inspect", "--type=image", "etcdlint"))["OCIv1"]["config"]
    assert config["User"] == "65532:65532"
    container = cluster.run(*buildah, "from", "--pull-never", "etcdlint").strip()
    root = Path(cluster.run(*buildah, "mount", container).strip())
    assert [path.name for path in root.iterdir()] == ["etcdlint"]

    serve = [*config["Entrypoint"], "serve", "--listen=:8443", "--tls-cert=/tls/crt", "--tls-key=/tls/key"]
    # A PID namespace of its own ends the server along with buildah.
    run = ["unshare", "--pid", "--kill-child", "--mount-proc", *buildah, "run", "--isolation=chroot"]
    server = cluster.start_process(*run, f"--volume={tls}:/tls:ro", container, "--", *serve)
    try:
        wait_until(lambda: "listening" in server.log() or server.exit_status() is not None, "the container")
        assert cluster.host.request("https://127.0.0.1:8443/readyz").status == 200, server.log()
    finally:
        server.kill()
