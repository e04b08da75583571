"""Validating DesiredLRP documents through the bus, one to a request."""

import uvloop

from bench.report import Row
from bench.timing import alternate, rate, scratch, started
from tests.lrp.samples import FULL, as_message, web

REQUESTS = 10_000
IN_FLIGHT = 64


def run() -> list[Row]:
    with scratch() as folder, started(folder, "lrp") as lab:
        return uvloop.run(_measure(lab))


async def _measure(lab):
    # Half have every field, and half are faulty.
    faulty = {"instances": -1, "action": {"serial": {"actions": [{"run": {"path": "/bin/serve"}}]}}}
    documents = [FULL, FULL | faulty, web(), web(**faulty)]
    async with lab.connect() as cluster:

        async def validate(case):
            document, valid = case
            assert (await cluster.lrps.validate(desired_lrp=document)).valid == valid

        def side(encode):
            cases = [(encode(document), index % 2 == 0) for index, document in enumerate(documents)]
            return lambda: rate(validate, cases * (REQUESTS // len(cases)), IN_FLIGHT)

        rates = await alternate({"JSON": side(dict), "protobuf": side(as_message)})
    return [Row(f"Validate a DesiredLRP in {encoding}", "/s", ours, goal=5000) for encoding, ours in rates.items()]
