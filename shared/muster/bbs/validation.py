"""BBS's rules, with its messages in its order. The entry points, `DESIRED_LRP` and its kin, are at the end."""

import re
from collections.abc import Sequence

from muster.bbs import Document
from muster.bbs.addresses import destination_problem, is_url_with_scheme
from muster.bbs.faults import Fault, inside, invalid_field
from muster.bbs.reading import MOST_DEPTH, too_deep
from muster.bbs.rules import (
    Rule,
    absent,
    at_least,
    each,
    fault,
    headed,
    in_order,
    needs,
    one_of,
    part,
    present,
    refuse,
    required,
)

MOST_ANNOTATION_BYTES = 10 * 1024
MOST_ROUTE_BYTES = 128 * 1024

# Actions

_CHECKSUM = in_order(
    needs("checksum_algorithm", given="checksum_value", name="checksum algorithm"),
    needs("checksum_value", given="checksum_algorithm", name="checksum value"),
    refuse(
        "checksum_algorithm",
        "must be one of md5, sha1, sha256",
        name="invalid algorithm",
        when=lambda it: (
            it.get("checksum_value") and it.get("checksum_algorithm", "").lower() not in ("", "md5", "sha1", "sha256")
        ),
    ),
)


def _action(action: Document) -> Sequence[Fault]:
    for kind, rule in ACTION_KINDS.items():
        if kind in action:
            return inside(faults, kind) if (faults := rule(action[kind])) else ()
    return fault("", f"must have one of {', '.join(ACTION_KINDS)}", name="inner-action")


def _children(actions: list[Document | None]) -> Sequence[Fault]:
    faults: list[Fault] = []
    for index, child in enumerate(actions):
        found = fault("", "must be an action", name=f"action at index {index}") if child is None else _action(child)
        faults += inside(found, index) if found else ()
    return faults


_WRAPPER = in_order(present("action"), part("action", _action))
_GROUP = in_order(required("actions", "must hold at least one action"), part("actions", _children))
# In the order of their field numbers: of several, the first counts.
ACTION_KINDS = {
    "download": in_order(required("from"), required("to"), required("user"), _CHECKSUM),
    "upload": in_order(required("to"), required("from"), required("user")),
    "run": in_order(required("path"), required("user")),
    "timeout": in_order(_WRAPPER, at_least(1, "timeout_ms")),
    "emit_progress": _WRAPPER,
    "try": _WRAPPER,
    "parallel": _GROUP,
    "serial": _GROUP,
    "codependent": _GROUP,
}
_MAIN_ACTION = in_order(present("action", says="invalid action type"), headed("action", part("action", _action)))

# Egress rules

_NOT_FOR_PROTOCOL = "does not go with this protocol"
_PORT_RANGE = in_order(
    at_least(1, "start", name="port_range"),
    at_least(1, "end", name="port_range"),
    refuse(
        "", "must not start after its end", name="port_range", when=lambda it: it.get("start", 0) > it.get("end", 0)
    ),
)
# By whether the rule has a list of ports, and whether it has a range.
_PORTS: dict[tuple[bool, bool], Rule] = {
    (False, False): lambda _: fault(
        "", "needs ports or port_range", says="Missing required field: ports or port_range"
    ),
    (True, True): lambda _: fault("port_range", "cannot go with ports", says="Invalid: ports and port_range provided"),
    (False, True): part("port_range", _PORT_RANGE),
    (True, False): in_order(
        required("ports", "must hold at least one port"),
        each("ports", refuse("", "must be at least 1", name="ports", when=lambda port: not port)),
    ),
}
_WITH_PORTS = in_order(lambda it: _PORTS["ports" in it, "port_range" in it](it), absent("icmp_info", _NOT_FOR_PROTOCOL))
_WITHOUT_PORTS = in_order(absent("port_range", _NOT_FOR_PROTOCOL), absent("ports", _NOT_FOR_PROTOCOL))
_PROTOCOLS = {
    "tcp": _WITH_PORTS,
    "udp": _WITH_PORTS,
    "icmp": in_order(_WITHOUT_PORTS, present("icmp_info")),
    "all": in_order(_WITHOUT_PORTS, absent("icmp_info", _NOT_FOR_PROTOCOL)),
}
_KNOWN_PROTOCOL = one_of("protocol", *_PROTOCOLS)


