"""What users ask about instances and domains."""

from typing import Any

from muster.errors import NotFound
from muster.instances import id_prefix
from muster.kit.callers import Caller
from muster.kit.retention import SLICE
from muster.kit.service import View
from muster.kit.state import Draft
from muster.proto.common_pb2 import Ack
from muster.proto.instances_pb2 import Domain, ListInstancesRequest, RetireInstanceRequest, UpsertDomainRequest
from muster_lrp.decisions.convergence import save, stop
from muster_lrp.decisions.state import Processes, in_slot


class InstanceView(View):
    def scope(self, request: Any, caller: Caller) -> str:
        """Listing one process reads only its own records."""
        is_narrow = isinstance(request, ListInstancesRequest) and request.process_guid and not request.prefix
        return id_prefix(request.process_guid) if is_narrow else ""


def retire(state: Processes, request: RetireInstanceRequest, draft: Draft) -> Ack:
    guid, caller = request.process_guid, draft.caller
    found = in_slot(state, guid, request.index)
    if not found:
        raise NotFound(f"lrp {guid!r} has no instance {request.index}", fix="Check the list of its instances.")
    # An orphan of another user's can be at the same index.
    own = [instance for instance in found if caller.is_admin or instance.user == caller.user]
    for instance in own or found:
        caller.require_owner(instance.user, f"lrp {guid!r}")
        if not instance.stopping:
            stop(instance, f"{caller.user} retired it")
            save(state, instance, draft, "stopping")
    return Ack()


def upsert_domain(state: Processes, request: UpsertDomainRequest, draft: Draft) -> Ack:
    draft.put(state.domains, Domain(name=request.name, expires_ms=request.ttl_ms and draft.now_ms + request.ttl_ms))
    return Ack()


def expire_domains(state: Processes, draft: Draft) -> None:
    for name in state.stale_domains.due(draft.now_ms, SLICE):
        draft.remove(state.domains, state.domains[name])
