"""Start-ups recorded from real servers. Run this module to add the installed releases to every record."""

import json
from typing import Any

from conformance.configuration import Configuration
from conformance.start_up import READY, Outcome, attempt_all, reason
from support.tools import CHECKOUT, SERIES, etcd_version

FILE = CHECKOUT / "testdata/start-ups.jsonl"

Record = dict[str, Any]


def load() -> list[Record]:
    return [json.loads(line) for line in FILE.read_text().splitlines()]


def configuration(record: Record) -> Configuration:
    return Configuration(record["args"], record["env"], record["config_file"])


def says(outcome: Outcome, fragment: str) -> bool:
    """Whether the log has the fragment, plain or inside a JSON string."""
    return fragment in outcome.log or json.dumps(fragment, ensure_ascii=False)[1:-1] in outcome.log


def _result(record: Record, outcome: Outcome) -> dict[str, object]:
    if outcome.verdict != "exits":
        return {"starts": outcome.verdict == "starts", "log": READY if outcome.verdict == "starts" else ""}
    earlier = [result["log"] for result in record["results"].values() if not result["starts"]]
    return {"starts": False, "log": next((log for log in earlier if says(outcome, log)), reason(outcome.log))}


def _record_installed_releases() -> None:
    records = load()
    missing = [(record, s) for record in records for s in SERIES if etcd_version(s) not in record["results"]]
    outcomes = attempt_all([(series, configuration(record)) for record, series in missing], cached=True)
    for (record, series), outcome in zip(missing, outcomes, strict=True):
        record["results"][etcd_version(series)] = _result(record, outcome)
    FILE.write_text("".join(f"{json.dumps(record)}\n" for record in records))


if __name__ == "__main__":
    _record_installed_releases()
