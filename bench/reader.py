"""FileReader beside Python's `open` on a local file, and beside fsspec over http."""

import asyncio
import random
import time
import zlib
from functools import partial

import fsspec

from bench.report import Row
from bench.timing import alternate, scratch
from muster.reader import FileReader
from tests.reader.model import KIB, MIB, content
from tests.reader.servers import Web

SIZE = 64 * MIB
# Within a quarter of the time that `open` takes.
NEAR = 0.8


def in_pieces(size, file):
    total = 0
    while data := file.read(size):
        total += len(data)
    return total


def by_lines(file):
    return sum(map(len, file))


def at_random(count, file):
    places, check = random.Random(0), 0
    for _ in range(count):
        file.seek(places.randrange(SIZE))
        check = zlib.crc32(file.read(100), check)
    return check


LOCAL = {
    "Read a file 100 bytes at a time": partial(in_pieces, 100),
    "Read a file 4 KiB at a time": partial(in_pieces, 4 * KIB),
    "Read a file 1 MiB at a time": partial(in_pieces, MIB),
    "Read a file by lines": by_lines,
    "Read a file whole": lambda file: len(file.read()),
    "20,000 small reads of a file, at random": partial(at_random, 20_000),
}


async def compare(title, work, ours, peer, theirs, goal, expected):
    async def timed(opener):
        began = time.perf_counter()
        with opener() as file:
            assert work(file) == expected
        return (time.perf_counter() - began) * 1000

    times = await alternate({"ours": partial(timed, ours), "theirs": partial(timed, theirs)})
    return Row(title, "ms", times["ours"], peer, times["theirs"], goal, less_is_better=True)


async def measure():
    with scratch() as folder, Web.running() as web:
        (path := folder / "data").write_bytes(data := content(SIZE))
        plain, url = partial(path.open, "rb"), web.put(data)

        def truth(work):
            with plain() as file:
                return work(file)

        rows = [
            await compare(title, work, partial(FileReader, path), "open", plain, NEAR, truth(work))
            for title, work in LOCAL.items()
        ]
        seeks, remote = partial(at_random, 100), fsspec.filesystem("http")
        for peer, cache, goal in ("fsspec", {}, 2), ("fsspec without its cache", {"cache_type": "none"}, None):
            theirs = partial(remote.open, url, size=SIZE, **cache)
            title = "100 small reads over http, at random"
            rows.append(await compare(title, seeks, partial(FileReader, url), peer, theirs, goal, truth(seeks)))
    return rows


def run():
    return asyncio.run(measure())
