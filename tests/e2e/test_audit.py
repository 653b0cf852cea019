"""`etcdlint check` on what kubectl prints of a live cluster."""

import json
import subprocess

from e2e.kubelet import DOMAIN
from e2e.manifests import etcd
from e2e.tenant import admitted
from support.tools import etcdlint_binary

KINDS = "sts,deploy,pod,svc,cm,pdb,pvc,nodes,sc"


def test_a_running_cluster_is_reported_once_and_known_to_have_data(tenant):
    admitted(tenant.apply(etcd(tenant.namespace)))
    tenant.wait_until_rolled_out()
    admitted(tenant.apply(etcd(tenant.namespace, state="existing")))
    tenant.wait_until_rolled_out()
    dump = admitted(tenant.kubectl("get", KINDS, "-A", "-o", "yaml"))

    def own(command: str, field: str) -> list[dict[str, object]]:
        arguments = [command, "--format=json", f"--cluster-domain={DOMAIN}"]
        run = subprocess.run([etcdlint_binary(), *arguments], input=dump, capture_output=True, text=True, check=False)
        assert run.returncode != 2, run.stderr
        return [entry for entry in json.loads(run.stdout)[field] if entry["object"]["namespace"] == tenant.namespace]

    assert [workload["members"] for workload in own("check", "workloads")] == [3]
    assert [member["has_data"] for member in own("inspect", "members")] == [True] * 3
    assert own("check", "findings") == []
