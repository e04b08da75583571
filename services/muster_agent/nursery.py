"""The agent's end of the process that forks keepers."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


class Nursery:
    def __init__(self) -> None:
        self._start()

    def bear(self, folder: Path, fifos: Sequence[int]) -> None:
        request = [os.fsencode(folder)]
        try:
            socket.send_fds(self._requests, request, fifos)
        except ConnectionError:
            self.close()
            self._start()
            socket.send_fds(self._requests, request, fifos)

    def close(self) -> None:
        self._requests.close()
        self._process.wait()

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "muster_agent.keeping"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
