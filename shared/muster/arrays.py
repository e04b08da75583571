"""The tasks of an array. A set of them is a number, with one bit for each index."""

import re
from collections.abc import Iterable, Iterator

from muster.errors import Invalid, TooLarge

HIGHEST_INDEX = 100_000

_RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18})(?::([0-9]{1,18}))?)?")
_MOST_RANGES = 4096


def parse(text: str) -> tuple[int, int]:
    """Return the tasks of `0-199%16` or `1,5-9:2`, and how many may run at a time, or 0."""
    ranges, percent, at_a_time = "".join(text.split()).partition("%")
    if percent and not re.fullmatch(r"0*[1-9][0-9]{0,8}", at_a_time):
        raise _not_an_array("what follows % is not a count of 1 or more")
    if ranges.count(",") >= _MOST_RANGES:
        raise TooLarge("the array has over the limit of 4,096 ranges", fix="Split it.", fields=["array"])
    tasks = 0
    for part in ranges.split(","):
        if not (match := _RANGE.fullmatch(part)):
            raise _not_an_array(f"{part[:40]!r} is neither an index nor a range")
        first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
        if last < first or not step:
            raise _not_an_array(f"{part!r} does not go upwards")
        if last > HIGHEST_INDEX:
            fix = "Count from 0, and work larger numbers out from the index."
            raise TooLarge(f"the index {last} is over the limit of {HIGHEST_INDEX:,}", fix=fix, fields=["array"])
        tasks |= _every(min(step, HIGHEST_INDEX + 1), last - first) << first
    return tasks, int(at_a_time or 0)


def indices(tasks: int) -> Iterator[int]:
    """Yield them, lowest first."""
    return (match.start() for match in re.finditer("1", f"{tasks:b}"[::-1]))


def of(indices: Iterable[int]) -> int:
    chosen = set(indices)
    lowest = min(chosen, default=0)
    return sum(1 << index - lowest for index in chosen) << lowest


def show(tasks: int) -> str:
    """Return them as they could be typed."""
    spans = ((match.start(), match.end() - 1) for match in re.finditer("1+", f"{tasks:b}"[::-1]))
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)


def pack(tasks: int) -> bytes:
    return tasks.to_bytes((tasks.bit_length() + 7) // 8, "little")


def unpack(packed: bytes) -> int:
    return int.from_bytes(packed, "little")


def _every(step: int, last: int) -> int:
    tasks = 1
    while step <= last:
        tasks, step = tasks | tasks << step, 2 * step
    return tasks & (2 << last) - 1


def _not_an_array(problem: str) -> Invalid:
    return Invalid(f"in the array, {problem}", fix="Write it like 0-199, 0-199%16 or 1,5-9:2.", fields=["array"])
