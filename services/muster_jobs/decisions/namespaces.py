"""Sharing a namespace, and listing or watching inside one."""

from collections.abc import Callable
from typing import Any

from muster.kit.callers import Caller
from muster.kit.service import View
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.namespaces_pb2 import Namespace, NamespaceReply, ShareNamespaceRequest
from muster_jobs.decisions.namespace_state import Namespaces, scope
from muster_jobs.decisions.state import JobStore


def share(state: JobStore, request: ShareNamespaceRequest, draft: Draft) -> NamespaceReply:
    namespace = _owned(state, request.id, draft)
    return _share_with(state, namespace, {*namespace.shared_with, *request.users}, draft)


def unshare(state: JobStore, request: ShareNamespaceRequest, draft: Draft) -> NamespaceReply:
    namespace = _owned(state, request.id, draft)
    return _share_with(state, namespace, {*namespace.shared_with} - {*request.users}, draft)


def get(state: JobStore, request: IdRequest, _draft: Draft) -> NamespaceReply:
    return NamespaceReply(namespace=state.namespaces.table.require(request.id))


def _owned(state: JobStore, named: str, draft: Draft) -> Namespace:
    namespace = draft.get(state.namespaces.table, state.namespaces.write_in(named, draft))
    assert namespace
    draft.caller.require_owner(namespace.user, f"namespace {namespace.id!r}")
    return namespace


def _share_with(state: JobStore, namespace: Namespace, users: set[str], draft: Draft) -> NamespaceReply:
    if users != set(namespace.shared_with):
        namespace.shared_with[:] = sorted(users)
        draft.put(state.namespaces.table, namespace)
    return NamespaceReply(namespace=namespace)


class InNamespace(View):
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces

    def scope(self, request: Any, caller: Caller) -> str:
        return scope(self._namespaces.look_in(request.namespace, caller))

    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool] | None:
        # While a watch waits, its namespace can be unshared, or become another's.
        return None if caller.is_admin else lambda record: self._namespaces.may_use(record.namespace, caller)
