"""A member who floods a service stops nobody else. bench/overload.py also times it."""

import pytest

from bench.overload import FLOODS, under_flood


@pytest.mark.long
@pytest.mark.parametrize("flood", FLOODS)
async def test_others_get_through_a_flood_and_memory_stays_bounded(lab, flood):
    service, name, body, mode = FLOODS[flood]
    _slowest_s, service_mb, nats_mb, saw_busy = await under_flood(lab.start("nodes", "jobs"), service, name, body, mode)
    assert max(service_mb, nats_mb) < 500
    assert saw_busy or mode == "deaf"
