"""What a member leaves behind, as steps that a dry run can print and `muster user remove` can take."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import NamedTuple

from muster.client import Cluster
from muster.proto.actors_pb2 import Actor


class Step(NamedTuple):
    action: str
    kind: str
    id: str
    take: Callable[[], Awaitable[object]]


async def steps_for(cluster: Cluster, user: str, heir: str) -> AsyncIterator[Step]:
    """Work ends before the bookings that it runs in go. Finished records, and so all history, stay."""
    async for lrp in cluster.lrps.all(user=user):
        yield Step("remove", "process", lrp.process_guid, partial(cluster.lrps.remove, process_guid=lrp.process_guid))
    async for actor in cluster.actors.all():
        if actor.user == user and actor.state != Actor.DEAD:
            yield Step("kill", "actor", actor.id, partial(cluster.actors.kill, id=actor.id))
    # A graph run ends with its job.
    async for job in cluster.jobs.all(user=user):
        if not job.finished_ms:
            yield Step("cancel", "job", job.id, partial(cluster.jobs.finish, id=job.id))
    async for booking in cluster.reservations.all(user=user, maintenance=False):
        if booking.ended_ms:
            continue
        if heir:
            transfer = partial(cluster.reservations.transfer, id=booking.id, user=heir)
            yield Step(f"give to {heir}", "booking", booking.id, transfer)
        else:
            yield Step("cancel", "booking", booking.id, partial(cluster.reservations.delete, id=booking.id))
    # Or a newcomer who is given the same name would inherit them.
    async for namespace in cluster.namespaces.all():
        if user in namespace.shared_with:
            unshare = partial(cluster.namespaces.unshare, id=namespace.id, users=[user])
            yield Step("stop sharing", "namespace", namespace.id, unshare)
