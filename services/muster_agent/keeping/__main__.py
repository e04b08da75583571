"""The nursery, which forks a keeper for each request on its standard input: a folder, its bell and its orders.

A fork costs a fiftieth of a new interpreter. The nursery reads no launch, so no keeper inherits another's secrets.
It ends with its agent, and the keepers go on.
"""

import gc
import os
import signal
import socket
import traceback
from contextlib import suppress
from pathlib import Path

from muster_agent.keeping import keeper
from muster_agent.keeping.folders import TreeFolder, private


def main() -> None:
    # What whoever started the agent ignored or blocked would stay so in every program.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Or the first collection in each keeper would copy every page that they share.
    gc.freeze()
    requests = socket.socket(fileno=0)
    while True:
        path, fifos, _flags, _address = socket.recv_fds(requests, 8192, 2)
        if not path:
            return
        # If there can be no keeper, the agent hears its bell fall silent.
        with suppress(OSError):
            if os.fork() == 0:
                _keep(TreeFolder(Path(os.fsdecode(path))), *fifos)
        for fifo in fifos:
            os.close(fifo)


def _keep(folder: TreeFolder, bell: int, orders: int) -> None:
    try:
        os.setsid()
        with Path(os.devnull).open("rb") as nothing, open(folder.log, "wb", opener=private) as log:
            for stream, file in enumerate((nothing, log, log)):
                os.dup2(file.fileno(), stream)
        keeper.keep(folder, bell, orders)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


main()