def _destinations(rule: Document) -> Sequence[Fault]:
    if not (entries := rule.get("destinations")):
        return fault("destinations", "must hold an address", name="destinations [ Must have at least 1 destination ]")
    reasons = {index: reason for index, entry in enumerate(entries) if (reason := destination_problem(entry))}
    if not reasons:
        return ()
    # BBS has one message for them all, and people want the place of each.
    advice = "must be an IP address, a CIDR block, or a range written lowest-highest"
    together = Fault((), "", invalid_field(f"destinations [ {', '.join(reasons.values())} ]"))
    return [together, *(Fault(("destinations", index), advice) for index in reasons)]


_EGRESS_RULE = in_order(lambda it: _PROTOCOLS.get(it.get("protocol"), _KNOWN_PROTOCOL)(it), _destinations)

# Other parts

_CACHED_DEPENDENCY = in_order(required("from"), required("to"), _CHECKSUM)


def _is_exclusive(layer: Document) -> bool:
    return layer.get("layer_type") == "EXCLUSIVE"


def _has_algorithm(layer: Document) -> bool:
    return layer.get("digest_algorithm") not in (None, "DigestAlgorithmInvalid")


_DIGEST_ALGORITHM = "must be one of SHA256, SHA512"
_IMAGE_LAYER = in_order(
    required("url"),
    required("destination_path"),
    one_of("layer_type", "SHARED", "EXCLUSIVE"),
    one_of("media_type", "TGZ", "TAR", "ZIP"),
    refuse(
        "digest_algorithm",
        _DIGEST_ALGORITHM,
        when=lambda it: not _has_algorithm(it) and (it.get("digest_value") or _is_exclusive(it)),
    ),
    refuse(
        "digest_value",
        "is required with digest_algorithm, and in an EXCLUSIVE layer",
        when=lambda it: not it.get("digest_value") and (_has_algorithm(it) or _is_exclusive(it)),
    ),
    refuse(
        "digest_algorithm",
        _DIGEST_ALGORITHM,
        when=lambda it: it.get("digest_value") and it.get("digest_algorithm") not in ("SHA256", "SHA512"),
    ),
)


def _metric_tag(tag: Document) -> Sequence[Fault]:
    if bool(tag.get("static")) != (tag.get("dynamic") in ("INDEX", "INSTANCE_GUID")):
        return ()
    advice = "must have either a static text, or dynamic set to INDEX or INSTANCE_GUID"
    return fault("", advice, name="static") + fault("", advice, name="dynamic")


def _source_id_differs(lrp: Document) -> bool:
    tags, guid = lrp.get("metric_tags"), lrp.get("metrics_guid")
    return bool(tags and guid and tags.get("source_id", {}).get("static") != guid)


_METRIC_TAGS = in_order(
    each("metric_tags", _metric_tag),
    refuse(
        "metric_tags",
        "must have a source_id whose static text equals metrics_guid",
        name="source_id should match metrics_guid",
        when=_source_id_differs,
    ),
)
_SIDECAR = in_order(_MAIN_ACTION, at_least(0, "memory_mb"), at_least(0, "disk_mb"))
_VOLUME_MOUNT = in_order(
    required("driver", says="invalid volume_mount driver"),
    one_of("mode", "r", "rw", says="invalid volume_mount mode"),
    part("shared", required("volume_id", says="invalid volume_mount volume id")),
)
_CHECK_PORT = refuse("port", "must be from 1 to 65535", when=lambda it: not 1 <= it.get("port", 0) <= 65535)
_CHECK = in_order(part("tcp_check", _CHECK_PORT), part("http_check", _CHECK_PORT))


