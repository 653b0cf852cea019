"""What a restart does with the data that is there: other settings, another release, a lost disk."""

import shutil

import pytest

from conformance.configuration import DATA_DIR
from conformance.members import Member, members, running, wait_for_version
from support.sandbox import wait_until


def assert_exits(member: Member, fragment: str) -> None:
    assert member.process.wait() != 0
    assert fragment in member.process.log()


def test_bootstrap_settings_no_longer_matter_but_the_rest_do(series):
    with running(1, series) as [member]:
        member.put("key", "value")
        member.restart(series, "--name=other", "--initial-cluster=garbage", "--initial-cluster-state=existing")
        assert member.read("key") == "value"
        member.restart(series, "--auto-compaction-retention=1d")
        assert_exits(member, "error parsing CompactionRetention")


def test_a_wiped_member_cannot_bootstrap_again(series):
    with running(3, series) as [wiped, *others]:
        wait_until(lambda: all("etcd-0" in other.etcdctl("member", "list") for other in others), "its name to spread")
        wiped.process.stop()
        wiped.host.call(lambda: shutil.rmtree(wiped.host.path(DATA_DIR)))
        wiped.start(series)
        assert_exits(wiped, "has already been bootstrapped")


@pytest.mark.parametrize(
    ("count", "old", "new"),
    [(3, "3.4", "3.5"), (3, "3.5", "3.6"), (3, "3.6", "3.7"), (3, "3.5", "3.7"), (1, "3.5", "3.7"), (1, "3.4", "3.7")],
)
def test_rolling_upgrades_that_work(count, old, new):
    with running(count, old) as group:
        group[0].put("before", "kept")
        for member in group:
            assert member.cluster_series() == old
            member.restart(new)
            assert member.comes_up(), member.process.log()
            member.put(member.host.name, "written")
        wait_for_version(group, new)
        assert [member.read("before") for member in group] == ["kept"] * count


@pytest.mark.parametrize("new", ["3.6", "3.7"])
def test_a_member_two_minors_ahead_kills_its_3_4_peers(new):
    with members(3) as group:
        for member in group:
            member.start("3.4")
        group[0].put("before", "kept")
        wait_for_version(group, "3.4")
        group[0].restart(new)
        for member in group[1:]:
            assert_exits(member, "panic: not implemented")


@pytest.mark.parametrize("probed", [False, True])
def test_3_6_cannot_replay_the_health_checks_that_3_4_logged(probed):
    with members(1) as [member]:
        member.start("3.4")
        member.put("before", "kept")
        if probed:
            assert member.get("/health").status == 200
        member.restart("3.6")
        if probed:
            assert_exits(member, "detected disallowed v2 WAL")
        else:
            assert member.read("before") == "kept"


def test_3_6_refuses_keys_in_the_v2_store():
    with running(1, "3.5", "--enable-v2", "--snapshot-count=1") as [member]:
        for key in ("/a", "/b", "/c"):
            member.etcdctl("set", key, "value", api=2)
        member.restart("3.6")
        assert_exits(member, "detected disallowed custom content in v2store")


@pytest.mark.parametrize(
    ("new", "old", "fragment"),
    [("3.5", "3.4", "cluster cannot be downgraded"), ("3.6", "3.5", "downgrade"), ("3.7", "3.6", "is not supported")],
)
def test_a_minor_downgrade_is_refused(new, old, fragment):
    with running(1, new) as [member]:
        member.put("key", "value")
        wait_until(lambda: new == "3.5" or f'"storage":"{new}' in member.get("/version").body, "the storage version")
        member.restart(old)
        assert_exits(member, fragment)


@pytest.mark.parametrize(("old", "new"), [("3.4", "3.5"), ("3.5", "3.6"), ("3.6", "3.7")])
def test_an_unfinished_upgrade_can_be_rolled_back(old, new):
    with running(2, old) as [member, _]:
        for release in (new, old):
            member.restart(release)
            assert member.comes_up(), member.process.log()
            member.put("key", release)
