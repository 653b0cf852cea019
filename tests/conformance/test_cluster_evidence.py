"""A page claims `evidence: reproduced` exactly when the cluster test runs its examples."""

import importlib
from pathlib import Path

from conformance.outcomes import REPRODUCED
from support.examples import pages


def test_pages_claim_only_and_all_that_is_reproduced():
    for module in Path(__file__).parent.glob("test_cluster_*.py"):
        importlib.import_module(f"conformance.{module.stem}")
    assert {page.id for page in pages().values() if page.evidence == "reproduced"} == REPRODUCED
