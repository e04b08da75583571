import re
from datetime import datetime
from typing import Annotated

from cyclopts import Parameter

from muster.cli.output import Json, amounts, cluster_session, print_json, printable
from muster.errors import Invalid

_UNIT_MS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000}


async def command(
    *, duration: Annotated[str, Parameter(name="--for")], cpus: float = 0, gpus: int = 0, json: Json = False
) -> None:
    """Book capacity on one machine, from now.

    Args:
        duration: For how long, such as 10m or 2h30m.
        cpus: How many CPUs.
        gpus: How many GPUs.
    """
    resources = {name: amount for name, amount in (("cpu", cpus), ("gpu", gpus)) if amount}
    if not resources:
        raise Invalid("there is nothing to book", fix="Give --cpus or --gpus.")
    if not re.fullmatch(r"(\d{1,6}[dhms]){1,4}", duration):
        raise Invalid(f"{duration!r} is not a duration", fix="Write it like 10m or 2h30m.")
    duration_ms = sum(int(number) * _UNIT_MS[unit] for number, unit in re.findall(r"(\d+)(\w)", duration))
    async with cluster_session() as cluster:
        reply = await cluster.reservations.submit(
            stages=[{"resources": resources, "duration_ms": duration_ms}], slack_ms=0, earliest=True
        )
    if json:
        print_json(reply.reservation)
        return
    place = reply.reservation.allocations[0]
    start, end = (datetime.fromtimestamp(ms / 1000).astimezone() for ms in (place.start_ms, place.end_ms))
    print(f"Booked {amounts(resources)} on {printable(place.node_id)}, from {start:%F %T} to {end:%F %T %Z}.")
    print(f"id: {reply.reservation.id}")
