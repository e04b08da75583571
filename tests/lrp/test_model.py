"""Encodings, downgrades, the two halves, the metrics guid and updates."""

import pytest

from muster.bbs import changes, halves, versions
from muster.errors import TooLarge
from muster.kit.schema import option
from muster.proto import options_pb2
from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPRunInfo, DesiredLRPUpdate, ModificationTag
from tests.lrp.samples import FULL, RUN, as_json, as_message, web

SHARED = {"name": "s", "url": "http://s", "destination_path": "/s", "layer_type": "SHARED"}
EXCLUSIVE = {**SHARED, "name": "e", "layer_type": "EXCLUSIVE", "digest_algorithm": "SHA512", "digest_value": "f"}
FROM_SHARED = {"from": "http://s", "to": "/s", "cache_key": "http://s"}
FROM_EXCLUSIVE = FROM_SHARED | {"cache_key": "sha512:f", "checksum_algorithm": "sha512", "checksum_value": "f"}


def group(kind, *actions):
    return {kind: {"actions": list(actions)}}


def downgrade(version, **fields):
    return versions.downgraded(as_message(web(**fields)), version)


def test_every_field_survives_protobuf():
    lrp = as_message(FULL)
    assert len(lrp.ListFields()) == len(DesiredLRP.DESCRIPTOR.fields)
    assert as_json(DesiredLRP.FromString(lrp.SerializeToString())) == FULL


def test_ports_are_unpacked_and_routes_are_compact_text_in_the_order_given():
    lrp = as_message({"ports": [1, 2], "routes": {"g": {"b": "é", "a": 1}}})
    assert lrp.SerializeToString().startswith(b"\x70\x01\x70\x02")
    assert lrp.routes.routes["g"] == '{"b":"é","a":1}'.encode()


def test_each_message_writes_emptiness_as_bbs_does():
    lrp = DesiredLRP()
    assert (as_json(lrp)["env"], "routes" in as_json(lrp)) == (None, False)
    assert as_json(as_message({"routes": {}}))["routes"] == {}
    assert as_json(halves.scheduling_info(lrp))["routes"] is None
    assert as_json(halves.run_info(lrp, 0))["env"] == []
    assert as_json(as_message({"instances": 0, "annotation": None}, DesiredLRPUpdate)) == {"instances": 0}


@pytest.mark.parametrize("text", [b"", b"{", b"\xff", b'1,"x":2', b"NaN", b"[" * 1000 + b"]" * 1000])
def test_a_route_that_json_cannot_carry_is_written_as_a_string(text):
    written = as_json(DesiredLRP(routes={"routes": {"g": text}}))
    assert written["routes"] == {"g": text.decode(errors="backslashreplace")}


def test_an_enum_number_without_a_name_is_written_as_its_digits():
    assert as_json(DesiredLRP(metric_tags={"t": {"dynamic": 7}}))["metric_tags"] == {"t": {"dynamic": "7"}}


def test_version_3_changes_nothing():
    assert versions.downgraded(as_message(FULL), 3) == as_message(FULL)


@pytest.mark.parametrize("version", [2, 1])
def test_image_layers_become_dependencies_and_downloads(version):
    fields = {"legacy_download_user": "u", "cached_dependencies": [{"name": "old"}]}
    downloads = group("parallel", {"download": {"artifact": "e", "user": "u", **FROM_EXCLUSIVE}})
    expected = fields | {"cached_dependencies": [{"name": "s", **FROM_SHARED}, {"name": "old"}]}
    layers = [EXCLUSIVE, SHARED]
    assert downgrade(version, image_layers=layers, **fields) == as_message(web(setup=downloads, **expected))
    assert downgrade(version, image_layers=layers, setup=RUN, **fields) == as_message(
        web(setup=group("serial", downloads, RUN), **expected)
    )


@pytest.mark.parametrize("setup", [[], [RUN]])
def test_version_0_downloads_dependencies_without_checksums(setup):
    dependency = {"name": "d", "log_source": "l", **FROM_EXCLUSIVE}
    download = {"download": {"artifact": "d", "log_source": "l", **FROM_SHARED, "cache_key": "sha512:f"}}
    older = downgrade(0, cached_dependencies=[dependency], setup=next(iter(setup), None))
    assert older == as_message(web(setup=group("serial", group("parallel", download), *setup)))


