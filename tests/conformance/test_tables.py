"""rules/data/flags.tsv and feature-gates.tsv, against each binary."""

import json
import re
from collections.abc import Callable, Iterator

import pytest

from conformance.configuration import CONFIG_FILE
from conformance.tables import Flag, flags, rows
from support.sandbox import Network
from support.tools import etcd_version

# For each type, values that it takes and one that it refuses.
SAMPLES: dict[str, tuple[list[str], str | None]] = {
    "bool": (["t", "FALSE"], "2"),
    **dict.fromkeys(("int", "int64"), (["-1", "0x10", "4294967296"], "1s")),
    **dict.fromkeys(("uint", "uint64"), (["0x10", "4294967296"], "-1")),
    "uint32": (["4294967295"], "4294967296"),
    "duration": (["1h30m"], "1"),
    "urls": (["http://a:1,https://b:2"], "*"),
    "urls-or-star": (["*", "http://a:1"], "a"),
    **dict.fromkeys(("enum", "enum-list"), ([], "other")),
    "gates": (["AllAlpha=true"], "other"),
    **dict.fromkeys(("string", "string-list", "ignored"), (["any text", ""], None)),
}
GO_TYPES = {
    "bool": "bool",
    "integer": r"u?int\d*",
    "integer-ns": r"time\.Duration",
    "list": r"\[\]string",
    "string": r"string|config\.V2DeprecationEnum",
}
# For these, `--help` shows the value in effect or an expression, and not what the parser holds.
HELP_DIFFERS = (
    "data-dir",
    "max-concurrent-streams",
    "backend-bbolt-freelist-type",
    "compaction-sleep-interval",
    "warning-apply-duration",
    "warning-unary-request-duration",
    "watch-progress-notify-interval",
)

Etcd = Callable[..., str]


@pytest.fixture
def etcd(series: str) -> Iterator[Etcd]:
    """Runs etcd with arguments that make it exit, and returns what it printed."""
    with Network() as network:
        host = network.add_host("etcd", "10.0.0.10")

        def run(*args: str, env: dict[str, str] | None = None, file: str = "") -> str:
            host.write(CONFIG_FILE, file)
            return host.run([f"/opt/etcd/{series}/etcd", *args], env)[1]

        yield run


@pytest.fixture
def table(series: str) -> list[Flag]:
    return list(flags(etcd_version(series)).values())


def test_exactly_the_listed_flags_exist(etcd, table):
    # etcd names each variable that matches none of its flags, then refuses what the rest add up to.
    probed = [flag for flag in table if flag.name not in ("config-file", "version")]
    output = etcd(env={flag.variable: (*flag.choices, *SAMPLES[flag.type][0])[0] for flag in probed})
    unknown = set(re.findall(r"unrecognized environment variable.*?(ETCD_\w+)=", output))
    assert unknown == {flag.variable for flag in table if not flag.present}

    documented = set(re.findall(r"^  --([\w-]+)", etcd("--help"), re.MULTILINE))
    unlisted = documented - {flag.name for flag in table if flag.present}
    assert len(documented) > 50
    assert [name for name in unlisted if "provided but not defined" not in etcd(f"--{name}=1", "--version")] == []


def test_each_flag_has_the_listed_type(etcd, table):
    present = [flag for flag in table if flag.present]
    sound = [f"--{flag.name}={value}" for flag in present for value in (*SAMPLES[flag.type][0], *flag.choices)]
    bare = [f"--{flag.name}" for flag in present if flag.type in ("bool", "ignored")]
    # A flag that wanted a value would swallow the one after it.
    assert "etcd Version:" in etcd(*sound, *(word for flag in bare for word in (flag, "--name", "x")), "--version")
    for flag in present:
        if (refused := SAMPLES[flag.type][1]) is not None:
            assert re.match(r"invalid (boolean )?value", etcd(f"--{flag.name}={refused}", "--version")), flag.name


def test_defaults_are_those_that_help_shows(etcd, table):
    shown = dict(re.findall(r"^  --([\w-]+) '(.+)'$", etcd("--help"), re.MULTILINE))
    compared = [flag for flag in table if flag.present and flag.name in shown and not flag.name.endswith(HELP_DIFFERS)]
    assert len(compared) > 30
    assert {flag.name: shown[flag.name] for flag in compared} == {flag.name: flag.default for flag in compared}


def _unmarshal_error(etcd: Etcd, keys: list[str]) -> str | None:
    """The Go type that etcd wanted, when each key is given a mapping."""
    document: dict[str, object] = {"auto-compaction-retention": "stop here"}
    for key in keys:
        *parents, last = key.split(".")
        node = document
        for parent in parents:
            node = node.setdefault(parent, {})  # type: ignore[assignment]
        node[last] = {"a": 1}
    output = etcd(f"--config-file={CONFIG_FILE}", file=json.dumps(document))
    wanted = re.search(r"cannot unmarshal object into .*? of type ([\w\[\].]*\w)", output)
    assert wanted or "CompactionRetention" in output, output
    return wanted[1] if wanted else None


def test_config_keys_have_the_listed_types(etcd, table):
    wrong = {}
    for flag in table:
        if flag.present and flag.config_key:
            wanted = _unmarshal_error(etcd, [flag.config_key])
            if not re.fullmatch(GO_TYPES[flag.config_type], wanted or ""):
                wrong[flag.config_key] = wanted
    assert wrong == {}


def test_no_other_flag_is_a_config_key(etcd, table):
    known = {flag.config_key for flag in table if flag.present}
    others = {key for flag in table for key in (flag.name, flag.config_key) if key and key not in known}
    if _unmarshal_error(etcd, sorted(others)):
        pytest.fail(f"read from a file: {[key for key in sorted(others) if _unmarshal_error(etcd, [key])]}")


@pytest.mark.parametrize("series", ["3.6", "3.7"])
def test_feature_gates(etcd, series):
    gates = [row for row in rows("feature-gates.tsv") if row[f"in_{series}"] == "yes"]
    shown = re.findall(r"(\w+)=true\|false \(\w+ - default=(\w+)\)", etcd("--help"))
    assert dict(shown) == {gate["name"]: gate["default"] for gate in gates}

    for gate in gates:
        output = etcd(f"--feature-gates={gate['name']}=true", "--tls-min-version=stop")
        assert ("unexpected TLS version" in output) == (gate["requires"] == "-"), gate
        assert (f"requires enabling feature gate {gate['requires']}" in output) == (gate["requires"] != "-"), gate
        if series == "3.6" and gate["replaces_flag"] != "-":
            assert "cannot specify both" in etcd(f"--feature-gates={gate['name']}=true", f"--{gate['replaces_flag']}")
