"""A record as large as its service accepts still goes through the rest of its life."""

from bisect import bisect_left

import pytest

from muster.errors import TooLarge
from muster.kit import json_out, limits
from muster.kit.retention import Retention
from muster.proto.common_pb2 import IdRequest
from muster.proto.jobs_pb2 import AddJobRequest, Job
from muster.proto.nodes_pb2 import Heartbeat, Node, RegisterNodeRequest, UpdateNodeRequest
from muster_jobs.decisions import jobs
from muster_jobs.decisions.state import JobStore
from muster_nodes.decisions import liveness, nodes
from muster_nodes.decisions.state import Registry
from tests.support.desk import Desk


def fullest(state_type, decision, request_of_size):
    """Return a desk that has taken the largest request that it will."""

    def taken(size):
        desk = Desk(state_type(Retention()))
        try:
            desk.ask(decision, request_of_size(size))
        except TooLarge:
            return None
        return desk

    return taken(bisect_left(range(limits.MIB), True, key=lambda size: taken(size) is None) - 1)


@pytest.mark.parametrize("letter", ["x", "\x01"], ids=["as stored", "as JSON"])
def test_the_fullest_node_can_be_listed_and_can_die(letter):
    desk = fullest(Registry, nodes.register, lambda size: RegisterNodeRequest(id="n", labels={"a": letter * size}))
    amounts = {f"{number:{letter}>256}": 1 for number in range(256)}
    with pytest.raises(TooLarge):
        desk.ask(nodes.update, UpdateNodeRequest(id="n", incarnation=1, resources={"one more": 1}))

    desk.ask(liveness.heartbeat, Heartbeat(id="n", incarnation=1, free_resources=amounts))
    shown = desk.ask(nodes.get, IdRequest(id="n")).node
    assert shown.ByteSize() < limits.RECORD_BYTES
    assert len(json_out.encode(shown)) < limits.BODY_BYTES

    desk.advance(nodes.DEFAULT_TTL_MS)
    desk.settle(liveness.judge_silence)
    assert desk.state.nodes["n"].state == Node.DEAD


def test_the_fullest_job_can_finish():
    desk = fullest(JobStore, jobs.add, lambda size: AddJobRequest(id="j", payload=bytes(size)))
    assert desk.ask(jobs.finish, IdRequest(id="j")).job.state == Job.FINISHED
