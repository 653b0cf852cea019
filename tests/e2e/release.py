"""The shipped chart, installed."""

import json

from e2e.cluster import Answer, Cluster, Object
from e2e.kubelet import Kubelet
from e2e.manifests import etcd
from support.sandbox import wait_until
from support.tools import CHECKOUT

CHART = str(CHECKOUT / "deploy/chart")
NAMESPACE = "etcdlint"
DENIED = "denied the request"


class Release:
    def __init__(self, cluster: Cluster, kubelet: Kubelet) -> None:
        self.cluster, self.kubelet = cluster, kubelet

    def install(self) -> None:
        self.cluster.create_namespace(NAMESPACE, {"pod-security.kubernetes.io/enforce": "restricted"})
        self.cluster.run("helm", "install", "etcdlint", CHART, "--namespace", NAMESPACE, "--wait")
        self.wait_until_denying()

    def upgrade(self, values: Object) -> None:
        """Sets these values and no others, and waits until only pods that have them are left."""
        path = self.cluster.directory / "values.json"
        path.write_text(json.dumps(values))
        self.kubelet.hurry = True
        self.cluster.run("helm", "upgrade", "etcdlint", CHART, "-n", NAMESPACE, "--reset-values", "-f", str(path))
        self.wait_for_pods()
        self.kubelet.hurry = False

    def wait_for_pods(self) -> None:
        def rolled_out() -> bool:
            deployment = self.cluster.call("GET", f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/etcdlint")
            status, replicas = deployment["status"], deployment["spec"]["replicas"]
            counts = {status.get(key, 0) for key in ("replicas", "updatedReplicas", "readyReplicas")}
            observed = status["observedGeneration"] == deployment["metadata"]["generation"]
            return observed and counts | {len(self.kubelet.webhook_pods)} == {replicas}

        wait_until(rolled_out, "the webhook's rollout")

    def try_faulty(self) -> Answer:
        """A dry run that only the webhook refuses. Since it fails open, a lost review shows as a success."""
        path = "/apis/apps/v1/namespaces/default/statefulsets?dryRun=All"
        return self.cluster.request("POST", path, etcd("default", replicas=5)[1])

    def wait_until_denying(self) -> None:
        wait_until(lambda: DENIED in self.try_faulty().body.get("message", ""), "a denial")
