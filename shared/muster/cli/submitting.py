"""The options that `muster run` and `muster shell` share, and the request that they make."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from muster.cli import asking
from muster.cli.asking import WHAT, WHERE, Amounts, For, Several
from muster.cli.durations import parse_duration_ms
from muster.cli.following import say
from muster.client import Cluster
from muster.errors import Invalid
from muster.proto.runs_pb2 import Process

HOW = Group.create_ordered("How")
Detach = Annotated[bool, Parameter(name=["--detach", "-d"], help="Print the job's id, and leave it running.")]
Ports = Annotated[
    Several,
    Parameter(help="Forward this port of 127.0.0.1 to the command's, as 8888 or OURS:THEIRS. May be repeated."),
]


@Parameter(name="*", group=WHERE)
@dataclass(frozen=True, kw_only=True)
class Place(Amounts):
    duration: Annotated[For, Parameter(group=WHAT)] = ""
    "Its time limit, such as 2h. By default the booking's end, or else the plan's limit."
    booking: str = ""
    "Run inside this booking of yours, waiting for its start. With no resources, take all of it."
    evictable: bool = False
    "Borrow whatever is idle, booked or not, and give it up when it is needed."
    model: Several = ()
    "Only GPUs of this model, such as a100. May be repeated."
    gpu_memory_mb: int = 0
    "Only GPUs with at least this much memory."
    device: Several = ()
    "Only these GPUs, such as 0,2."
    node: Several = ()
    "Only this node. May be repeated."
    label: Several = ()
    "Only nodes with this label, as NAME=VALUE. May be repeated."
    plan: str = ""
    "The plan, if not `default`."

    def fields(self) -> dict[str, Any]:
        """Return its part of `jobs.submit`."""
        devices = asking.read_devices(self.device)
        return {
            "resources": ({"gpu": len(devices)} if devices else {}) | self.resources(),
            "duration_ms": parse_duration_ms(self.duration) if self.duration else 0,
            "booking": self.booking,
            "evictable": self.evictable,
            "device_models": self.model,
            "device_memory_mb": self.gpu_memory_mb,
            "device_ids": devices,
            "node_ids": self.node,
            "labels": asking.read_pairs(self.label),
            "plan": self.plan,
        }


@Parameter(name="*", group=HOW)
@dataclass(frozen=True, kw_only=True)
class Setting:
    directory: Annotated[Path | None, Parameter(name="--dir")] = None
    "Where it runs on the node, or with --sync what is sent. By default the present directory."
    sync: bool = False
    "Run in a copy of the directory, less what .gitignore leaves out."
    image: str = ""
    "Run in a container of this image."

    async def process(self, cluster: Cluster, argv: Sequence[str]) -> Process:
        try:
            place = str((self.directory or Path()).absolute())
        except FileNotFoundError:
            fix = "Go to another, or name one with --dir."
            raise Invalid("the present directory has been deleted", fix=fix) from None
        if faulty := [text for text in (*argv, place, self.image) if not _is_text(text)]:
            raise Invalid(f"{os.fsencode(faulty[0])!r} is not UTF-8", fix="Rename it, or pass it in a file.")
        process = Process(argv=argv, directory=place, environment=_environment(), image=self.image)
        if self.sync:
            # Imported late, since few commands need it.
            from muster.cli.snapshots import upload

            process.snapshot = await upload(cluster, Path(place))
        return process


def _environment() -> dict[str, str]:
    environment = {}
    for name, value in os.environ.items():
        if name and _is_text(name + value):
            environment[name] = value
        else:
            say(f"leaving out the variable {name!r}, which is not UTF-8")
    return environment


def _is_text(text: str) -> bool:
    """Python keeps bytes that are not UTF-8 as lone surrogates."""
    return not re.search("[\ud800-\udfff]", text)
