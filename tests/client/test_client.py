"""The Python client, async and blocking."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import muster
from muster.context import Context
from muster.errors import AlreadyExists, Fenced, Invalid, MusterError, NotFound, TooLarge, Unavailable
from tests.support.lab import wait_until

PARTS = "nodes", "objects", "jobs"


@pytest.fixture
async def place(cluster, request):
    node = (await cluster.nodes.register(id=request.node.name, ttl_ms=600_000)).node
    return {"node_id": node.id, "incarnation": node.incarnation}


async def adds_received(cluster):
    _headers, stats = await cluster.bus.ask(b"$SRV.STATS.muster-objects", timeout_s=10)
    return next(found["num_requests"] for found in json.loads(stats)["endpoints"] if found["name"] == "objects-add")


async def test_concurrent_calls_travel_together_and_each_gets_its_own_results(cluster, place):
    before = await adds_received(cluster)
    batches = [[{"object_id": f"m{n}.{k}", **place} for k in range(n % 3)] for n in range(100)]
    batches[50][1]["incarnation"] = 0
    replies = await asyncio.gather(*(cluster.objects.add(locations=batch) for batch in batches))

    assert await adds_received(cluster) == before + 1
    expected = [["" if item["incarnation"] else "fenced" for item in batch] for batch in batches]
    assert [[result.error.code for result in reply.results] for reply in replies] == expected
    found = await asyncio.gather(*(cluster.objects.get(ids=[f"m{n}.0"]) for n in range(100)))
    assert [(reply.objects[0].id, len(reply.objects[0].locations)) for reply in found] == [
        (f"m{n}.0", min(n % 3, 1)) for n in range(100)
    ]


async def test_one_callers_mistake_or_cancellation_leaves_those_merged_with_it_alone(cluster):
    calls = [asyncio.create_task(cluster.objects.get(ids=ids)) for ids in (["a"], [""], ["b"], ["c"])]
    await asyncio.sleep(0)
    calls[2].cancel()
    first, faulty, cancelled, last = await asyncio.gather(*calls, return_exceptions=True)
    assert (first.objects[0].id, last.objects[0].id) == ("a", "c")
    assert (type(faulty), faulty.fields, type(cancelled)) == (Invalid, ["ids[0]"], asyncio.CancelledError)


async def test_a_call_past_the_limits_of_a_batch_or_a_message_is_split(cluster, place):
    ids = [f"{number:0256}" for number in range(4500)]
    reply = await cluster.objects.add(locations=[{"object_id": id, **place} for id in ids])
    assert (len(reply.results), any(result.HasField("error") for result in reply.results)) == (4500, False)
    assert [found.id async for found in cluster.objects.all(prefix="0")] == ids
    # Here it is the reply that would not fit.
    assert [found.id for found in (await cluster.objects.get(ids=ids[:3000])).objects if found.locations] == ids[:3000]


async def test_what_cannot_be_split_is_refused_before_it_is_sent(cluster):
    with pytest.raises(TooLarge, match="1 MiB"):
        await cluster.jobs.add(payload=bytes(2**20))
    with pytest.raises(TooLarge, match="1 MiB"):
        await cluster.keys.put_one("huge", bytes(2**20))
    assert cluster.bus.is_connected


@pytest.mark.parametrize("ids", ["abc", [5]], ids=["text for a list", "a number for text"])
async def test_arguments_of_the_wrong_type_are_invalid(cluster, ids):
    with pytest.raises(Invalid):
        await cluster.objects.get(ids=ids)


async def test_the_services_error_is_raised_as_its_own_class(cluster):
    with pytest.raises(NotFound) as failure:
        await cluster.nodes.get(id="nowhere")
    assert (failure.value.code, failure.value.fix) == ("not_found", "Register it first, with nodes.register.")


async def test_a_chosen_request_id_outlasts_the_connection(shared_lab):
    for _ in range(2):
        async with shared_lab.connect() as cluster:
            assert (await cluster.jobs.add(id="once", request_id="mine")).job.id == "once"
            with pytest.raises(AlreadyExists):
                await cluster.jobs.add(id="once")


async def test_a_service_that_is_down_costs_only_time_and_then_unavailable(lab):
    lab.start()
    async with lab.connect() as cluster:
        with pytest.raises(Unavailable, match=r"nodes\.list failed: its service is not running"):
            await cluster.with_timeout(0).nodes.list()
        waiting = asyncio.create_task(cluster.nodes.register(id="n"))
        await asyncio.to_thread(lab.start, "nodes")
        assert (await waiting).node.incarnation == 1


def test_the_blocking_twin_has_calls_errors_iterators_and_blocks_for_many_threads(shared_lab):
    others = set(threading.enumerate())
    with muster.connect_blocking(shared_lab.admin) as cluster:
        start = cluster.keys.watch().revision
        with ThreadPoolExecutor(8) as pool:
            revisions = list(pool.map(lambda n: cluster.keys.put_one(f"k{n:02}", b"%d" % n), range(20)))
        assert [key.value for key in cluster.keys.all()] == [b"%d" % n for n in range(20)]
        assert next(cluster.keys.events(start)).revision == min(revisions)
        with pytest.raises(NotFound):
            cluster.jobs.get(id="nowhere")
        with cluster.leases.hold("blocking") as held:
            assert cluster.leases.get(name="blocking").lease.token == held.token
        with pytest.raises(NotFound):
            cluster.leases.get(name="blocking")
    assert "muster client" not in [thread.name for thread in set(threading.enumerate()) - others]


def test_a_blocking_block_learns_that_its_lease_was_lost(shared_lab):
    def lose_lease():
        with muster.connect_blocking(shared_lab.admin) as cluster, cluster.leases.hold("lost") as held:
            cluster.leases.release(name="lost", token=held.token)
            wait_until(lambda: not held.is_held, "the loss")

    with pytest.raises(Fenced, match="was lost"):
        lose_lease()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_context_is_read_however_it_was_saved_and_finds_its_authority_beside_it(tmp_path, encoding):
    fields = {"description": "", "url": "a:1, b:2", "user": "ada", "password": "é", "ca": "/elsewhere/ada.ca.pem"}
    (tmp_path / "ada.json").write_text(json.dumps(fields, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    context = Context.read(tmp_path / "ada.json")
    assert (context.servers, context.password, context.ca) == (["a:1", "b:2"], "é", str(tmp_path / "ada.ca.pem"))
    assert "é" not in repr(context)


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "is not JSON"), ("[]", "has no url"), ('{"url": "u"}', "has no user")]
)
def test_a_faulty_context_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "faulty.json").write_text(text)
    with pytest.raises(MusterError, match=f"faulty.json {cause}"):
        Context.read(tmp_path / "faulty.json")
