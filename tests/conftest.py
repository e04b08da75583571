import signal

import hypothesis
import pytest

from tests.support.lab import Lab

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")

# A shell ignores SIGINT for what it runs in the background, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def lab(tmp_path):
    """A cluster of this test's own, with nothing started yet."""
    lab = Lab(tmp_path / "cluster")
    yield lab
    lab.close()


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory, request):
    """A cluster for all of a module's tests, running the parts that the module names in `PARTS`."""
    lab = Lab(tmp_path_factory.mktemp("cluster"))
    try:
        yield lab.start(*request.module.PARTS)
    finally:
        lab.close()


@pytest.fixture
async def cluster(shared_lab):
    """The admin's Python client on the shared cluster."""
    async with shared_lab.connect() as cluster:
        yield cluster


@pytest.fixture
async def raw(shared_lab):
    """The admin's plain NATS connection to the shared cluster."""
    async with shared_lab.raw() as raw:
        yield raw
