"""Starts a run's process as its owner.

`subprocess` would enter the directory before it gave up root, and so reach places that the owner cannot.
"""

import json
import os
import signal
import warnings  # noqa: F401  # os.execvpe imports it, by when the interpreter's files may be out of reach.
from typing import NoReturn, TypedDict


class Account(TypedDict):
    name: str
    uid: int
    gid: int
    groups: list[int]


class Launch(TypedDict):
    argv: list[str]
    directory: str
    environment: dict[str, str]
    account: Account
    node_id: str
    devices: list[str]
    output_folder: str
    # Of each stream, in bytes.
    output_allowance: int


class NotStarted(Exception):
    def __init__(self, code: str, message: str, fix: str, exit_code: int | None = None) -> None:
        super().__init__(code, message, fix, exit_code)
        self.error = {"code": code, "message": message, "fix": fix}
        # What a shell would give.
        self.exit_code = exit_code


def spawn(launch: Launch, stdout: int, stderr: int) -> int:
    """Return the process's id once it is executing the program."""
    # Closed by a successful exec; until then the child can write why it failed.
    complaints, complain = os.pipe()
    try:
        pid = os.fork()
    except OSError as error:
        raise NotStarted("unavailable", f"cannot make a process: {error.strerror}", "Try again.") from None
    if pid == 0:
        try:
            _become(launch, stdout, stderr)
        except NotStarted as failure:
            os.write(complain, json.dumps(failure.args).encode())
        finally:
            os._exit(1)
    os.close(complain)
    with os.fdopen(complaints, "rb") as pipe:
        if complaint := pipe.read():
            os.waitpid(pid, 0)
            raise NotStarted(*json.loads(complaint))
    return pid


def _become(launch: Launch, stdout: int, stderr: int) -> NoReturn:
    os.setsid()
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    # What Python ignores, or whoever started the agent did, would stay ignored in the program.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    _switch_account(launch["account"])
    where = f"on node {launch['node_id']!r}"
    _enter(launch["directory"], where)
    _execute(launch["argv"], launch["environment"], where)


def _switch_account(account: Account) -> None:
    if account["uid"] == os.geteuid():
        return
    try:
        # Or the program could not open /dev/stdout.
        os.fchown(1, account["uid"], account["gid"])
        os.fchown(2, account["uid"], account["gid"])
        os.setgroups(account["groups"])
        os.setgid(account["gid"])
        os.setuid(account["uid"])
    except OSError as error:
        message = f"cannot switch to the Unix account {account['name']}: {error.strerror}"
        raise NotStarted("forbidden", message, "Ask an admin to check the agent's privileges.") from None


def _enter(directory: str, where: str) -> None:
    try:
        os.chdir(directory.encode())
    except OSError as error:
        code = "not_found" if isinstance(error, FileNotFoundError) else "forbidden"
        message = f"cannot enter the directory {directory!r} {where}: {error.strerror}"
        raise NotStarted(code, message, "Name one that you can enter there, with --dir.") from None


def _execute(argv: list[str], environment: dict[str, str], where: str) -> NoReturn:
    # As UTF-8, whatever the agent's own locale is.
    words = [word.encode() for word in argv]
    variables = {name.encode(): value.encode() for name, value in environment.items()}
    try:
        os.execvpe(words[0], words, variables)
    except OSError as error:
        # A directory on PATH that we may not search gives a refusal, though the program is nowhere.
        places = [b""] if "/" in argv[0] else [os.fsencode(place) for place in os.get_exec_path(environment)]
        if not any(os.path.exists(os.path.join(place, words[0])) for place in places):  # noqa: PTH110, PTH118
            message = f"the program {argv[0]!r} was not found {where}"
            raise NotStarted("not_found", message, "Check its name and your PATH, or install it there.", 127) from None
        message = f"cannot execute {argv[0]!r} {where}: {error.strerror}"
        fix = "Check that it is executable, and that a script's first line names an interpreter that is there."
        raise NotStarted("invalid", message, fix, 126) from None
