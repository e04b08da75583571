from muster.cli.durations import show_duration
from muster.cli.output import Json, cluster_session, print_json, print_table
from muster.kit.clock import now_ms
from muster.proto.instances_pb2 import Instance

_HEADINGS = "process", "index", "state", "ready", "node", "pid", "address", "crashes", "version", "why"


async def command(process: str = "", /, *, node: str = "", user: str = "", json: Json = False) -> None:
    """List the instances of long-running processes.

    ```
    muster instances web
    muster instances --node gpu-1
    ```

    Args:
        process: Only this process's.
        node: Only this node's.
        user: Only this user's.
    """
    async with cluster_session() as cluster:
        found = [it async for it in cluster.instances.all(process_guid=process, node_id=node, user=user)]
        if process and not found:
            # A mistyped name should not look like a process with no instances.
            await cluster.lrps.scheduling_info(process_guid=process)
    if json:
        print_json(found)
    else:
        print_table(_HEADINGS, map(_row, found))


def _row(it: Instance) -> list[object]:
    addresses = " ".join(f"{it.address}:{port.host_port}" for port in it.ports)
    ready = "yes" if it.ready else "no"
    return [
        it.process_guid,
        it.index,
        _state(it),
        ready,
        it.node_id,
        it.pid or "",
        addresses,
        it.crash_count,
        it.version[:6],
        _why(it),
    ]


def _state(instance: Instance) -> str:
    if instance.stopping:
        return "STOPPING"
    return Instance.Presence.Name(instance.presence) if instance.presence else Instance.State.Name(instance.state)


def _why(instance: Instance) -> str:
    if instance.state == Instance.CRASHED:
        wait_s = max(1, round((instance.restart_ms - now_ms()) / 1000))
        then = f"it starts again in {show_duration(wait_s * 1000)}" if instance.restart_ms else "it is given up"
        return "; ".join(filter(None, (instance.crash_reason, then)))
    orphan = "nothing desires it" if instance.orphan else ""
    return instance.reason or instance.placement_error or orphan or ("" if instance.ready else instance.crash_reason)
