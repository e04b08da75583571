"""Splits a DesiredLRP into scheduling info and run info, and joins them again.

Fields travel by name, so none can be forgotten on the way.
"""

from typing import Any, TypeVar

from google.protobuf.message import Message

from muster.proto.bbs_pb2 import (
    DesiredLRP,
    DesiredLRPKey,
    DesiredLRPResource,
    DesiredLRPRunInfo,
    DesiredLRPSchedulingInfo,
)

M = TypeVar("M", bound=Message)


def scheduling_info(lrp: DesiredLRP) -> DesiredLRPSchedulingInfo:
    return _gather(
        DesiredLRPSchedulingInfo,
        lrp,
        desired_lrp_key=_gather(DesiredLRPKey, lrp),
        desired_lrp_resource=_gather(DesiredLRPResource, lrp),
        modification_tag=lrp.modification_tag,
        volume_placement={"driver_names": [mount.driver for mount in lrp.volume_mounts]},
    )


def run_info(lrp: DesiredLRP, created_at_ns: int) -> DesiredLRPRunInfo:
    return _gather(DesiredLRPRunInfo, lrp, desired_lrp_key=_gather(DesiredLRPKey, lrp), created_at=created_at_ns)


def joined(scheduling: DesiredLRPSchedulingInfo, run: DesiredLRPRunInfo) -> DesiredLRP:
    return _gather(DesiredLRP, scheduling, scheduling.desired_lrp_key, scheduling.desired_lrp_resource, run)


def _gather(target: type[M], *sources: Message, **more: Any) -> M:
    """Return a message with each of the sources' fields that it has a place for."""
    names = target.DESCRIPTOR.fields_by_name
    found = {field.name: value for source in sources for field, value in source.ListFields() if field.name in names}
    return target(**found | more)
