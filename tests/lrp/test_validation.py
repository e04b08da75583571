"""Each of BBS's rules, with its messages in its order."""

import orjson
import pytest

from muster.bbs import addresses, faults, reading, validation
from muster.errors import Invalid, TooLarge
from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPSchedulingInfo, DesiredLRPUpdate
from tests.lrp.samples import FULL, RUN, nested, web

FILES = {"from": "a", "to": "b"}
LAYER = {"url": "u", "destination_path": "/", "layer_type": "SHARED", "media_type": "TGZ"}
RANGE = {"start": 1, "end": 1}


def read(document, message_type=DesiredLRP):
    return reading.read(message_type, orjson.dumps(document))


def said(document, rules=validation.DESIRED_LRP, message_type=DesiredLRP):
    """Return BBS's messages in one line, with `x` for `Invalid field: x` and the others in quotes."""
    found = rules(read(document, message_type))
    assert bool(found) == bool(faults.for_people(found))
    return ", ".join(
        error.removeprefix("Invalid field: ") if error.startswith("Invalid field: ") else repr(error)
        for error in faults.errors(found)
    )


@pytest.mark.parametrize(
    ("fields", "errors"),
    [
        ({}, ""),
        (FULL, ""),
        ({"domain": ""}, "domain, domain"),
        ({"domain": " "}, ""),
        ({"rootfs": ""}, "rootfs, rootfs"),
        ({"rootfs": "/no/scheme"}, "rootfs"),
        ({"disk_mb": -1, "max_pids": -1, "memory_mb": -1, "instances": -1}, "instances, memory_mb, disk_mb, max_pids"),
        ({"log_rate_limit": {"bytes_per_second": -1}}, ""),
        ({"log_rate_limit": {"bytes_per_second": -2}}, "log_rate_limit_bytes_per_second, log_rate_limit"),
        ({"annotation": "é" * 5120}, ""),
        ({"annotation": "é" * 5120 + "x"}, "annotation"),
        ({"routes": {"names do not count": "x" * 131_069, "b": 1}}, ""),
        ({"routes": {"a": "x" * 131_069, "b": 10}}, "routes"),
        ({"routes": {"a": None}}, "routes"),
        ({"process_guid": "web\n"}, "process_guid"),
        ({"process_guid": "wéb"}, "process_guid"),
        ({"action": None}, "'invalid action type'"),
        (
            {"monitor": {}, "action": {}, "setup": {}},
            "setup, inner-action, action, inner-action, monitor, inner-action",
        ),
        ({"env": [{"name": "A"}, {"value": "b"}]}, "'invalid field: name cannot be blank'"),
        ({"cpu_weight": 100}, ""),
        ({"cpu_weight": 101}, "cpu_weight"),
        ({"cached_dependencies": [None, FILES, {"to": "b"}]}, "cached_dependency, from, to, cached_dependency, from"),
        ({"cached_dependencies": [FILES | {"checksum_value": "0"}]}, "cached_dependency, checksum algorithm"),
        ({"image_layers": [{}]}, "image_layer, url, destination_path, layer_type, media_type"),
        ({"image_layers": [LAYER | {"digest_value": "0"}]}, "image_layer, digest_algorithm, digest_algorithm"),
        ({"image_layers": [LAYER | {"digest_algorithm": "SHA512"}]}, "image_layer, digest_value"),
        (
            {"image_layers": [LAYER | {"layer_type": "EXCLUSIVE"}]},
            "image_layer, digest_algorithm, digest_value, legacy_download_user",
        ),
        ({"metric_tags": {"a": {"dynamic": "unknown"}}}, "metric_tags, static, dynamic"),
        ({"metric_tags": {"a": {"static": "s", "dynamic": "INDEX"}}}, "metric_tags, static, dynamic"),
        ({"metrics_guid": "m"}, ""),
        (
            {"metrics_guid": "m", "metric_tags": {"a": {"static": "m"}}},
            "metric_tags, source_id should match metrics_guid",
        ),
        (
            {"sidecars": [{"disk_mb": -1, "memory_mb": -1}, {"action": {}}]},
            "sidecars, 'invalid action type', memory_mb, disk_mb, action, inner-action",
        ),
        (
            {"volume_mounts": [{"mode": "w", "shared": {}}]},
            "'invalid volume_mount driver', 'invalid volume_mount mode', 'invalid volume_mount volume id'",
        ),
        ({"image_password": "p"}, "image_username"),
        ({"image_username": "u"}, "image_password"),
        ({"check_definition": {"checks": [{"tcp_check": {"port": 65535}}]}}, ""),
        ({"check_definition": {"checks": [{"http_check": {"port": 65536}}, {}]}}, "check_definition, port, port"),
        ({"check_definition": {"checks": [{"tcp_check": {}, "http_check": {}}]}}, "check_definition, check"),
        ({"ports": [0, 70_000], "start_timeout_ms": -1}, ""),
    ],
)
def test_documents(fields, errors):
    assert said(web(**fields)) == errors


