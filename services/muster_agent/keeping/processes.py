"""What Linux offers for holding a whole tree of processes."""

import ctypes
import os
import signal
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl


def adopt_orphans() -> None:
    """Make orphaned descendants our children, whatever group or session they have moved to."""
    if _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("this kernel cannot make a process a subreaper")


def signal_descendants(*numbers: signal.Signals) -> None:
    for process in psutil.Process().children(recursive=True):
        for number in numbers:
            with suppress(psutil.Error):
                process.send_signal(number)


def signal_pipe(*numbers: signal.Signals) -> int:
    """Return a pipe from which the numbers of these signals can be read as they come."""
    source, sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
    for number in numbers:
        signal.signal(number, lambda _number, _frame: None)
    return source


def exit_code_of(status: int) -> int:
    """Return what a shell would: 128 and its number for a fatal signal."""
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code
