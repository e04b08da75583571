"""The nursery, which keeps one keeper ready for the next request on its standard input: a folder, its bell and orders.

A fork costs a fiftieth of a new interpreter. The nursery reads no launch, so no keeper inherits another's secrets.
It ends with its agent, and the keepers go on.
"""

import gc
import os
import select
import signal
import socket
import time
import traceback
from contextlib import suppress
from pathlib import Path

from muster_agent.keeping import keeper
from muster_agent.keeping.folders import PATH_BYTES, TreeFolder, private
from muster_agent.keeping.spawn import FirstProcess

_PAUSE_S, _AFTER_FAILURE_S = 0.01, 1


def main() -> None:
    # What whoever started the agent ignored or blocked would stay so in every program.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Or the first collection in each keeper would copy every page that they share.
    gc.freeze()
    requests = socket.socket(fileno=0)
    agent_gone = select.poll()
    agent_gone.register(requests, select.POLLHUP)
    # What the agent asked for before it went is served first.
    while not agent_gone.poll(0) or requests.recv(1, socket.MSG_PEEK):
        taken, say_taken = os.pipe()
        # If there can be no keeper just now, a request waits.
        with suppress(OSError):
            if os.fork() == 0:
                _keep(requests, say_taken)
        os.close(say_taken)
        if not os.read(taken, 1):
            time.sleep(_AFTER_FAILURE_S)
        os.close(taken)
        # The start that is under way comes first, unless another is waiting.
        select.select([requests], [], [], _PAUSE_S)


def _keep(requests: socket.socket, say_taken: int) -> None:
    try:
        os.setsid()
        first = FirstProcess()
        path, fifos, _flags, _address = socket.recv_fds(requests, PATH_BYTES, 2)
        with suppress(BrokenPipeError):
            os.write(say_taken, b".")
        os.close(say_taken)
        if path:
            folder, (bell, orders) = TreeFolder(Path(os.fsdecode(path))), fifos
            with Path(os.devnull).open("rb") as nothing, open(folder.log, "wb", opener=private) as log:
                for stream, file in enumerate((nothing, log, log)):
                    os.dup2(file.fileno(), stream)
            keeper.keep(folder, bell, orders, first)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


main()