def test_version_0_reaches_every_timeout_but_a_sidecars_and_keeps_the_wrappers():
    def action(inner=0, outer=0):
        inside = {"timeout": {"action": RUN, "timeout_ms": 2, "timeout": inner}}
        outside = {"timeout": {"action": group("serial", inside), "timeout_ms": 2**62, "timeout": outer}}
        return {"try": {"action": {"emit_progress": {"action": outside}}}}

    fields = {"sidecars": [{"action": action()}]}
    assert downgrade(0, monitor=action(), **fields) == as_message(web(monitor=action(2_000_000, 2**63 - 1), **fields))


@pytest.mark.parametrize(("ms", "s"), [(1999, 1), (-1000, 0), (4_294_972_296, 4_294_972), (2**62, 2**32 - 1)])
def test_version_0_divides_the_start_timeout_and_then_clamps_it(ms, s):
    assert downgrade(0, start_timeout_ms=ms).deprecated_start_timeout_s == s


def test_a_downgrade_that_would_swell_past_a_message_is_refused():
    with pytest.raises(TooLarge, match="1 MiB"):
        downgrade(0, legacy_download_user="u" * 10_000, cached_dependencies=[{}] * 200)


def test_a_split_lists_each_mounts_driver_and_inlines_the_key():
    lrp = as_message(web(volume_mounts=[{"driver": name} for name in "aba"]))
    written = as_json(halves.scheduling_info(lrp))
    assert written["volume_placement"] == {"driver_names": ["a", "b", "a"]}
    assert (written["process_guid"], written["rootfs"], written["epoch"]) == ("web", "preloaded:host", "")


def test_joining_restores_every_field():
    lrp = as_message(FULL)
    assert halves.joined(halves.scheduling_info(lrp), halves.run_info(lrp, 1)) == lrp


def test_exactly_the_run_info_is_private():
    fields = DesiredLRP.DESCRIPTOR.fields
    private = {field.name for field in fields if option(field, options_pb2.privacy) == options_pb2.PRIVATE}
    assert private == set(DesiredLRPRunInfo.DESCRIPTOR.fields_by_name) - {"desired_lrp_key", "created_at"}


@pytest.mark.parametrize(
    ("guid", "tag", "new_guid", "new_tag"),
    [
        ("", None, "", None),
        ("g", None, "g", {"static": "g"}),
        ("", {"static": "t"}, "t", {"static": "t"}),
        ("g", {"static": "t"}, "g", {"static": "t"}),
        ("", {"dynamic": "INDEX"}, "", {"dynamic": "INDEX"}),
    ],
)
def test_the_metrics_guid_and_its_tag_fill_each_other_in(guid, tag, new_guid, new_tag):
    def lrp(guid, tag):
        return as_message({"metrics_guid": guid, "metric_tags": tag and {"source_id": tag}})

    assert changes.with_metrics_guid(lrp(guid, tag)) == lrp(new_guid, new_tag)


@pytest.mark.parametrize("update", [{}, {"instances": 0}, {"annotation": ""}, {"routes": {}}, {"routes": {"tcp": 1}}])
def test_an_update_replaces_what_it_names_and_moves_the_tag(update):
    after = changes.updated(as_message(FULL), as_message(update, DesiredLRPUpdate), lambda: "new")
    assert as_json(after) == FULL | update | {"modification_tag": {"epoch": "first", "index": 8}}


def test_the_last_index_is_followed_by_a_new_epoch():
    before = as_message(FULL)
    before.modification_tag.index = 2**32 - 1
    assert changes.updated(before, DesiredLRPUpdate(), lambda: "new").modification_tag == ModificationTag(epoch="new")


@pytest.mark.parametrize(
    ("routes", "name", "is_updated"),
    [
        pytest.param(None, "g", False, id="no routes in the update"),
        pytest.param({"g": {"a": 1, "b": 2}, "h": 1}, "g", False, id="the same text"),
        pytest.param({"g": {"b": 2, "a": 1}}, "g", True, id="another key order"),
        pytest.param({}, "g", True, id="dropped"),
        pytest.param({"h": 1}, "h", True, id="added"),
        pytest.param({}, "h", True, id="on neither side"),
    ],
)
def test_whether_a_route_group_is_updated(routes, name, is_updated):
    before, update = as_message({"routes": {"g": {"a": 1, "b": 2}}}), as_message({"routes": routes}, DesiredLRPUpdate)
    assert changes.updates_route_group(before, update, name) == is_updated
