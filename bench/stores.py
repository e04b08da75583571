"""Object locations beside etcd: durable writes and reads, through each way of calling."""

import asyncio

import orjson

from bench import etcd as peer
from bench.report import Row
from bench.timing import BATCH, IN_FLIGHT, alternate, fresh_ids, in_batches, rate, scratch, started
from muster.proto.common_pb2 import BatchReply
from muster.proto.objects_pb2 import Location, LocationBatch

PLACE = {"node_id": "bench-node", "incarnation": 1, "size": 1 << 20}
PROTOBUF = {"Content-Type": "application/protobuf"}


class EtcdSide:
    """Stores each location, serialised, under its object's id."""

    def __init__(self, etcd):
        self._etcd = etcd

    def _put(self, id):
        return peer.messages.PutRequest(key=id.encode(), value=Location(object_id=id, **PLACE).SerializeToString())

    async def add(self, id):
        assert (await self._etcd.put(self._put(id))).header.revision

    async def add_batch(self, ids):
        operations = [{"request_put": self._put(id)} for id in ids]
        assert (await self._etcd.txn(peer.messages.TxnRequest(success=operations))).succeeded

    async def get(self, id):
        assert (await self._etcd.range(peer.messages.RangeRequest(key=id.encode()))).kvs[0].value


class MusterSide:
    def __init__(self, cluster, connection):
        self._objects = cluster.objects
        self._nats = connection

    async def add(self, id):
        reply = await self._objects.add(locations=[{"object_id": id, **PLACE}])
        assert not reply.results[0].HasField("error")

    async def add_batch(self, ids):
        reply = await self._objects.add(locations=[{"object_id": id, **PLACE} for id in ids])
        assert sum(not result.HasField("error") for result in reply.results) == len(ids)

    async def get(self, id):
        assert (await self._objects.get(ids=[id])).objects[0].locations

    async def add_protobuf(self, id):
        body = LocationBatch(locations=[{"object_id": id, **PLACE}]).SerializeToString()
        answer = await self._nats.request("muster.v1.objects.add", body, timeout=10, headers=PROTOBUF)
        assert not BatchReply.FromString(answer.data).results[0].HasField("error")

    async def add_json(self, id):
        body = orjson.dumps({"locations": [{"object_id": id, **PLACE}]})
        answer = await self._nats.request("muster.v1.objects.add", body, timeout=10)
        assert orjson.loads(answer.data)["results"] == [{}]

    async def get_json(self, id):
        answer = await self._nats.request("muster.v1.objects.get", orjson.dumps({"ids": [id]}), timeout=10)
        assert orjson.loads(answer.data)["objects"][0]["locations"]


async def compare(ours, etcd):
    def writes(call, count=30_000, in_flight=IN_FLIGHT):
        return lambda: rate(call, fresh_ids(count), in_flight)

    single = await alternate(
        {
            "etcd": writes(etcd.add),
            "client": writes(ours.add),
            "protobuf": writes(ours.add_protobuf),
            "json": writes(ours.add_json),
        }
    )
    yield Row("`objects.add`, Python client", "/s", single["client"], "etcd", single["etcd"], 5)
    yield Row("`objects.add`, plain NATS client, protobuf", "/s", single["protobuf"], "etcd", single["etcd"], 1.2)
    yield Row("`objects.add`, plain NATS client, JSON", "/s", single["json"], "etcd", single["etcd"], 1.2)

    known = fresh_ids(30_000)
    for side in ours, etcd:
        await rate(side.add_batch, in_batches(known), 4)
    calls = {"etcd": etcd.get, "client": ours.get, "json": ours.get_json}
    read = await alternate({name: lambda call=call: rate(call, known, IN_FLIGHT) for name, call in calls.items()})
    yield Row("`objects.get`, Python client", "/s", read["client"], "etcd", read["etcd"], 5)
    yield Row("`objects.get`, plain NATS client, JSON", "/s", read["json"], "etcd", read["etcd"], 1.5)

    sides = {"etcd": etcd, "client": ours}
    batched = await alternate(
        {name: lambda side=side: rate(side.add_batch, in_batches(fresh_ids(51_200)), 8) for name, side in sides.items()}
    )
    yield Row("`objects.add`, batches of 128", "/s", batched["client"] * BATCH, "etcd", batched["etcd"] * BATCH, 2)

    alone = await alternate({name: writes(side.add, 1000, 1) for name, side in sides.items()})
    yield Row("`objects.add`, one at a time", "ms", 1000 / alone["client"], "etcd", 1000 / alone["etcd"], 1, True)


async def measure():
    with scratch() as folder, started(folder, "nodes", "objects") as lab:
        async with peer.running(folder / "etcd") as etcd, lab.connect() as cluster, lab.raw() as raw:
            await cluster.nodes.register(id=PLACE["node_id"], ttl_ms=86_400_000)
            return [row async for row in compare(MusterSide(cluster, raw.nats), EtcdSide(etcd))]


def run():
    return asyncio.run(measure())