@pytest.mark.parametrize(
    ("action", "errors"),
    [
        ({"download": {}}, "from, to, user"),
        ({"download": FILES | {"user": "u", "checksum_algorithm": "md5"}}, "checksum value"),
        ({"download": FILES | {"user": "u", "checksum_algorithm": "SHA256", "checksum_value": "0"}}, ""),
        (
            {"download": FILES | {"user": "u", "checksum_algorithm": "sha512", "checksum_value": "0"}},
            "invalid algorithm",
        ),
        ({"upload": {}}, "to, from, user"),
        ({"run": {"env": [{}]}}, "path, user"),
        ({"timeout": {"timeout": 5}}, "action, timeout_ms"),
        ({"timeout": {"action": RUN, "timeout_ms": 1}}, ""),
        ({"try": {"action": {"emit_progress": {}}}}, "action"),
        ({"try": {"action": {}}}, "inner-action"),
        ({"parallel": {"actions": []}}, "actions"),
        ({"serial": {"actions": [RUN, None, {}]}}, "action at index 1, inner-action"),
        ({"codependent": {"actions": [{"run": {"path": "p"}}]}}, "user"),
        pytest.param({"serial": {}, **RUN}, "", id="the lowest field number counts"),
        pytest.param({"try": {}, "emit_progress": {"action": RUN}}, "", id="emit_progress comes before try"),
    ],
)
def test_actions(action, errors):
    assert said(web(setup=action)) == (errors and f"setup, {errors}")


