"""Small documents, and the way between JSON and messages."""

import json

import orjson

from muster.bbs import json_form, reading
from muster.proto.bbs_pb2 import DesiredLRP

RUN = {"run": {"path": "/bin/serve", "user": "app", "suppress_log_output": False}}

# Valid, with every field, and spelled as BBS writes it. Each text of its run info holds SECRET.
SECRET = "s3cret"
_RUN = {"run": {"path": "/s3cret", "user": "s3cret", "suppress_log_output": False}}
_FILES = {"from": "https://example.com/s3cret", "to": "/s3cret"}
FULL = {
    "process_guid": "full",
    "domain": "lab",
    "rootfs": "docker://registry.example.com:5000/model#1.8",
    "instances": 2,
    "env": [{"name": "TOKEN", "value": SECRET}],
    "setup": {"download": {**_FILES, "cache_key": "", "user": SECRET}},
    "action": {"codependent": {"actions": [{"run": _RUN["run"] | {"resource_limits": {"nofile": 0}}}, _RUN]}},
    "deprecated_timeout_ns": 60,
    "monitor": {"timeout": {"action": _RUN, "timeout_ms": 500}},
    "disk_mb": 1024,
    "memory_mb": 512,
    "cpu_weight": 50,
    "privileged": True,
    "ports": [8080, 8443],
    "routes": {"http": [{"port": 8080, "hostnames": ["münchen.example.com"]}]},
    "log_source": SECRET,
    "log_guid": "logs",
    "metrics_guid": SECRET,
    "annotation": "a note",
    "egress_rules": [{"protocol": "tcp", "destinations": ["192.0.2.0/24"], "ports": [443], "log": False}],
    "modification_tag": {"epoch": "first", "index": 7},
    "cached_dependencies": [{"name": SECRET, **_FILES, "cache_key": "", "log_source": ""}],
    "legacy_download_user": SECRET,
    "trusted_system_certificates_path": "/s3cret",
    "volume_mounts": [{"driver": "nfs", "container_dir": "/s3cret", "mode": "r", "shared": None}],
    "network": {"properties": {"policy": SECRET}},
    "start_timeout_ms": 2**63 - 1,
    "placement_tags": ["gpu"],
    "max_pids": 100,
    "certificate_properties": {"organizational_unit": [SECRET]},
    "image_username": SECRET,
    "image_password": SECRET,
    "check_definition": {"checks": [{"http_check": {"port": 8080, "path": "/s3cret"}}], "log_source": ""},
    "image_layers": [{"url": SECRET, "destination_path": "/", "layer_type": "SHARED", "media_type": "TGZ"}],
    "metric_tags": {"source_id": {"static": SECRET}, "index": {"dynamic": "INDEX"}},
    "sidecars": [{"action": _RUN, "disk_mb": 0, "memory_mb": 64}],
    "log_rate_limit": {},
}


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
