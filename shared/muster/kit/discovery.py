"""`$SRV.PING`, `INFO` and `STATS` (NATS's ADR-32), which is how `nats micro ls` finds a service."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import orjson

import muster
from muster.kit.bus import Bus


@dataclass(slots=True)
class Stats:
    requests: int = 0
    errors: int = 0
    # The code alone, since every user can read it.
    last_error: str = ""
    busy_ns: int = 0


class Discovery:
    def __init__(
        self,
        bus: Bus,
        service: str,
        stats: Mapping[str, Stats],
        is_current: Callable[[], bool],
        gauges: Callable[[], dict[str, str]],
    ) -> None:
        """`stats` is by subject."""
        self._bus = bus
        self._service = service
        self._stats = stats
        self._is_current = is_current
        self._gauges = gauges
        self._name, self._id = f"muster-{service}", uuid.uuid4().hex
        self._started = datetime.now(UTC)

    async def start(self) -> None:
        await self._bus.listen(
            {
                f"$SRV.{verb}{whom}": partial(self._answer, verb.lower())
                for verb in ("PING", "INFO", "STATS")
                for whom in ("", f".{self._name}", f".{self._name}.{self._id}")
            }
        )

    def _answer(self, verb: str, _subject: bytes, reply_to: bytes, _headers: bytes | None, _body: bytes) -> None:
        answer: dict[str, Any] = {
            "type": f"io.nats.micro.v1.{verb}_response",
            "name": self._name,
            "id": self._id,
            "version": muster.__version__,
            "metadata": {},
        }
        if verb == "info":
            endpoints: list[Any] = [_endpoint(subject) | {"metadata": {}} for subject in self._stats]
            answer |= {"description": f"Muster's {self._service} service", "endpoints": endpoints}
        elif verb == "stats":
            endpoints = [_endpoint(subject) | _counts(stats) for subject, stats in self._stats.items()]
            answer |= {"started": self._started, "endpoints": endpoints, "metadata": self._gauges()}
        # Clients leave a host on which no service answers, so one that may have been deposed keeps quiet.
        if reply_to and self._is_current():
            self._bus.send(reply_to, orjson.dumps(answer, option=orjson.OPT_UTC_Z))


def _endpoint(subject: str) -> dict[str, Any]:
    # No queue group: two copies of a service would split the requests between two stores.
    return {"name": "-".join(subject.split(".")[-2:]), "subject": subject, "queue_group": ""}


def _counts(stats: Stats) -> dict[str, Any]:
    return {
        "num_requests": stats.requests,
        "num_errors": stats.errors,
        "last_error": stats.last_error,
        "processing_time": stats.busy_ns,
        "average_processing_time": stats.busy_ns // max(stats.requests, 1),
    }
