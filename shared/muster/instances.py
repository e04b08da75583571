"""What the service of long-running processes, the agents and the commands agree on about instances."""

from muster.proto.instances_pb2 import Instance
from muster.proto.lrps_pb2 import ProcessOptions
from muster.runs import run_prefix

# From when watchers see that an instance is stopping until it is signalled, so that its last requests are answered.
NOTICE_MS = 500


def id_prefix(process_guid: str) -> str:
    """Return how the ids of a process's instances start. It is cut to fit an id, so very long guids can share one."""
    return f"{process_guid[:200]}/"


def placement_id(instance: Instance) -> str:
    return run_prefix(instance.node_id) + instance.instance_guid


def stop_grace_ms(options: ProcessOptions) -> int:
    return options.stop_grace_ms or 15_000


def settle_ms(options: ProcessOptions) -> int:
    return options.settle_ms or 2000
