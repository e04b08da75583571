"""The files through which an agent and a graph's worker talk, so that either can die and lose nothing that was said.

The agent writes a `Batch`, and then a turn for each of its orders. The worker takes one turn before each step, so
the agent can take back the steps that have not begun, even while a slow one holds the interpreter.
"""

import os
import struct
from pathlib import Path
from typing import TypeVar

from google.protobuf.message import Message

M = TypeVar("M", bound=Message)

FIRST_TURN, NEXT_TURN = b"!", b"+"
PATH_VARIABLE = "MUSTER_PYTHON_PATH"
PRINTED_BYTES, FAILURE_BYTES = 4096, 16384

_LENGTH = struct.Struct("<I")


class WorkerFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the agent: a `Batch`, and a FIFO of turns.
        self.batch = path / "batch"
        self.turns = path / "turns"
        # From the worker: an `Entry` for each step of the batch, and a FIFO with a byte after the last.
        self.journal = path / "journal"
        self.bell = path / "bell"
        # What the present step has printed.
        self.printed = path / "printed"
        # The worker's own folder, where it leaves each large result under its step's number.
        self.outbox = path / "outbox"

    def code(self, first_part: int) -> Path:
        return self.path / f"code-{first_part}"


def framed(message: Message) -> bytes:
    data = message.SerializeToString()
    return _LENGTH.pack(len(data)) + data


def read_frame(file: int, kind: type[M]) -> M:
    """Return the message at the start of a file."""
    size = int.from_bytes(os.pread(file, _LENGTH.size, 0), "little")
    return kind.FromString(os.pread(file, size, _LENGTH.size))


def unframe(data: bytes, kind: type[M]) -> tuple[list[M], int]:
    """Return the whole messages at the start of some bytes, and how many bytes they take."""
    messages, at = [], 0
    while (start := at + _LENGTH.size) <= len(data) and (end := start + _LENGTH.unpack_from(data, at)[0]) <= len(data):
        messages.append(kind.FromString(data[start:end]))
        at = end
    return messages, at


def take_printed(file: int) -> str:
    """Return the end of what has been printed, and empty the file."""
    if not (size := os.lseek(file, 0, os.SEEK_END)):
        return ""
    data = os.pread(file, PRINTED_BYTES, max(0, size - PRINTED_BYTES))
    os.ftruncate(file, 0)
    return ending_of(data.decode(errors="replace"), PRINTED_BYTES)


def ending_of(text: str, most_bytes: int) -> str:
    return text.encode(errors="backslashreplace")[-most_bytes:].decode(errors="ignore")
