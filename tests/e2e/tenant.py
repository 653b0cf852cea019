"""Someone who deploys etcd into a namespace, with kubectl and Helm."""

from collections.abc import Sequence

from e2e.cluster import Cluster, Object, Result
from e2e.release import DENIED
from support.sandbox import wait_until


class Tenant:
    def __init__(self, cluster: Cluster, namespace: str) -> None:
        self._cluster, self.namespace = cluster, namespace
        cluster.create_namespace(namespace)

    def kubectl(self, *args: str) -> Result:
        return self._cluster.attempt("kubectl", "--namespace", self.namespace, *args)

    def helm(self, *args: str) -> Result:
        return self._cluster.attempt("helm", "--namespace", self.namespace, *args)

    def apply(self, objects: Sequence[Object], *args: str) -> Result:
        return self.kubectl("apply", "-f", self._cluster.write(f"{self.namespace}.yaml", objects), *args)

    def release(self, objects: Sequence[Object]) -> Result:
        """Installs or upgrades the release `store`, from a chart of these objects."""
        self._cluster.write("store/Chart.yaml", [{"apiVersion": "v2", "name": "store", "version": "1.0.0"}])
        self._cluster.write("store/templates/all.yaml", objects)
        return self.helm("upgrade", "--install", "store", "./store")

    def pod_uid(self, name: str) -> str | None:
        pod = self._cluster.request("GET", f"/api/v1/namespaces/{self.namespace}/pods/{name}").body
        return str(pod["metadata"]["uid"]) if pod["kind"] == "Pod" else None

    def wait_for(self, **counts: int) -> None:
        """Waits until the status of the StatefulSet `etcd` has these counts."""

        def reached() -> bool:
            stored = self._cluster.call("GET", f"/apis/apps/v1/namespaces/{self.namespace}/statefulsets/etcd")
            expected = {**counts, "observedGeneration": stored["metadata"]["generation"]}
            return all(stored["status"].get(key, 0) == value for key, value in expected.items())

        wait_until(reached, f"{counts} in {self.namespace}")

    def wait_until_rolled_out(self) -> None:
        self.wait_for(readyReplicas=3, updatedReplicas=3, currentReplicas=3)


def admitted(result: Result) -> str:
    assert result.status == 0, result.output
    return result.output


def denied(result: Result, rule: str) -> str:
    assert result.status != 0, result.output
    assert f"error[{rule}]" in result.output.partition(DENIED)[2], result.output
    return result.output
