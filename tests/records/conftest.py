import pytest

from tests.records.store import Store


@pytest.fixture
def store():
    return Store()
