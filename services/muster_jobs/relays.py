"""Calls about a command that its agent or the planner must answer. What passes to and from a node is never stored."""

from functools import partial
from typing import Any

from muster.errors import Conflict, NotFound
from muster.kit import agents
from muster.kit.call import Call
from muster.kit.memory import expect_large_buffers
from muster.kit.runtime import Runtime
from muster.proto.agent_pb2 import OutputRange, ReadOutputRequest
from muster.proto.jobs_pb2 import ExtendJobRequest, Job
from muster_jobs.decisions import commands
from muster_jobs.decisions.courses import attempt_id
from muster_jobs.decisions.job_state import Jobs


async def extend(runtime: Runtime[Jobs], request: ExtendJobRequest, call: Call) -> Any:
    if ids := commands.claims_to_extend(runtime.state, request, call.caller):
        await runtime.cluster.with_timeout(0).claims.extend(ids=ids, duration_ms=request.duration_ms)
    return await runtime.decide(call, commands.extend)


async def read_output(runtime: Runtime[Jobs], request: ReadOutputRequest, call: Call) -> OutputRange:
    expect_large_buffers()
    source: Any = (job := commands.own_command(runtime.state, request.id, call.caller))
    if number := request.attempt or (0 if job.run_id else job.attempts):
        source = runtime.state.attempts.get(attempt_id(job, number))
        if source is None:
            raise NotFound(f"job {job.id!r} has no attempt {number}, or no longer", fix="List its attempts.")
    if not source.pid:
        if source.finished_ms:
            return OutputRange(offset=request.offset, complete=True, user=job.user)
        raise Conflict(f"job {job.id!r} has not started", fix="Wait for it to start, as `muster logs -f` does.")
    found: OutputRange = await _ask(runtime, "output.read", job, source, request)
    return found


async def _reach(verb: str, runtime: Runtime[Jobs], request: Any, call: Call) -> Any:
    job = commands.own_command(runtime.state, request.id, call.caller)
    if job.finished_ms or not job.pid:
        raise Conflict(f"job {job.id!r} is not running, or is an array", fix="See `muster why`.")
    return await _ask(runtime, f"ways.{verb}", job, job, request)


write_input, write_port, read_port = (partial(_reach, verb) for verb in ("write_input", "write_port", "read_port"))


async def _ask(runtime: Runtime[Jobs], name: str, job: Job, source: Any, request: Any) -> Any:
    """`source` is the job or one of its attempts."""
    request.id = source.run_id
    reply = await agents.ask(runtime.bus, source.node_id, agents.endpoint(name), request)
    if isinstance(reply, OutputRange):
        reply.user = job.user
    return reply
