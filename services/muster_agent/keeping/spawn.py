"""Starts a tree's first process as its owner.

`subprocess` would enter the directory before it gave up root, and so reach places that the owner cannot.
"""

import fcntl
import os
import signal
import socket
import termios
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NoReturn

from muster.proto.keeping_pb2 import Account, Launch
from muster_agent.keeping import cgroups, containers, snapshots, tasks
from muster_agent.keeping.failures import NotStarted
from muster_agent.keeping.folders import PATH_BYTES, TreeFolder


@dataclass(frozen=True)
class Files:
    """All that the first process keeps open."""

    streams: tuple[int, int, int]
    # Closed once the program runs. Until then it takes the `Outcome` that says why it cannot.
    complaints: int
    # For a runner of tasks to ask the keeper.
    questions: int


class FirstProcess:
    """Forked before its tree is known, so that a start need not wait for that. It exits if its keeper does first."""

    def __init__(self) -> None:
        self._line, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self._pid = os.fork()
            if not self._pid:
                self._line.close()
                _stand_by(theirs)

    def start(self, folder: TreeFolder, files: Files) -> int:
        """Return its id."""
        with self._line:
            passed = *files.streams, files.complaints, files.questions
            socket.send_fds(self._line, [os.fsencode(folder.path)], passed)
        return self._pid


def fork(work: Callable[[], None], complaints: int) -> int:
    return os.fork() or _end_with(work, complaints)


def _stand_by(line: socket.socket) -> NoReturn:
    try:
        # Or the agent's requests could be left with a reader that never reads.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        path, passed, _flags, _address = socket.recv_fds(line, PATH_BYTES, 5)
        stdin, stdout, stderr, complaints, questions = passed
        for file in passed:
            os.set_inheritable(file, False)
        folder, files = TreeFolder(Path(os.fsdecode(path))), Files((stdin, stdout, stderr), complaints, questions)
        _end_with(lambda: _become(Launch.FromString(folder.launch.read_bytes()), folder, files), complaints)
    finally:
        os._exit(1)


def _end_with(work: Callable[[], None], complaints: int) -> NoReturn:
    try:
        try:
            work()
            os._exit(0)
        except OSError as error:
            raise NotStarted("unavailable", f"cannot prepare its process: {error.strerror}", "Tell an admin.") from None
    except NotStarted as failure:
        os.write(complaints, failure.outcome.SerializeToString())
    finally:
        os._exit(1)


def _become(launch: Launch, folder: TreeFolder, files: Files) -> NoReturn:
    leave_the_keeper(files)
    if launch.HasField("terminal"):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    cgroups.join(launch.cgroups)
    archive = Path(launch.snapshot_file).open("rb") if launch.snapshot_file else None  # noqa: SIM115
    if not launch.HasField("container"):
        settle(launch, archive)
        execute(launch, files)
    is_mounted = any(mount.source == launch.directory for mount in launch.container.mounts)
    # The engine's client needs our rights, so a child does what is the owner's to do.
    if (archive or is_mounted) and os.waitpid(fork(lambda: settle(launch, archive), files.complaints), 0)[1]:
        os._exit(1)
    containers.run(launch, folder.variables)


def leave_the_keeper(files: Files) -> None:
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in signal.SIGCHLD, signal.SIGTERM, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    for stream, file in enumerate(files.streams):
        os.dup2(file, stream)
    lower, upper = sorted((files.complaints, files.questions))
    for first, end in (3, lower), (lower + 1, upper), (upper + 1, os.sysconf("SC_OPEN_MAX")):
        os.closerange(first, end)


def settle(launch: Launch, archive: BinaryIO | None) -> None:
    """Become the owner, in their directory."""
    _switch_account(launch.account)
    if archive:
        with archive:
            snapshots.unpack_once(archive, Path(launch.directory))
    try:
        os.chdir(launch.directory.encode())
    except OSError as error:
        message = f"cannot enter the directory {launch.directory!r} on node {launch.node_id!r}: {error.strerror}"
        code = "not_found" if isinstance(error, FileNotFoundError) else "forbidden"
        raise NotStarted(code, message, "Send a copy of it with --sync, or name another with --dir.") from None


def _switch_account(account: Account) -> None:
    if account.uid == os.geteuid():
        return
    try:
        # Or the program could not open /dev/stdout.
        os.fchown(1, account.uid, account.gid)
        os.fchown(2, account.uid, account.gid)
        os.setgroups(account.groups)
        os.setgid(account.gid)
        os.setuid(account.uid)
    except OSError as error:
        message = f"cannot switch to the Unix account {account.name}: {error.strerror}"
        raise NotStarted("forbidden", message, "Ask an admin to check the agent's privileges.") from None


def execute(launch: Launch, files: Files) -> NoReturn:
    name, program = launch.argv[0], _find_program(launch)
    try:
        if len(launch.tasks) > 1:
            runner = tasks.Runner(program, launch, files.questions)
            os.close(files.complaints)
            runner.run()
        # As UTF-8, whatever the agent's own locale is.
        variables = {name.encode(): value.encode() for name, value in launch.environment.items()}
        os.execve(program, [word.encode() for word in launch.argv], variables)
    except OSError as error:
        message = f"cannot execute {name!r} on node {launch.node_id!r}: {error.strerror}"
        fix = "Check that it is executable, and that a script's first line names an interpreter that is there."
        raise NotStarted("invalid", message, fix, 126) from None


def _find_program(launch: Launch) -> bytes:
    """Return the first that can be executed, or else the first that is there at all."""
    name = launch.argv[0]
    places = [""] if "/" in name else launch.environment["PATH"].split(":")
    found = [path for place in places if os.access(path := f"{place and place + '/'}{name}".encode(), os.F_OK)]
    if not found:
        message = f"the program {name!r} was not found on node {launch.node_id!r}"
        raise NotStarted("not_found", message, "Check its name and your PATH, or install it there.", 127)
    return next((path for path in found if os.access(path, os.X_OK) and not os.path.isdir(path)), found[0])  # noqa: PTH112
