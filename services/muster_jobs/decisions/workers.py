"""Workers being registered and ending."""

from muster.errors import AlreadyExists
from muster.kit.room import require_room
from muster.kit.state import Behind, Draft, Freshness
from muster.proto.common_pb2 import IdRequest
from muster.proto.workers_pb2 import FailWorkerRequest, RegisterWorkerRequest, Worker, WorkerReply
from muster.runs import NODE_LOST
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.placement import check_place, place_of, require_owner_or_runner
from muster_jobs.decisions.state import JobStore


def register(state: JobStore, request: RegisterWorkerRequest, draft: Draft) -> WorkerReply:
    check_place(state.nodes, request, draft)
    worker = Worker(
        id=request.id or draft.new_id(),
        type=request.type or "worker",
        details=request.details,
        user=draft.caller.user,
        state=Worker.ALIVE,
        node_id=request.node_id,
        incarnation=request.incarnation,
        added_ms=draft.now_ms,
    )
    if known := state.workers.get(worker.id):
        if known.ended_ms or known.user != worker.user or place_of(known) != place_of(worker):
            raise AlreadyExists(f"worker {worker.id!r} already exists", fix="Give each process an id of its own.")
        worker.added_ms = known.added_ms
    require_room(worker)
    if worker != known:
        draft.put(state.workers, worker)
    return WorkerReply(worker=worker)


def fail(state: JobStore, request: FailWorkerRequest, draft: Draft) -> WorkerReply:
    worker = _own(state, request.id, draft)
    if worker.node_id:
        # The reporter may have heard of the node's end before we have.
        if draft.freshness is Freshness.UNCHECKED:
            raise Behind
        state.nodes.require_living(worker.node_id, worker.incarnation, draft)
    if not worker.ended_ms:
        worker.cause, worker.failure = "reported", request.failure
        _end(state, worker, Worker.FAILED, "failed", draft)
    return WorkerReply(worker=worker)


def unregister(state: JobStore, request: IdRequest, draft: Draft) -> WorkerReply:
    worker = _own(state, request.id, draft)
    if not worker.ended_ms:
        _end(state, worker, Worker.EXITED, "exited", draft)
    return WorkerReply(worker=worker)


def get(state: JobStore, request: IdRequest, _draft: Draft) -> WorkerReply:
    return WorkerReply(worker=state.workers.require(request.id))


def sweep_ended_nodes(state: JobStore, draft: Draft) -> None:
    for _node_id, id in sliced(state.nodes.left_behind(state.workers_by_node), draft):
        worker = state.workers[id]
        worker.cause = NODE_LOST
        _end(state, worker, Worker.FAILED, "lost", draft)


def _own(state: JobStore, id: str, draft: Draft) -> Worker:
    worker = state.workers.require(id)
    require_owner_or_runner(state.nodes, worker.user, worker, f"worker {id!r}", draft)
    return worker


def _end(state: JobStore, worker: Worker, end: Worker.State, kind: str, draft: Draft) -> None:
    worker.state, worker.ended_ms = end, draft.now_ms
    draft.put(state.workers, worker, kind)
