import pytest

from tests.graph.works import Works


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    """A cluster with a local agent, for all of a module's tests."""
    with Works.open(tmp_path_factory.mktemp("cluster")) as works:
        yield works


@pytest.fixture
async def cluster(works, monkeypatch):
    # It differs in each test, and so would keep workers from being used again.
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    async with works.connect() as cluster:
        yield cluster