@pytest.mark.parametrize(
    ("rule", "errors"),
    [
        ({"protocol": "tcp", "ports": [70_000]}, ""),
        ({"protocol": "udp", "port_range": RANGE}, ""),
        ({"protocol": "tcp", "icmp_info": {}}, "'Missing required field: ports or port_range', icmp_info"),
        ({"protocol": "tcp", "ports": [], "port_range": {}}, "'Invalid: ports and port_range provided'"),
        ({"protocol": "tcp", "ports": []}, "ports"),
        ({"protocol": "tcp", "ports": [0, 1, 0]}, "ports, ports"),
        ({"protocol": "tcp", "port_range": {}}, "port_range, port_range"),
        ({"protocol": "tcp", "port_range": {"start": 2, "end": 1}}, "port_range"),
        ({"protocol": "icmp", "icmp_info": {}}, ""),
        ({"protocol": "icmp", "ports": [], "port_range": RANGE}, "port_range, ports, icmp_info"),
        ({"protocol": "all", "ports": [1], "port_range": RANGE, "icmp_info": {}}, "port_range, ports, icmp_info"),
        ({"protocol": "TCP", "destinations": []}, "protocol, destinations [ Must have at least 1 destination ]"),
        (
            {"protocol": "all", "destinations": ["x", "::1", "::/129"]},
            "destinations [ Invalid IP, invalid CIDR address: ::/129 ]",
        ),
    ],
)
def test_egress_rules(rule, errors):
    assert said(web(egress_rules=[{"destinations": ["192.0.2.1"]} | rule])) == (errors and f"egress_rules, {errors}")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("192.0.2.1", "192.0.2.01"),
        ("::ffff:192.0.2.1", "fe80::1%eth0"),
        ("0.0.0.0", "[::1]"),
        ("192.0.2.1/0032", "192.0.2.1/33"),
        ("::ffff:192.0.2.1/128", "192.0.2.0/255.255.255.0"),
        ("::/0", "::/+1"),
        ("192.0.2.1-192.0.2.1", "192.9.9.1-192.0.2.1"),
        ("192.0.2.1-::ffff:192.0.2.9", "192.0.2.1-2001:db8::1"),
        ("::1-::2", "::1-192.0.2.1"),
    ],
)
def test_destinations(good, bad):
    assert addresses.destination_problem(good) is None
    assert addresses.destination_problem(bad) == (f"invalid CIDR address: {bad}" if "/" in bad else "Invalid IP")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("a:b#\n", "a:b#%zz"),
        ("a: b", "a:b?\n"),
        ("a+.-1:", "1a:b"),
        ("a:/b?%zz", "a:/b%zz"),
        ("a:%zz", "a://h/%z"),
        ("a://u:p@w@h", "a://ü@h"),
        ("a://h:", "a://h:x"),
        ("a://h:x:99999999", "a://h :1"),
        ("a://[::1]:80", "a://[::1"),
        ("a://[a]b]", "a://[::1]80"),
        ("a://ü%25%C3", "a://h%41"),
        ("a://[::1%25e%20%41]", "a://[::1%25e%C3]"),
    ],
)
def test_root_file_systems(good, bad):
    assert addresses.is_url_with_scheme(good)
    assert not addresses.is_url_with_scheme(bad)


def test_the_halves_and_updates_have_orders_of_their_own():
    bad = dict.fromkeys(["instances", "memory_mb", "disk_mb", "max_pids"], -1)
    bad |= {"routes": {"a": None}, "annotation": "x" * 10_241}
    assert said(bad, validation.SCHEDULING_INFO, DesiredLRPSchedulingInfo) == (
        "domain, process_guid, rootfs, memory_mb, disk_mb, max_pids, routes, instances, annotation"
    )
    assert said(bad, validation.UPDATE, DesiredLRPUpdate) == "instances, annotation, routes"


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        *(({"instances": wrong}, "instances") for wrong in (1.0, "1", True, 2**31)),
        ({"cpu_weight": -1}, "cpu_weight"),
        ({"privileged": 1}, "privileged"),
        ({"placement_tags": "gpu"}, "placement_tags"),
        ({"routes": []}, "routes"),
        *(({"image_layers": [{"layer_type": it}]}, "image_layers[0].layer_type") for it in ("shared", 1, None)),
        ({"metric_tags": {"a": {"dynamic": 1}}}, "metric_tags.a.dynamic"),
        *(({key: [None]}, f"{key}[0]") for key in ("env", "egress_rules", "image_layers", "sidecars", "volume_mounts")),
        ({"check_definition": {"checks": [None]}}, "check_definition.checks[0]"),
        ({"metric_tags": {"a": None}}, "metric_tags.a"),
    ],
)
def test_what_cannot_be_decoded_is_refused_by_its_place(fields, place):
    with pytest.raises(Invalid) as refused:
        read(web(**fields))
    assert refused.value.fields == [place]


def test_keys_match_in_any_case_and_unknown_keys_and_nulls_are_ignored():
    assert read({"Domain": "lab", "colour": 1, "instances": None, "setup": None}) == {"domain": "lab"}


@pytest.mark.parametrize("kind", ["try", "serial"])
@pytest.mark.parametrize("key", ["setup", "action", "monitor", "sidecars"])
def test_actions_nest_at_most_30_deep(key, kind):
    def document(depth):
        return read({key: [{"action": nested(depth, kind)}] if key == "sidecars" else nested(depth, kind)})

    validation.require_shallow(document(30))
    with pytest.raises(TooLarge, match="30"):
        validation.require_shallow(document(31))
