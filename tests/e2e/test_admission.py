"""Faults are denied, their fixes admitted, and the overrides work."""

import pytest

from e2e.manifests import etcd
from e2e.tenant import admitted, denied
from support.sandbox import wait_until


@pytest.mark.parametrize(
    ("rule", "fault", "fix"),
    [
        ("cluster-domain-mismatch", {"domain": "cluster.local"}, {}),
        ("local-member-missing", {"replicas": 5}, {}),
        ("state-existing-on-fresh-install", {"state": "existing"}, {}),
        ("probe-tls-mismatch", {"tls": True}, {"tls": True, "probe_scheme": "HTTPS"}),
    ],
)
def test_a_fault_is_denied_and_its_fix_admitted(tenant, rule, fault, fix):
    output = denied(tenant.apply(etcd(tenant.namespace, **fault)), rule)
    assert "field: spec." in output
    assert output.strip().endswith(f"`kubectl label namespace {tenant.namespace} etcdlint/mode=warn`.")
    assert "Warning" not in admitted(tenant.apply(etcd(tenant.namespace, **fix)))
    tenant.wait_until_rolled_out()


def test_kubectl_and_helm_print_a_warning(tenant):
    objects = etcd(tenant.namespace, version="3.5.1")
    warning = "etcdlint warning[known-bad-version]"
    assert f"Warning: {warning}" in admitted(tenant.apply(objects, "--dry-run=server"))
    assert warning in admitted(tenant.release(objects))


def test_a_denied_helm_install_says_how_to_retry(tenant):
    output = denied(tenant.release(etcd(tenant.namespace, replicas=5)), "local-member-missing")
    assert f"`helm uninstall store -n {tenant.namespace}`" in output
    admitted(tenant.helm("uninstall", "store"))
    admitted(tenant.release(etcd(tenant.namespace)))


def test_state_existing_is_admitted_over_kept_claims(tenant):
    admitted(tenant.apply(etcd(tenant.namespace)))
    tenant.wait_until_rolled_out()
    admitted(tenant.kubectl("delete", "statefulset/etcd"))
    admitted(tenant.apply(etcd(tenant.namespace, state="existing")))


def test_a_bad_scale_is_denied_until_it_is_annotated(tenant):
    admitted(tenant.apply(etcd(tenant.namespace)))
    tenant.wait_until_rolled_out()
    denied(tenant.kubectl("scale", "statefulset/etcd", "--replicas=5"), "local-member-missing")
    denied(tenant.kubectl("scale", "statefulset/etcd", "--replicas=1"), "unsafe-scale")
    admitted(tenant.kubectl("annotate", "statefulset/etcd", "etcdlint/ignore=unsafe-scale"))
    admitted(tenant.kubectl("scale", "statefulset/etcd", "--replicas=1"))


def test_a_downgrade_is_denied_until_the_namespace_is_labelled(tenant):
    for version in ("3.5.21", "3.6.4"):
        admitted(tenant.release(etcd(tenant.namespace, version=version)))
        tenant.wait_until_rolled_out()
    denied(tenant.helm("rollback", "store", "1"), "unsupported-version-change")
    admitted(tenant.kubectl("label", "namespace", tenant.namespace, "etcdlint/mode=warn"))
    assert "error[unsupported-version-change] (warn mode)" in admitted(tenant.helm("rollback", "store", "1"))


def test_a_service_later_in_the_file_may_mend_the_stored_one(tenant):
    service, stateful_set = etcd(tenant.namespace)
    admitted(tenant.apply([service, stateful_set]))
    tenant.wait_until_rolled_out()
    stateful_set["spec"]["template"]["metadata"]["labels"] = {"app": "etcd", "track": "a"}
    service["spec"]["selector"] = {"track": "a"}
    admitted(tenant.apply([service, stateful_set]))
    stateful_set["spec"]["template"]["metadata"]["labels"]["track"] = service["spec"]["selector"]["track"] = "b"
    assert "may change" in admitted(tenant.apply([stateful_set, service]))


def test_the_annotation_can_be_switched_off(tenant, changed_release):
    objects = etcd(tenant.namespace, replicas=5, ignore="local-member-missing")
    admitted(tenant.apply(objects, "--dry-run=server"))
    changed_release.upgrade({"ignoreAnnotation": False})
    wait_until(lambda: tenant.apply(objects, "--dry-run=server").status, "the new pods' endpoints")
    denied(tenant.apply(objects), "local-member-missing")
