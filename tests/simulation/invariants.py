"""What must hold between the five services' states: after each step, and once all has settled."""

from collections import Counter, defaultdict

from muster.kit.membership import is_living
from muster.proto.actors_pb2 import Actor
from muster.proto.claims_pb2 import Claim
from muster.proto.instances_pb2 import Instance
from tests.planner import checker


def _once(items, what):
    repeated = [item for item, times in Counter(items).items() if times > 1]
    assert not repeated, f"{what}: {repeated}"


def _living(nodes):
    return {(node.id, node.incarnation) for node in nodes.values() if is_living(node)}


def _planner(state, now_ms):
    granted = [claim for claim in state.claims.values() if claim.state == Claim.GRANTED]
    _once(((claim.node_id, id) for claim in granted for id in claim.devices), "devices are granted twice")
    booked = defaultdict(list)
    for use in checker.booked(state.reservations.values()):
        booked[use.node_id].append(use._replace(amounts={name: 1 for name in use.amounts if isinstance(name, tuple)}))
    for node_id, uses in booked.items():
        checker.check_within(uses, defaultdict(lambda: 1), now_ms, f"the bookings of {node_id}")


def _jobs(state, _now_ms):
    named = (actor for actor in state.actors.values() if actor.name and actor.state != Actor.DEAD)
    _once(((actor.namespace, actor.name) for actor in named), "living actors share a name")
    _once((lease.token for lease in state.leases.values()), "leases share a token")
    for work in state.work.values():
        assert not work.run_id or work.run_id in state.runs, f"work has lost its run: {work}"
        assert not state.jobs[work.record_id].finished_ms, f"a finished job has work: {work}"


def _lrp(state, _now_ms):
    _once((it.claim_id for it in state.instances.values() if it.claim_id), "instances share a claim")


def _objects(state, _now_ms):
    for found in state.objects.values():
        assert found.locations, f"an object has no copy: {found}"
        _once((location.node_id for location in found.locations), "a node has two copies of an object")


def _nodes(state, _now_ms):
    assert {id for id, _ in _living(state.nodes)} == set(state.pulses.rows), "a living node has no deadline"


AFTER_EACH_STEP = {"planner": _planner, "jobs": _jobs, "lrp": _lrp, "objects": _objects, "nodes": _nodes}


def check_settled(states, now_ms):
    """Every service has heard of every node's end, and work and claims agree."""
    planner, jobs, lrp, objects = (states[name] for name in ("planner", "jobs", "lrp", "objects"))
    living = _living(states["nodes"].nodes)
    for state in planner, jobs, lrp, objects:
        assert _living(state.nodes.table) == living, f"the copy of the nodes in {type(state).__name__} differs"
    claims = list(planner.claims.values())
    running = [it for it in lrp.instances.values() if it.state == Instance.RUNNING]
    for record in (
        *(location for found in objects.objects.values() for location in found.locations),
        *(lease for lease in jobs.leases.values() if lease.node_id),
        *(actor for actor in jobs.actors.values() if actor.state == Actor.ALIVE),
        *(claim for claim in claims if claim.state == Claim.GRANTED),
    ):
        assert (record.node_id, record.incarnation) in living, f"it has outlived its node: {record}"
    wanted = {*jobs.work.rows, *(instance.claim_id for instance in lrp.instances.values())}
    assert {claim.id for claim in claims} == wanted, f"claims and work differ: {claims} {wanted}"
    desired = Counter({id: lrp.lrps[id].desired_lrp.instances for id in lrp.lrps.rows})
    assert Counter(it.process_guid for it in running) == +desired, f"not converged: {list(lrp.instances.values())}"
    booked = [reservation for reservation in planner.reservations.values() if reservation.plan == "default"]
    checker.check_nodes(list(planner.nodes.table.values()), booked, claims, now_ms)
