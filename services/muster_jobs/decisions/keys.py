"""Keys. `put`, `get` and `delete` are each about one item of a batch."""

from muster.errors import Conflict, Invalid, MusterError, TooLarge
from muster.kit.state import Draft
from muster.proto.common_pb2 import Ack
from muster.proto.keys_pb2 import CommitKeysRequest, Key, KeyCheck, KeyPut, KeyResult
from muster.proto.namespaces_pb2 import NameRequest
from muster.proto.store_pb2 import Mark
from muster_jobs.decisions import leases
from muster_jobs.decisions.namespace_state import scope
from muster_jobs.decisions.state import JobStore

# They all go in the commit that ends the lease, which must stay short.
KEYS_PER_LEASE = 4096


def put(state: JobStore, item: KeyPut, draft: Draft) -> dict[str, int]:
    namespace, name, token = state.namespaces.write_in(item.namespace, draft), item.name, item.lease_token
    id = scope(namespace) + name
    _require_conditions(state, id, item, draft)
    if token:
        _tie(state, id, token, draft)
    elif tie := draft.get(state.key_ties, id):
        draft.remove(state.key_ties, tie)
    revision = draft.next_revision
    key = Key(id=id, name=name, namespace=namespace, value=item.value, revision=revision, lease_token=token)
    draft.put(state.keys, key)
    return {"revision": revision}


def get(state: JobStore, item: NameRequest, draft: Draft) -> KeyResult:
    result = KeyResult()
    if row := state.keys.rows.get(scope(state.namespaces.look_in(item.namespace, draft.caller)) + item.name):
        result.key.MergeFromString(row)
    return result


def delete(state: JobStore, item: KeyCheck, draft: Draft) -> None:
    if key := draft.get(state.keys, _check(state, item, draft)):
        state.drop_key(key, draft)


def commit(state: JobStore, request: CommitKeysRequest, draft: Draft) -> Ack:
    changed: set[str] = set()
    # Checks come first and no key changes twice, so every condition sees the keys as they were.
    for field, decide in ("checks", _check), ("puts", put), ("deletes", delete):
        for index, item in enumerate(getattr(request, field)):
            try:
                if field != "checks":
                    _note_change(changed, state.namespaces.look_in(item.namespace, draft.caller), item.name)
                decide(state, item, draft)
            except MusterError as error:
                error.fields = [f"{field}[{index}]"]
                raise
    return Ack()


def _note_change(changed: set[str], namespace: str, name: str) -> None:
    if (id := scope(namespace) + name) in changed:
        raise Invalid(f"key {name!r} is changed twice", fix="Put or delete each key once in a commit.")
    changed.add(id)


def _check(state: JobStore, item: KeyCheck, draft: Draft) -> str:
    id = scope(state.namespaces.look_in(item.namespace, draft.caller)) + item.name
    _require_conditions(state, id, item, draft)
    return id


def _require_conditions(state: JobStore, id: str, item: KeyPut | KeyCheck, draft: Draft) -> None:
    if item.HasField("if_token"):
        leases.require_held(state, item.if_token, draft.caller)
    if item.HasField("if_revision"):
        key = draft.get(state.keys, id)
        if item.if_revision != (key.revision if key else 0):
            found = f"is at revision {key.revision}" if key else "does not exist"
            raise Conflict(
                f"key {item.name!r} {found}, and if_revision is {item.if_revision}",
                fix="Get it again, and decide from what it holds now.",
            )


def _tie(state: JobStore, id: str, token: int, draft: Draft) -> None:
    lease = leases.require_held(state, token, draft.caller)
    tie = Mark(id=id, value=token)
    if draft.get(state.key_ties, id) != tie:
        if len(state.keys_by_token[token]) >= KEYS_PER_LEASE:
            raise TooLarge(
                f"lease {lease.name!r} has reached the limit of {KEYS_PER_LEASE:,} keys", fix="Use another lease too."
            )
        draft.put(state.key_ties, tie)
