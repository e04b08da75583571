"""Finds the way through a valid document's actions."""

from collections.abc import Iterator
from typing import Any

from muster.proto.bbs_pb2 import Action, DesiredLRP, RunAction


def kind_of(action: Action) -> tuple[str, Any]:
    """Return the kind that counts, such as `run`, and its body."""
    field, body = action.ListFields()[0]
    return field.name.removesuffix("_action"), body


def runs_of(lrp: DesiredLRP) -> Iterator[RunAction]:
    waiting = [lrp.setup, lrp.action, lrp.monitor, *(sidecar.action for sidecar in lrp.sidecars)]
    while waiting:
        if (action := waiting.pop()).ListFields():
            kind, body = kind_of(action)
            if kind == "run":
                yield body
            waiting += [body.action] if hasattr(body, "action") else getattr(body, "actions", ())
