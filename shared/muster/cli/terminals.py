"""Joins our terminal to a command's."""

import asyncio
import os
import re
import secrets
import signal
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from muster.cli.following import Follower
from muster.cli.threads import in_own_thread
from muster.errors import Busy, Conflict, Unavailable
from muster.proto.runs_pb2 import TerminalSize

_KEYS = 4096
_PAUSE_S = 0.05
_END_OF_FILE = b"\x04"
# As in ssh: Enter, a tilde and a full stop.
_DETACH = re.compile(rb"\r~\.")


class Detached(Exception):
    """The user has asked to leave the command running."""


def present_size() -> TerminalSize:
    """Ask the terminal itself, since LINES and COLUMNS do not follow it."""
    rows, columns = termios.tcgetwinsize(0) if os.isatty(0) else (0, 0)
    return TerminalSize(rows=rows or 24, columns=columns or 80)


async def pass_keys(follower: Follower) -> None:
    """Until the command has started, our terminal is as it was, so Ctrl-C still works."""
    await follower.until(lambda job: job.pid)
    recent, is_terminal = b"\r", os.isatty(0)
    with _raw():
        while keys := await in_own_thread(partial(os.read, 0, _KEYS)):
            if is_terminal and _DETACH.search(recent := recent[-2:] + keys):
                raise Detached
            await _type(follower, keys)
        # A terminal that has closed leaves the command running, while a script's end is its end.
        if not is_terminal:
            await _type(follower, _END_OF_FILE)
        await follower.finished()


async def pass_sizes(follower: Follower) -> None:
    resized = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, resized.set)
    await follower.until(lambda job: job.pid)
    while True:
        resized.clear()
        with suppress(Busy, Conflict, Unavailable):
            await follower.cluster.jobs.write_input(id=follower.job.id, terminal=present_size())
        await resized.wait()


async def _type(follower: Follower, keys: bytes) -> None:
    token = secrets.token_hex(8)
    while keys and not follower.job.finished_ms:
        with suppress(Busy, Conflict, Unavailable):
            taken = await follower.cluster.jobs.write_input(id=follower.job.id, keys=keys, token=token)
            keys, token = keys[taken.count :], secrets.token_hex(8)
        if keys:
            await asyncio.sleep(_PAUSE_S)


@contextmanager
def _raw() -> Iterator[None]:
    if not os.isatty(0):
        yield
        return
    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, before)
