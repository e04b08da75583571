"""The conventions that the kit relies on, for every collection in the schema."""

import base64
import json
import subprocess

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

from muster.kit import schema
from muster.proto import options_pb2
from tests.support.lab import MUSTER
from tools import generate

# In the rest, each service answers for its own part.
COLLECTIONS = [collection for collection in schema.collections().values() if collection.service != "each"]


def test_the_generated_files_are_current():
    fresh, on_disk = generate.generate(), generate.on_disk()
    assert [path for path in fresh.keys() | on_disk.keys() if fresh.get(path) != on_disk.get(path)] == [], "make proto"


@pytest.mark.parametrize("collection", COLLECTIONS, ids=lambda collection: collection.name)
def test_a_collection_is_listed_and_watched_as_the_contract_says(collection):
    listing, watch = collection.endpoints["list"], collection.endpoints["watch"]
    assert {"page_size", "page_token"} <= set(listing.request.DESCRIPTOR.fields_by_name)
    assert [field.name for field in listing.reply.DESCRIPTOR.fields][:3] == [
        collection.name,
        "next_page_token",
        "revision",
    ]
    assert {"after_revision", "wait_ms", "ids", "kinds"} <= set(watch.request.DESCRIPTOR.fields_by_name)
    assert [field.name for field in collection.event.DESCRIPTOR.fields][:3] == ["revision", "id", "kind"]
    assert collection.record is type(getattr(listing.reply(), collection.name).add())


def test_every_call_says_who_may_make_it_and_viewers_write_nothing():
    for endpoint in schema.endpoints():
        assert endpoint.method.GetOptions().HasExtension(options_pb2.allow), endpoint.name
        assert not (endpoint.writes and "viewer" in endpoint.roles), endpoint.name


def test_a_batch_is_one_list_answered_by_one_list():
    for endpoint in (endpoint for endpoint in schema.endpoints() if endpoint.batch):
        assert [(field.number, field.is_repeated) for field in endpoint.request.DESCRIPTOR.fields] == [(1, True)]
        assert [field.number for field in endpoint.reply.DESCRIPTOR.fields] == [1, 2]
        assert endpoint.has_revision


def test_muster_api_describes_every_subject_without_a_cluster(tmp_path):
    printed = subprocess.run([*MUSTER, "api", "--json"], capture_output=True, env={"HOME": tmp_path}, check=True)
    api, pool = json.loads(printed.stdout), descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(base64.b64decode(api["descriptor_set"])).file:
        pool.Add(file)
    described = {endpoint["subject"]: endpoint for endpoint in api["endpoints"]}
    assert described.keys() == {endpoint.subject for endpoint in schema.endpoints()}
    assert "locations" in pool.FindMessageTypeByName(described["muster.v1.objects.add"]["request"]).fields_by_name
    assert all(pool.FindMessageTypeByName(endpoint["response"]) for endpoint in described.values())
