import pytest

from tests.host.running import Up


@pytest.fixture
def up(tmp_path):
    """A `muster up` of this test's own, not started yet."""
    up = Up(tmp_path)
    yield up
    up.close()


@pytest.fixture(scope="module")
def shared_up(tmp_path_factory):
    """One running `muster up` for all of a module's tests."""
    up = Up(tmp_path_factory.mktemp("up"))
    try:
        yield up.start("--keep.events-count", 5000)
    finally:
        up.close()
