"""A seeded generator of etcd configurations: a sound one, changed up to three times."""

from random import Random

from conformance.configuration import Configuration
from conformance.generator import delivery, settings
from conformance.tables import flags


def generate(seed: int, index: int, version: str) -> Configuration:
    random, table = Random(f"{seed}/{index}"), flags(version)
    while True:
        chosen = settings.sound(random)
        count = random.choice([1, 1, 1, 2, 2, 3])
        for change in random.choices(list(settings.CHANGES), list(settings.CHANGES.values()), k=count):
            change(random, chosen, table)
        if not _asks_a_discovery_service(chosen):
            return (delivery.by_file if random.random() < 0.25 else delivery.by_command_line)(random, chosen, table)


def _asks_a_discovery_service(chosen: settings.Settings) -> bool:
    """Then the service decides whether etcd starts."""
    listed = chosen.get("initial-cluster", "").startswith("etcd-")
    return not listed and any(chosen.get(name) for name in ("discovery", "discovery-srv", "discovery-endpoints"))
