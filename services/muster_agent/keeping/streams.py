"""The keeper's end of a tree's standard streams: two pipes, or one terminal."""

import os
import termios
from contextlib import suppress
from pathlib import Path

from muster.proto.keeping_pb2 import Launch
from muster.proto.runs_pb2 import TerminalSize
from muster_agent.keeping import segments

_READ_BYTES = 64 * 1024
# No pipe holds more, so the rest would be from a stranger that was handed it, such as an ssh master.
_PIPE_BYTES = 1024 * 1024


class Streams:
    def __init__(self, launch: Launch) -> None:
        folder, allowance = Path(launch.output_folder), launch.output_allowance
        self.stdout, self.stderr = (
            segments.Writer(segments.Stream(folder, name), allowance) for name in segments.STREAMS
        )
        self.terminal: int | None = None
        if launch.HasField("terminal"):
            self.terminal, theirs = os.openpty()
            self.resize(launch.terminal)
            self.theirs = theirs, theirs, theirs
            self.sources = {self.terminal: self.stdout}
        else:
            (stdout, their_stdout), (stderr, their_stderr) = os.pipe(), os.pipe()
            self.theirs = os.open(os.devnull, os.O_RDONLY), their_stdout, their_stderr
            self.sources = {stdout: self.stdout, stderr: self.stderr}
        for source in self.sources:
            os.set_blocking(source, False)

    def hand_over(self) -> None:
        for file in set(self.theirs):
            os.close(file)

    def resize(self, size: TerminalSize) -> None:
        if self.terminal is not None:
            termios.tcsetwinsize(self.terminal, (size.rows, size.columns))

    def copy(self, source: int) -> int | None:
        """Return how many bytes there were, or None if there will be no more."""
        try:
            data = os.read(source, _READ_BYTES)
        except BlockingIOError:
            return 0
        except OSError:
            # A terminal's way to say that it has been closed.
            return None
        self.sources[source].write(data)
        return len(data) or None

    def drain(self) -> None:
        for source in self.sources:
            left = _PIPE_BYTES
            while left > 0 and (size := self.copy(source)):
                left -= size

    def type(self, keys: bytes) -> bytes:
        """Return the keys that the terminal has no room for yet."""
        assert self.terminal is not None
        with suppress(BlockingIOError):
            return keys[os.write(self.terminal, keys) :]
        return keys

    def finish(self) -> None:
        self.drain()
        self.stdout.finish()
        self.stderr.finish()
