import pytest

from support.tools import SERIES


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="replay every record and generate 4,000 configurations")
    parser.addoption("--seed", type=int, default=1, help="seed of the differential test's generator")


@pytest.fixture(params=SERIES)
def series(request: pytest.FixtureRequest) -> str:
    return str(request.param)
