"""Sound sets of settings, and changes to them. How they reach etcd is decided later."""

from collections.abc import Callable
from random import Random
from urllib.parse import urlsplit

from conformance.configuration import DATA_DIR, TLS_DIR
from conformance.generator import values
from conformance.tables import Flag

Settings = dict[str, str]
Flags = dict[str, Flag]

LISTENERS = {
    "listen-peer-urls": "2380",
    "listen-client-urls": "2379",
    "listen-metrics-urls": "2381",
    "listen-client-http-urls": "2382",
}
# Settings that etcd checks against each other.
RELATED = [
    "heartbeat-interval election-timeout",
    "auto-compaction-mode auto-compaction-retention",
    "tls-min-version tls-max-version cipher-suites",
    "cipher-suites",
    "logger log-level log-outputs log-format log-output debug log-package-levels",
    "log-outputs enable-log-rotation log-rotation-config-json",
    "cert-file key-file trusted-ca-file client-cert-auth auto-tls client-cert-file client-key-file",
    "peer-cert-file peer-key-file peer-trusted-ca-file peer-auto-tls peer-client-cert-file peer-client-key-file",
    "peer-cert-allowed-cn peer-cert-allowed-hostname",
    "auto-tls peer-auto-tls self-signed-cert-validity",
    "feature-gates",
    "feature-gates experimental-enable-lease-checkpoint experimental-enable-lease-checkpoint-persist",
    "feature-gates experimental-initial-corrupt-check experimental-compact-hash-check-enabled compact-hash-check-time",
    "enable-distributed-tracing distributed-tracing-sampling-rate",
    "experimental-enable-distributed-tracing experimental-distributed-tracing-sampling-rate",
    "enable-v2 v2-deprecation experimental-enable-v2v3",
    "discovery discovery-srv discovery-srv-name discovery-token discovery-endpoints discovery-proxy discovery-user",
    "data-dir wal-dir",
    "name initial-cluster-state initial-cluster-token force-new-cluster",
    "auth-token",
]


def sound(random: Random) -> Settings:
    if random.random() < 0.12:
        return random.choice([{}, {"name": "etcd-0"}]) | {"data-dir": DATA_DIR}
    host = random.choice(["127.0.10.1", "10.0.0.10", "etcd-0.etcd.test"])
    listen = random.choice(["0.0.0.0", "0.0.0.0", "127.0.10.1"])
    settings = {"name": "etcd-0", "data-dir": DATA_DIR}
    client, peer = _secure(random, settings, "", "server"), _secure(random, settings, "peer-", "peer")
    return settings | {
        "listen-client-urls": f"{client}://{listen}:2379",
        "advertise-client-urls": f"{client}://{host}:2379",
        "listen-peer-urls": f"{peer}://{listen}:2380",
        "initial-advertise-peer-urls": f"{peer}://{host}:2380",
        "initial-cluster": f"etcd-0={peer}://{host}:2380",
    }


def _secure(random: Random, settings: Settings, prefix: str, role: str) -> str:
    """Chooses the TLS of one side, and returns its scheme."""
    style = random.choice(["plain", "plain", "plain", "auto", "files", "mutual"])
    if style == "auto":
        settings[f"{prefix}auto-tls"] = "true"
    if style in ("files", "mutual"):
        settings |= {f"{prefix}cert-file": f"{TLS_DIR}/{role}.crt", f"{prefix}key-file": f"{TLS_DIR}/{role}.key"}
    if style == "mutual":
        settings |= {f"{prefix}client-cert-auth": "true", f"{prefix}trusted-ca-file": f"{TLS_DIR}/ca.crt"}
    return "http" if style == "plain" else "https"


def _draw(random: Random, flag: Flag) -> str:
    if flag.name == "cipher-suites":
        return ",".join(random.choices(values.CIPHERS, k=random.randint(1, 3)))
    if flag.type == "gates":
        gates = random.choices(values.GATES, k=random.randint(1, 3))
        return ",".join(gate + random.choice(values.GATE_STATES) for gate in gates)
    if flag.name in values.BY_FLAG:
        return random.choice(values.BY_FLAG[flag.name])
    return flag.default if random.random() < 0.15 else random.choice(values.BY_TYPE[flag.type])


def _drawable(flags: Flags) -> list[Flag]:
    """URLs and the member list have changes of their own."""
    own = ("initial-cluster", "config-file", "version")
    return [flag for flag in flags.values() if flag.type != "urls" and flag.name not in own]


def set_any_flag(random: Random, settings: Settings, flags: Flags) -> None:
    flag = random.choice([flag for flag in _drawable(flags) if flag.present])
    settings[flag.name] = _draw(random, flag)


def set_flag_of_another_release(random: Random, settings: Settings, flags: Flags) -> None:
    flag = random.choice([flag for flag in _drawable(flags) if not flag.present])
    settings[flag.name] = _draw(random, flag)


