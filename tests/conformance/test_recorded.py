"""The recorded start-ups, which `cargo test` holds etcdlint to, are what the servers really do."""

from conformance import recorded
from conformance.start_up import attempt_all
from support.tools import SERIES, etcd_version

# Each waits 30 s or more, for a name or an election.
SLOW = {"dns-unresolvable-different", "timing-max"}


def test_the_server_does_as_recorded(series, pytestconfig):
    records = recorded.load()
    if not pytestconfig.getoption("full"):
        records = [record for record in records if record["id"] not in SLOW][SERIES.index(series) :: len(SERIES)]
    outcomes = attempt_all((series, recorded.configuration(record)) for record in records)

    differences = []
    for record, outcome in zip(records, outcomes, strict=True):
        result = record["results"][etcd_version(series)]
        same_reason = result["starts"] or recorded.says(outcome, result["log"])
        if result["starts"] != (outcome.verdict == "starts") or not same_reason:
            differences.append(f"{record['id']}: recorded {result}, but it {outcome.verdict}: {outcome.log[-500:]}")
    assert records
    assert not differences, "\n".join(differences)
