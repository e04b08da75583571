"""The parsers that we wrote, given mangled input. Each must answer or refuse, quickly and in little memory.

`make fuzz` runs this for longer, and from a new seed.
"""

import base64
import json
import multiprocessing
import os
import random
import resource
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

import psutil
import pytest

from muster import arrays
from muster.bbs import addresses, authored, json_form, reading, validation
from muster.cli.durations import parse_duration_ms, show_duration
from muster.cli.times import read_time
from muster.errors import MusterError
from muster.host.trio import read_hosts
from muster.kit import limits, pages, schema
from muster.kit.call import Call
from muster.kit.callers import NODE, Caller
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.store_pb2 import PageToken
from tests.lrp.samples import FULL, nested

SEED, ROUNDS = int(os.environ.get("FUZZ_SEED", 0)), int(os.environ.get("FUZZ_ROUNDS", 150))
# For one input: seconds of CPU time. For all: bytes beyond what the imports took.
MOST_S, MOST_BYTES = 3, 512 * limits.MIB
# What a message can carry, and what a command's argument can.
MESSAGE, ARGUMENT = limits.MESSAGE_BYTES, 128 * limits.KIB
SPLINTERS = [
    *"\0\r\n\t \"'\\%*>.,:;/-+@#?&!{}[]09aZé٣²\u2028\ufeff\U0001f600",
    "%2",
    "%25",
    "null",
    "1e999",
    "9" * 25,
    "\\ud800",
]
SUBMIT = next(endpoint for endpoint in schema.endpoints() if endpoint.name == "reservations.submit")


def subject(text):
    account = Caller(NODE, text).account
    assert not set(account) & set(".*> \t\r\n")
    assert Caller.of_account(account) == Caller(NODE, text)


def request(text):
    headers, _, body = text.encode().partition(b"\r\n\r\n")
    Call(SUBMIT, Caller(NODE, "n"), b"", len(body)).read(b"subject", headers, body)


def bbs_document(text):
    document = reading.read(DesiredLRP, text.encode())
    validation.require_shallow(document)
    validation.DESIRED_LRP(document)
    message = json_form.to_message(DesiredLRP, document)
    assert DesiredLRP.FromString(message.SerializeToString()) == message
    json_form.to_json(message)


def duration(text):
    duration_ms = parse_duration_ms(text)
    assert parse_duration_ms(show_duration(duration_ms)) == duration_ms


def array(text):
    tasks, _at_a_time = arrays.parse(text)
    assert arrays.unpack(arrays.pack(tasks)) == tasks


def page_token(text):
    assert pages._read_token(text, "nodes").collection == "nodes"


def time(text):
    read_time(text, datetime(2027, 1, 5, 12, tzinfo=UTC))


_TOKEN = base64.urlsafe_b64encode(PageToken(collection="nodes", revision=7, last_id="é").SerializeToString()).decode()
_BOOKING = {"id": "b", "arrival_ms": "1", "interpreter": "ANY", "stages": [{"resources": {"gpu": 1.5}, "count": 2}]}
_HEADERS = "NATS/1.0\r\nContent-Type: application/{}\r\nMuster-Request-Id: 1\r\n\r\n"
# The longest input, and right inputs to start from.
PARSERS = {
    subject: (limits.ID_BYTES, ["gpu-1.example.org", "a b*>%41"]),
    request: (MESSAGE, [_HEADERS.format("json") + json.dumps(_BOOKING), _HEADERS.format("protobuf") + "\n\1b"]),
    bbs_document: (MESSAGE, [json.dumps(FULL), json.dumps({"action": nested(30)})]),
    authored.understand: (2 * limits.KIB, ["name: web\nrun: &a [sh, -c, 'x']\nenv: {A: *a}\n", json.dumps(FULL)]),
    addresses.is_url_with_scheme: (MESSAGE, ["https://u:p@[fe80::1%25en0]:80/a%20b?q#f", "docker:///image#tag"]),
    addresses.destination_problem: (MESSAGE, ["192.0.2.0/24", "192.0.2.1-::ffff:192.0.2.9"]),
    duration: (ARGUMENT, ["2h30m", "1.5 days and 3 s", "P1DT2H30M"]),
    time: (ARGUMENT, ["fri 9:00 Europe/Berlin", "8 jan 9am", "2027-01-08T08:00Z", "in 2 hours"]),
    array: (65536, ["0-199%16", "1,5-9:2"]),
    page_token: (MESSAGE, [_TOKEN]),
    read_hosts: (ARGUMENT, ["a:4222,[::1]:4223,c.example.org:4222"]),
}


def mangled(text, longest, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice([0, 1, 1, 3, 20])
        piece = chance.choice(
            [text[start:end], chance.choice(SPLINTERS), text[chance.randrange(start + 1) : end][-80:]]
        )
        # A long run of one piece is what shows a parser that backtracks or recurses.
        repeats = chance.choices([0, 1, 2, 2000, longest // (len(piece) + 1)], [25, 60, 9, 4, 2])[0]
        text = (text[:start] + piece * repeats + text[end:])[:longest]
    return text


def fuzz(parse, longest, samples, rounds):
    """Run in a process of its own, and return what went wrong, if anything."""

    def too_slow(*_):
        raise TimeoutError(f"over {MOST_S} s")

    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MOST_BYTES, resource.RLIM_INFINITY))
    signal.signal(signal.SIGPROF, too_slow)
    chance = random.Random(SEED)
    for text in chain(samples, (mangled(chance.choice(samples), longest, chance) for _ in range(rounds))):
        signal.setitimer(signal.ITIMER_PROF, MOST_S)
        try:
            with suppress(*[MusterError] * (text not in samples)):
                parse(text)
        except Exception as error:
            return f"seed {SEED}: {error!r:.200} for {len(text):,} characters, {text[:200]!r} to {text[-60:]!r}"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def fuzz_apart(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(fuzz, *arguments).result()


@pytest.mark.parametrize("parse", PARSERS, ids=lambda parse: parse.__name__)
def test_a_parser_answers_or_refuses(parse):
    assert fuzz_apart(parse, *PARSERS[parse], ROUNDS) is None


def greedy(text):
    return bytes(2 * MOST_BYTES)


@pytest.mark.parametrize(("parse", "verdict"), [(int, "ValueError"), (greedy, "MemoryError")])
def test_a_parser_that_crashes_or_swells_is_caught(parse, verdict):
    assert verdict in fuzz_apart(parse, 100, ["1"], 100)