def set_related_flags(random: Random, settings: Settings, flags: Flags) -> None:
    present = [name for name in random.choice(RELATED).split() if flags[name].present]
    for name in random.sample(present, min(len(present), random.randint(1, 3))):
        settings[name] = _draw(random, flags[name])


def set_flag_and_its_successor(random: Random, settings: Settings, flags: Flags) -> None:
    old = random.choice([name for name in flags if name.startswith("experimental-") and name[13:] in flags])
    for name in (old, old[13:]):
        if flags[name].present:
            settings[name] = random.choice([flags[name].default, _draw(random, flags[name])])


def drop_setting(random: Random, settings: Settings, _: Flags) -> None:
    if settings:
        del settings[random.choice(list(settings))]


def _reshape(random: Random, url: str) -> str:
    try:
        parts = urlsplit(url)
        scheme, host, port = parts.scheme, parts.netloc.rpartition(":")[0], parts.port
    except ValueError:
        return url
    return random.choice(values.URL_SHAPES).format(s=scheme, S=scheme.upper(), h=host, p=port) if port else url


def reshape_url(random: Random, settings: Settings, flags: Flags) -> None:
    name = random.choice([name for name, flag in flags.items() if flag.type == "urls" and flag.present])
    url = settings.get(name, f"http://127.0.0.1:{LISTENERS.get(name, '2380')}")
    settings[name] = _reshape(random, url)
    if name == "initial-advertise-peer-urls" and random.random() < 0.6:
        settings["initial-cluster"] = ",".join(f"etcd-0={item}" for item in settings[name].split(","))


def change_listener(random: Random, settings: Settings, flags: Flags) -> None:
    name = random.choice([name for name in LISTENERS if flags[name].present])
    scheme = random.choice(["http", "http", "https", settings.get(name, "http").partition(":")[0]])
    port = random.choice([LISTENERS[name], random.choice(values.PORTS)])
    url = f"{scheme}://{random.choice(values.LISTEN_HOSTS)}:{port}"
    settings[name] = f"{settings[name]},{url}" if name in settings and random.random() < 0.4 else url
    for option in ("socket-reuse-port", "socket-reuse-address"):
        if flags[option].present and random.random() < 0.1:
            settings[option] = "true"


def change_advertised_host(random: Random, settings: Settings, _: Flags) -> None:
    origin = f"{random.choice(['http', 'https'])}://{random.choice(values.ADVERTISED_HOSTS)}"
    if random.random() < 0.5:
        settings["advertise-client-urls"] = f"{origin}:{random.choice(values.PORTS)}"
    else:
        settings |= {"initial-advertise-peer-urls": f"{origin}:2380", "initial-cluster": f"etcd-0={origin}:2380"}


def change_member_list(random: Random, settings: Settings, _: Flags) -> None:
    url = settings.get("initial-advertise-peer-urls", "http://localhost:2380")
    own, other, second = f"etcd-0={url}", "etcd-1=http://127.0.10.2:2380", "http://127.0.10.1:7001"
    same_address = url.replace("etcd-0.etcd.test", random.choice(["etcd-0", "127.0.10.1"]))
    lists = [
        *[f"{own},", f",{own}", f"{own},,", f"{own}, ", f" {own}", f"{own}\n", f'"{own}"', f"{own},{own}", ""],
        *[url, f"={url}", f"etcd-0 ={url}", f"etcd-0= {url}", f"etcd-0:{url}", f"etcd-0=={url}", "etcd-0", "etcd-0="],
        *[f"{own},{other}", f"{other},{own}", f"{own}, {other}", f"{other}, {own}", f"{own} {other}", other],
        *[f"{own};{other}", f"{own},etcd-1={url}", f"{own},etcd-1=127.0.10.2:2380", f"{own},{other},{other}"],
        *[f"{own},{second}", f"{own},etcd-0={second}", f"default={url}", "default=http://localhost:2380"],
        *[own.replace("2380", "2379"), own.replace("https:", "http:"), own.replace("http:", "https:")],
        *[own.replace("127.0.10.1", "127.0.0.1"), own.replace("localhost", "127.0.0.1"), f"etcd-0={same_address}"],
        *[f"etcd-0={_reshape(random, url)}", f"{own},etcd-1={_reshape(random, 'http://127.0.10.2:2380')}"] * 2,
    ]
    settings["initial-cluster"] = random.choice(lists)
    if random.random() < 0.15:
        settings["initial-advertise-peer-urls"] = f"{second},{url}"


CHANGES: dict[Callable[[Random, Settings, Flags], None], int] = {
    set_any_flag: 22,
    set_related_flags: 26,
    set_flag_of_another_release: 2,
    set_flag_and_its_successor: 3,
    drop_setting: 8,
    reshape_url: 12,
    change_listener: 13,
    change_advertised_host: 5,
    change_member_list: 9,
}
