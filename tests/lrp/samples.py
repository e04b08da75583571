"""Small documents, and the way between JSON and messages."""

import json

import orjson

from muster.bbs import json_form, reading
from muster.proto.bbs_pb2 import DesiredLRP

RUN = {"run": {"path": "/bin/serve", "user": "app", "suppress_log_output": False}}


def web(**fields):
    """Return a valid document, with these fields changed."""
    return {"process_guid": "web", "domain": "lab", "rootfs": "preloaded:host", "action": RUN} | fields


def nested(depth, kind="try"):
    action = RUN
    for _ in range(depth - 1):
        action = {kind: {"action": action} if kind == "try" else {"actions": [action]}}
    return action


def as_message(document, message_type=DesiredLRP):
    return json_form.to_message(message_type, reading.read(message_type, orjson.dumps(document)))


def as_json(message):
    return json.loads(orjson.dumps(json_form.to_json(message)))
