"""What a waiting job's owner is told."""

import pytest

from muster.cli.durations import DAY_MS
from muster.cli.following import waiting_for
from muster.proto.jobs_pb2 import Job


@pytest.mark.parametrize(
    ("fields", "is_told"),
    [
        ({"duration_ms": DAY_MS}, True),
        ({"duration_ms": 60_000}, False),
        ({"duration_ms": DAY_MS, "booking": "b"}, False),
    ],
)
def test_a_long_job_is_told_that_a_shorter_one_may_start_sooner(fields, is_told):
    assert ("shorter --for" in waiting_for(Job(reason="it waits", promised_ms=1, **fields))) == is_told
