from muster.errors import Conflict
from muster.instances import placement_id
from muster.kit import agents
from muster.kit.call import Call
from muster.kit.claiming import Claimant
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, Service
from muster.proto.agent_pb2 import OutputRange, ReadOutputRequest
from muster_lrp.decisions import claims, convergence, desires, instances, reports, rollouts
from muster_lrp.decisions.state import CLAIM_PREFIX, Processes

# In this order, each on what the one before it left.
CHORES = instances.expire_domains, rollouts.roll, convergence.converge


def build(_retention: Retention) -> Service[Processes]:
    state = Processes()
    claimant: Claimant[Processes] = Claimant(
        prefix=CLAIM_PREFIX,
        claims=state.claims,
        on_change=None,
        work=state.instances,
        claims_of=lambda instance: [instance.claim_id] if instance.claim_id else [],
        is_wanted=claims.is_wanted,
        request_for=claims.request_for,
        on_refusal=claims.refuse,
    )
    return Service(
        name="lrp",
        state=state,
        decisions={
            "lrps.validate": desires.validate,
            "lrps.convert": desires.convert,
            "lrps.desire": desires.desire,
            "lrps.apply": desires.apply,
            "lrps.update": desires.update,
            "lrps.restart": desires.restart,
            "lrps.remove": desires.remove,
            "lrps.get": desires.get,
            "lrps.scheduling_info": desires.scheduling_info,
            "lrps.run_info": desires.run_info,
            "instances.retire": instances.retire,
            "domains.upsert": instances.upsert_domain,
            "placements.get": reports.assignment,
            "placements.report": reports.report,
        },
        relays={"instances.read_output": _read_output},
        views={"lrps": desires.LrpView(), "instances": instances.InstanceView()},
        mirrors=[
            Mirror("nodes", state.nodes.table, reports.follow_node),
            Mirror("users", state.users.table, claims.note_news),
        ],
        chores=CHORES,
        on_restore=rollouts.note_restore,
        tasks=[claimant.run, _converge_promptly],
    )


async def _converge_promptly(runtime: Runtime[Processes]) -> None:
    """Act on a change without waiting for the chores' next round."""
    state = runtime.state
    changed = runtime.changes_to(state.lrps, state.instances, state.claims, state.nodes.table, state.marks)
    while True:
        await changed.wait()
        changed.clear()
        for chore in CHORES:
            runtime.propose(chore)
        await runtime.saved()
        if state.slots_to_tend or state.processes_to_roll:
            changed.set()


async def _read_output(runtime: Runtime[Processes], request: ReadOutputRequest, call: Call) -> OutputRange:
    instance = runtime.state.instances.require(request.id)
    call.caller.require_owner(instance.user, f"the output of lrp {instance.process_guid!r}")
    if not instance.address:
        raise Conflict(f"instance {instance.id!r} has not started", fix="Wait for it, as `muster logs -f` does.")
    request.id = placement_id(instance)
    found: OutputRange = await agents.ask(runtime.bus, instance.node_id, agents.endpoint("output.read"), request)
    found.user = instance.user
    return found
