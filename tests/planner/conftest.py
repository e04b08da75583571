import pytest

from tests.planner.support import Planning


@pytest.fixture
def desk():
    return Planning()
