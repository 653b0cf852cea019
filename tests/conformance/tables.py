"""The flag and feature gate tables that etcdlint compiles in, as they apply to one release."""

import csv
import functools
import re
from dataclasses import dataclass

from support.tools import CHECKOUT


@dataclass(frozen=True)
class Flag:
    name: str
    present: bool
    type: str
    choices: tuple[str, ...]
    default: str
    config_key: str | None
    config_type: str

    @property
    def variable(self) -> str:
        return variable(self.name)


def variable(flag: str) -> str:
    return "ETCD_" + flag.upper().replace("-", "_")


def rows(table: str) -> list[dict[str, str]]:
    with (CHECKOUT / "rules/data" / table).open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@functools.cache
def flags(version: str) -> dict[str, Flag]:
    """Every flag of any release, by name."""
    return {row["name"]: _flag(row, version) for row in rows("flags.tsv")}


def _flag(row: dict[str, str], version: str) -> Flag:
    since = row[f"since_{version.rpartition('.')[0]}"]
    kind, _, choices = _cell(row["type"], version).rstrip(")").partition("(")
    key = _cell(row["config_key"], version)
    return Flag(
        name=row["name"],
        present=since != "-" and _number(since) <= _number(version),
        type=kind,
        choices=tuple(filter(None, choices.split("|"))),
        default=_cell(row["default"], version),
        config_key=None if key == "-" else key,
        config_type=_cell(row["config_type"], version),
    )


def _cell(cell: str, version: str) -> str:
    """`3.4.0:a;3.6.0:b` is a from 3.4.0 and b from 3.6.0."""
    steps = re.findall(r"(?:^|;)(3\.\d+\.\d+):([^;]*)", cell)
    reached = [value for since, value in steps if _number(since) <= _number(version)]
    return str(reached[-1] if reached else steps[0][1] if steps else cell)


def _number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
