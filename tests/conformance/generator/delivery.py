"""Turns settings into arguments, variables or a config file, now and then with a slip of the kind people make."""

import json
import re
from random import Random

from conformance.configuration import CONFIG_FILE, Configuration
from conformance.generator import values
from conformance.generator.settings import Flags, Settings
from conformance.tables import Flag, variable

STRAY_ARGUMENTS = [
    *["etcd", "", "-", "--", "\\", "true", "--nope", "---name=etcd-0", "--=x", "--log_level=info", "--Log-Level=info"],
    *[
        "--log-level info",
        " --log-level=info",
        "--log-level",
        "--version",
        "--version=false",
        "-h",
        "--help=false",
        "-v",
    ],
    *["--heartbeat-interval=soon", "--listen-metrics-urls=", "--config-file=", "--config-file=/etc/etcd/absent.yaml"],
]
STRAY_VARIABLES = [
    *[("ETCD_VERSION", "3.5.21"), ("ETCD_VERSION", "false"), ("ETCD_PORT", "tcp://10.0.0.1:2379"), ("ETCD_V", "2")],
    *[("ETCD_SERVICE_HOST", "10.0.0.1"), ("etcd_name", "x"), ("ETCDCTL_API", "3"), ("ETCD_NAME", ""), ("ETCD_", "x")],
    *[("ETCD_CONFIG_FILE", ""), ("ETCD_SOCKET_REUSE_PORT", "tcp://10.0.0.1:2379"), ("ETCD_SNAPSHOT_COUNT", "")],
]
STRAY_LINES = [
    *["unknown-key: 1", "# comment", "---", "...", "- item", "\tname: tabbed", "name: [unclosed", "a: b: c", "1: one"],
    *["peer-transport-security:", "client-transport-security:", "peer-transport-security: true", "Name: etcd-0"],
    *["socket-options: []", "discovery-config: {}", "cert-file: /absent.crt", "<<: {snapshot-count: 10}", "x: *alias"],
]


def by_command_line(random: Random, settings: Settings, flags: Flags) -> Configuration:
    share_of_variables = random.choice([0, 0, 0, 0.5, 1])
    words: list[list[str]] = []
    env = {}
    for name, value in settings.items():
        if random.random() < share_of_variables:
            env[variable(name)] = value
        else:
            words.append(_spell(random, flags[name], value))
    if settings and random.random() < 0.06:
        name = random.choice(list(settings))
        value = random.choice([settings[name], flags[name].default, ""])
        if random.random() < 0.5:
            env[variable(name)] = value
        else:
            words.append([f"--{name}={value}"])
    return _finish(random, words, env, None)


def _spell(random: Random, flag: Flag, value: str) -> list[str]:
    dashes = "-" if random.random() < 0.05 else "--"
    if flag.type == "bool" and value == "true" and random.random() < 0.5:
        return [f"{dashes}{flag.name}"]
    if random.random() < (0.02 if flag.type == "bool" else 0.15):
        return [f"{dashes}{flag.name}", value]
    return [f"{dashes}{flag.name}={value}"]


def by_file(random: Random, settings: Settings, flags: Flags) -> Configuration:
    entries = {flags[name].config_key or name: _yaml(random, flags[name], value) for name, value in settings.items()}
    if random.random() < 0.25:
        # Keys that name a file or a place keep their values: what is there is not the manifest's to know.
        keys = [flag.config_key for flag in flags.values() if flag.config_key and flag.present]
        key = random.choice([key for key in keys if not re.search("file|dir|log-output|discovery|^proxy$", key)])
        entries[key] = random.choice(values.YAML_VALUES)
    if entries and random.random() < 0.1:
        key = random.choice(list(entries))
        entries[random.choice([key.upper(), key.title(), key.replace("-", "_"), key.split(".")[-1]])] = entries.pop(key)
    lines = _nest(entries)
    if random.random() < 0.12:
        lines.insert(random.choice([0, len(lines)]), random.choice(STRAY_LINES))
    words, env = [[f"--config-file={CONFIG_FILE}"]], {}
    if random.random() < 0.25:
        words, env = [], {"ETCD_CONFIG_FILE": CONFIG_FILE}
    if settings and random.random() < 0.15:
        name = random.choice(list(settings))
        words.append([f"--{name}={settings[name]}"])
        env[variable(name)] = "ignored"
    return _finish(random, words, env, "".join(f"{line}\n" for line in lines))


def _yaml(random: Random, flag: Flag, value: str) -> str:
    if flag.config_type == "list" and random.random() < 0.9:
        return json.dumps(value.split(","))
    if flag.config_type == "integer-ns" and re.fullmatch(r"-?\d+s", value) and random.random() < 0.8:
        return str(int(value[:-1]) * 10**9)
    plain = re.fullmatch(r"[\w./+-][\w./+:=,-]*", value) and not value.endswith(":")
    return value if plain and random.random() < (0.5 if flag.config_type == "string" else 0.97) else json.dumps(value)


def _nest(entries: dict[str, str]) -> list[str]:
    lines, opened = [], set()
    for key in sorted(entries, key=lambda key: key.split(".")):
        *parents, last = key.split(".")
        for depth, parent in enumerate(parents):
            if (path := tuple(parents[: depth + 1])) not in opened:
                opened.add(path)
                lines.append(f"{'  ' * depth}{parent}:")
        lines.append(f"{'  ' * len(parents)}{last}: {entries[key]}")
    return lines


def _finish(random: Random, words: list[list[str]], env: dict[str, str], file: str | None) -> Configuration:
    if random.random() < 0.05:
        words.append([random.choice(STRAY_ARGUMENTS)])
    if random.random() < 0.06:
        env = dict([random.choice(STRAY_VARIABLES)]) | env
    random.shuffle(words)
    return Configuration([word for group in words for word in group], env, file)
