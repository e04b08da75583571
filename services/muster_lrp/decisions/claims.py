"""How an instance comes by its place: it asks the planner, is granted or refused, and asks again."""

from muster.instances import NOTICE_MS, stop_grace_ms
from muster.kit.faults import shorten
from muster.kit.known_users import unmapped
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, ClaimRequest
from muster.proto.common_pb2 import Error
from muster.proto.instances_pb2 import Instance, Version
from muster.proto.store_pb2 import Mark
from muster_lrp.decisions import versions
from muster_lrp.decisions.state import CLAIM_PREFIX, NEWS, Processes, holder_of

# A refused instance asks again this often, and sooner after news of a node or a user.
_ASK_AGAIN_MS, _ASK_SOONER_MS = 30_000, 250
# How long before a booking or maintenance needs its place an instance starts to move.
_MOVE_AHEAD_MS = 5 * 60_000
_ERROR_LETTERS = 1000


def is_wanted(state: Processes, claim_id: str) -> bool:
    instance = state.instances.get(holder_of(claim_id))
    return instance is not None and instance.claim_id == claim_id


def request_for(state: Processes, claim_id: str) -> ClaimRequest:
    instance = state.instances[holder_of(claim_id)]
    request = ClaimRequest(id=claim_id)
    request.MergeFrom(state.version_by_id[instance.version].claim)
    if instance.node_id:
        # It is already running, as after its node's return, and needs the place that it has.
        request.node_ids.append(instance.node_id)
        request.device_ids.extend(instance.devices)
    else:
        request.node_ids.extend(state.users.only_nodes(instance.user))
        request.avoid_node_ids.extend(instance.refused_by)
    return request


def refuse(claim_id: str, error: Error, state: Processes, draft: Draft) -> None:
    instance = draft.get(state.instances, holder_of(claim_id))
    if instance and instance.claim_id == claim_id:
        instance.claim_id = ""
        explain(state, instance, f"{error.message}. {error.fix}")
        draft.put(state.instances, instance)


def note_news(state: Processes, _old: object, _new: object, draft: Draft) -> None:
    # Once in a draft. The value always moves, or a second piece of news in one millisecond would go unheard.
    if draft.get(state.marks, NEWS) == (last := state.marks.get(NEWS)):
        draft.put(state.marks, Mark(id=NEWS, value=max(draft.now_ms, last.value + 1 if last else 0)))


def explain(state: Processes, instance: Instance, words: str) -> None:
    """Say why the planner gives an instance no place, unless an agent's refusal is the better reason."""
    if not (instance.node_id or instance.refused_by):
        fields = versions.fields_behind(state.version_by_id[instance.version])
        instance.placement_error = f"{fields}: {shorten(words, _ERROR_LETTERS)}"


def obstacle(state: Processes, version: Version) -> str:
    """Return why asking the planner would be no use, if it would not."""
    return version.obstacle or ("" if state.users.may_run(version.user) else f"user: {unmapped(version.user)}")


def ask(state: Processes, instance: Instance, draft: Draft) -> None:
    """Give an instance a new claim, or else the reason why it can have none."""
    if not instance.node_id and (error := obstacle(state, state.version_by_id[instance.version])):
        instance.placement_error, instance.asked_ms = error, 0
    else:
        instance.claim_id, instance.asked_ms = f"{CLAIM_PREFIX}{instance.id}.{draft.next_revision}", draft.now_ms


def next_ask_ms(state: Processes, instance: Instance) -> int:
    news = state.marks.get(NEWS)
    return instance.asked_ms + (_ASK_SOONER_MS if news and news.value >= instance.asked_ms else _ASK_AGAIN_MS)


def take_grant(instance: Instance, claim: Claim, now_ms: int) -> None:
    is_new = not instance.node_id
    if is_new:
        instance.state, instance.since_ms, instance.placement_error = Instance.CLAIMED, now_ms, ""
        instance.node_id, instance.incarnation = claim.node_id, claim.incarnation
        instance.devices.extend(claim.devices)
    if claim.end_ms != instance.end_ms:
        move_ms = claim.end_ms - _MOVE_AHEAD_MS if claim.end_cause == "evicted" else 0
        # A place that was ending when it was given is the best there is, and moving on would never stop.
        instance.end_ms, instance.move_ms = claim.end_ms, 0 if is_new and move_ms <= now_ms else move_ms


def stop_ms(state: Processes, instance: Instance, claim: Claim) -> int:
    """Return when an instance whose place ends must start to stop. A short stay is not spent mostly on leaving."""
    grace_ms = stop_grace_ms(state.version_by_id[instance.version].muster)
    return claim.end_ms - NOTICE_MS - min(grace_ms, (claim.end_ms - claim.start_ms) // 4)
