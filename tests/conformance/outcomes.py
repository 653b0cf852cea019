"""What the cluster test expects to see of a rule page's examples."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from conformance.kube.cluster import Cluster, deploy
from support.examples import Example, Page, pages

KEY, VALUE = "written", "at first"

REPRODUCED: set[str] = set()
"""The rules that have a test, in the test modules imported so far."""


def reproduces(*rules: str) -> pytest.MarkDecorator:
    """Runs a test once for each rule, with that rule's `page`."""
    REPRODUCED.update(rules)
    return pytest.mark.parametrize("page", [pages()[rule] for rule in rules], ids=rules)


@contextmanager
def working(example: Example, secure: bool = False) -> Iterator[Cluster]:
    """The example, or what runs before it, once it has been seen to work. It holds KEY."""
    with deploy(example) as cluster:
        write_first(cluster, secure)
        yield cluster


def write_first(cluster: Cluster, secure: bool = False) -> None:
    cluster.until_rolled_out()
    cluster.ask(next(iter(cluster.pods.values())), "put", KEY, VALUE, secure=secure)
    assert_works(cluster, secure)


def assert_works(cluster: Cluster, secure: bool = False) -> None:
    """Every pod still has KEY, takes a write, and passes its probes."""
    cluster.until_rolled_out()
    pods = list(cluster.pods.values())
    for pod in pods:
        assert cluster.read(pod, KEY, secure) == VALUE, f"{pod.name} lacks the data"
        cluster.ask(pod, "put", pod.name, "up", secure=secure)
    cluster.until(
        lambda: not any(pod.probe_failure(kind) for pod in pods for kind in pod.template.probes), "probes to pass"
    )


def assert_fix_works(page: Page, secure: bool = False) -> None:
    with deploy(page.fixed) as cluster:
        write_first(cluster, secure)


def assert_exits(cluster: Cluster, page: Page, message: str, pods: list[str] | None = None) -> None:
    """These pods, or all, exit with a message that the page quotes."""
    assert message in page.text, "the page does not quote this"
    cluster.until(
        lambda: all(cluster.pods[name].exited_with(message) for name in pods or cluster.pods), f"exits with `{message}`"
    )


def assert_logs(cluster: Cluster, page: Page, message: str) -> None:
    """Some pod logs a message that the page quotes."""
    assert message in page.text, "the page does not quote this"
    cluster.until(lambda: any(message in pod.log() for pod in cluster.pods.values()), f"`{message}` in a log")


def assert_stalled(cluster: Cluster, pods: list[str] | None = None) -> None:
    """These pods, or all, keep running, hold elections that nobody wins, and take no write."""
    stalled = [cluster.pods[name] for name in pods or cluster.pods]

    def elections() -> list[int]:
        return [pod.log().count("is starting a new election") for pod in stalled]

    # Counted in etcd's own time, so that a slow machine is not taken for a stalled cluster.
    before = elections()
    cluster.until(lambda: all(now >= then + 3 for now, then in zip(elections(), before, strict=True)), "elections")
    for pod in stalled:
        assert pod.running, pod.log()
        assert cluster.etcdctl(pod, "put", KEY, "stalled") is None, f"{pod.name} took a write"


def assert_probe_fails(cluster: Cluster, kind: str, reason: str) -> None:
    """The probe fails on every pod, for a reason that slowness would not give."""
    cluster.until(
        lambda: all(reason in (pod.probe_failure(kind) or "") for pod in cluster.pods.values()),
        f"{kind} to fail with `{reason}`",
    )
