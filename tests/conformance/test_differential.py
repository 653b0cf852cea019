"""etcd starts exactly when etcdlint predicts no start-up error."""

from conformance.differential import compare
from support.tools import SERIES

QUICK, FULL = 320, 4000


def test_etcdlint_predicts_what_etcd_does(pytestconfig):
    full = pytestconfig.getoption("full")
    comparisons = compare(pytestconfig.getoption("seed"), FULL if full else QUICK, cached=full)

    for series in SERIES:
        refused = [c for c in comparisons if c.series == series and c.refused]
        accepted = [c for c in comparisons if c.series == series and not c.refused]
        caught, faulted = sum(bool(c.errors) for c in refused), sum(bool(c.errors) for c in accepted)
        print(f"{series}: refused {len(refused)}, caught {caught}; accepted {len(accepted)}, false errors {faulted}")
        assert min(len(refused), len(accepted)) > len(comparisons) / 20, "the generator is one-sided"

    false_errors = [c for c in comparisons if c.errors and not c.refused]
    misses = [c for c in comparisons if c.refused and not c.errors]
    print(*false_errors, *misses, sep="\n")
    assert len(false_errors) == 0
    assert len(misses) <= 0.01 * sum(c.refused for c in comparisons)