def _check(check: Document) -> Sequence[Fault]:
    if ("tcp_check" in check) != ("http_check" in check):
        return _CHECK(check)
    return fault("", "must have either tcp_check or http_check", name="check" if check else "port")


# Whole documents

_GUID = re.compile(r"[A-Za-z0-9_-]+")
_KEY = in_order(
    required("domain"),
    refuse(
        "process_guid",
        "must be one or more letters, digits, _ or -",
        when=lambda it: not _GUID.fullmatch(it.get("process_guid", "")),
    ),
)
_URL = "must be a URL with a scheme, such as preloaded:host or docker:///nginx"
_ROOTFS = refuse("rootfs", _URL, when=lambda it: not is_url_with_scheme(it.get("rootfs", "")))
_ANNOTATION = refuse(
    "annotation",
    f"must be at most {MOST_ANNOTATION_BYTES:,} bytes",
    when=lambda it: len(it.get("annotation", "").encode()) > MOST_ANNOTATION_BYTES,
)


def _routes(document: Document) -> Sequence[Fault]:
    texts = (document.get("routes") or {}).values()
    if b"null" in texts:
        return fault("routes", "must not have a group that is null")
    if sum(map(len, texts)) > MOST_ROUTE_BYTES:
        return fault("routes", f"must be at most {MOST_ROUTE_BYTES:,} bytes in all")
    return ()


RUN_INFO = in_order(
    _KEY,
    headed("setup", part("setup", _action)),
    _MAIN_ACTION,
    headed("monitor", part("monitor", _action)),
    each("env", required("name", says="invalid field: name cannot be blank")),
    each("egress_rules", headed("egress_rules", _EGRESS_RULE)),
    refuse("cpu_weight", "must be at most 100", when=lambda it: it.get("cpu_weight", 0) > 100),
    each("cached_dependencies", headed("cached_dependency", _CACHED_DEPENDENCY)),
    each("image_layers", headed("image_layer", _IMAGE_LAYER)),
    refuse(
        "legacy_download_user",
        "is required with an EXCLUSIVE image layer",
        when=lambda it: not it.get("legacy_download_user") and any(map(_is_exclusive, it.get("image_layers", ()))),
    ),
    headed("metric_tags", _METRIC_TAGS),
    headed("sidecars", each("sidecars", _SIDECAR)),
    each("volume_mounts", _VOLUME_MOUNT),
    needs("image_username", given="image_password"),
    needs("image_password", given="image_username"),
    headed("check_definition", part("check_definition", each("checks", _check))),
    part("log_rate_limit", at_least(-1, "bytes_per_second", name="log_rate_limit")),
)
DESIRED_LRP = in_order(
    required("domain"),
    required("rootfs", _URL),
    _ROOTFS,
    at_least(0, "instances"),
    at_least(0, "memory_mb"),
    at_least(0, "disk_mb"),
    part("log_rate_limit", at_least(-1, "bytes_per_second", name="log_rate_limit_bytes_per_second")),
    _ANNOTATION,
    at_least(0, "max_pids"),
    _routes,
    RUN_INFO,
)
SCHEDULING_INFO = in_order(
    _KEY,
    _ROOTFS,
    at_least(0, "memory_mb"),
    at_least(0, "disk_mb"),
    at_least(0, "max_pids"),
    _routes,
    at_least(0, "instances"),
    _ANNOTATION,
)
UPDATE = in_order(at_least(0, "instances"), _ANNOTATION, _routes)


def require_shallow(lrp: Document) -> None:
    """Refuse actions that nest past Muster's limit. BBS has none, but protobuf's decoders do."""
    level = [lrp.get("setup"), lrp.get("action"), lrp.get("monitor")]
    level += [sidecar.get("action") for sidecar in lrp.get("sidecars", ())]
    for _ in range(MOST_DEPTH):
        bodies = [body for action in level if action for body in action.values()]
        level = [child for it in bodies for child in ([it["action"]] if "action" in it else it.get("actions", ()))]
        if not level:
            return
    raise too_deep()
