import pytest

from tests.commands.workshop import Workshop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A cluster with a local agent, for all of a module's tests."""
    with Workshop.open(tmp_path_factory.mktemp("cluster")) as shop:
        yield shop


@pytest.fixture
async def cluster(shop):
    async with shop.connect() as cluster:
        yield cluster
