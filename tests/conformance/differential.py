"""Compares etcdlint's prediction for a configuration with what etcd does."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass

from conformance.configuration import Configuration
from conformance.generator import generate
from conformance.start_up import Outcome, attempt_all, reason
from support.tools import SERIES, etcd_version, etcdlint_binary

# Their errors predict harm to a member that does start: lost data, a split cluster, peers that cannot reach it.
NOT_ABOUT_START_UP = {"advertised-url-unreachable", "data-not-persistent", "force-new-cluster"}


@dataclass(frozen=True)
class Comparison:
    index: int
    series: str
    configuration: Configuration
    outcome: Outcome
    errors: list[str]

    @property
    def refused(self) -> bool:
        return self.outcome.verdict == "exits"

    def __str__(self) -> str:
        did = f"exits: {reason(self.outcome.log)}" if self.refused else self.outcome.verdict
        given = json.dumps(asdict(self.configuration))
        return f"#{self.index}: etcd {self.series} {did}\n  etcdlint: {self.errors or 'no error'}\n  {given}"


def compare(seed: int, count: int, cached: bool) -> list[Comparison]:
    """Each configuration goes to one of the servers, in turn."""
    turns = [SERIES[index % len(SERIES)] for index in range(count)]
    trials = [(series, generate(seed, index, etcd_version(series))) for index, series in enumerate(turns)]
    with ThreadPoolExecutor(2) as pool:
        predictions = list(pool.map(lambda trial: start_up_errors(*trial), trials))
    outcomes = attempt_all(trials, cached)
    return [Comparison(index, *trials[index], outcomes[index], predictions[index]) for index in range(count)]


def start_up_errors(series: str, configuration: Configuration) -> list[str]:
    done = subprocess.run(
        [etcdlint_binary(), "check", "--format=json", "--fresh-install", "-"],
        input=json.dumps(configuration.manifest(etcd_version(series))),
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 1), f"{done.stdout}{done.stderr}\n{configuration}"
    errors = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    return [f"{error['rule']}: {error['message']}" for error in errors if error["rule"] not in NOT_ABOUT_START_UP]
