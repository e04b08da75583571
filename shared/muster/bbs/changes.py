"""What happens to a DesiredLRP after it is written: its modification tag, its metrics guid, and updates."""

from collections.abc import Callable
from copy import deepcopy
from typing import TypeVar

from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPSchedulingInfo, DesiredLRPUpdate, ModificationTag

# An update touches only fields that both of these have.
Updatable = TypeVar("Updatable", DesiredLRP, DesiredLRPSchedulingInfo)

_LAST_INDEX = 2**32 - 1


def with_metrics_guid(lrp: DesiredLRP) -> DesiredLRP:
    """Return the document with whichever of `metrics_guid` and the tag `source_id` it lacks filled from the other."""
    filled = deepcopy(lrp)
    if "source_id" in lrp.metric_tags:
        filled.metrics_guid = lrp.metrics_guid or lrp.metric_tags["source_id"].static
    elif lrp.metrics_guid:
        filled.metric_tags["source_id"].static = lrp.metrics_guid
    return filled


def updated(before: Updatable, update: DesiredLRPUpdate, new_epoch: Callable[[], str]) -> Updatable:
    """Return the result of a valid update. Even an empty one moves the modification tag."""
    after = deepcopy(before)
    for field, _ in update.ListFields():
        if field.name == "routes":
            after.routes.CopyFrom(update.routes)
        else:
            setattr(after, field.name, getattr(update, field.name))
    if before.modification_tag.index == _LAST_INDEX:
        after.modification_tag.CopyFrom(ModificationTag(epoch=new_epoch()))
    else:
        after.modification_tag.index += 1
    return after


def updates_route_group(before: Updatable, update: DesiredLRPUpdate, group: str) -> bool:
    """Return whether a router must look again. As in BBS, a group that neither side has counts as updated."""
    old, new = before.routes.routes, update.routes.routes
    return update.HasField("routes") and not (group in old and group in new and old[group] == new[group])
