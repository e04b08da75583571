"""`muster up` as a user runs it, and the job that every kind of installation must be able to do."""

import json
import os
import shlex
import signal
import subprocess
from contextlib import suppress

import psutil

from muster.host.layout import Layout
from tests.support.lab import MUSTER, free_port, wait_until


class Up:
    def __init__(self, folder, muster=MUSTER, env=None):
        self.folder = folder
        self.layout = Layout(folder / "dätä of a lab")
        self.port, self.http_port = free_port(), free_port()
        self.process = None
        self._muster = muster
        self._env = os.environ | {"MUSTER_CONTEXT": str(self.layout.admin_context)} | (env or {})

    @property
    def words(self):
        return ["up", "--data", self.layout.root, "--port", self.port, "--http-port", self.http_port]

    @property
    def output(self):
        return (self.folder / "up.log").read_text()

    def start(self, *options, words=None):
        return self.launch(*options, words=words).until_ready()

    def launch(self, *options, words=None):
        command = [*self._muster, *map(str, [*(words or self.words), *options])]
        with (self.folder / "up.log").open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=self._env, cwd=self.folder, start_new_session=True
            )
        return self

    def until_ready(self):
        def is_ready():
            assert self.process.poll() is None, self.output
            return "muster is ready" in self.output

        wait_until(is_ready, "muster up to be ready", timeout_s=60)
        return self

    def stop(self, how=signal.SIGTERM):
        """Signal the whole group, as a terminal does, and return the exit code."""
        os.killpg(self.process.pid, how)
        return self.process.wait(60)

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop()
        if self.process:
            print(self.output)

    def parts(self):
        return parts_of(self.process.pid)

    def muster(self, *words, env=None):
        command = [*self._muster, *map(str, words)]
        return subprocess.run(command, env=self._env | (env or {}), cwd=self.folder, capture_output=True, text=True)

    def shell(self, script):
        """Run lines as typed in bash, until one fails."""
        bash = ["bash", "-euxo", "pipefail", "-c", f'muster() {{ {shlex.join(self._muster)} "$@"; }}\n{script}']
        return subprocess.run(bash, env=self._env, cwd=self.folder, capture_output=True, text=True)


def parts_of(pid):
    """Return the children of `muster up` by the name of their part."""
    found = {}
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error, ValueError):
            words = child.cmdline()
            if "-c" in words:
                found["nats"] = child
            else:
                found["agent" if "agent" in words else words[words.index("serve") + 1]] = child
    return found


def is_gone(process):
    """An orphan stays a zombie where the first process reaps nobody, as in many containers."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def sentence(done):
    """Return the one line with which a command refused."""
    assert done.returncode in (1, 69, 75, 77), done
    [line] = (done.stdout + done.stderr).splitlines()
    assert line.startswith("muster: ")
    return line


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def main_job(muster):
    """Book a CPU, run a command in the booking, and return what it printed."""
    booking = json.loads(succeeded(muster("book", "--cpus", "1", "--for", "10m", "--json")))["id"]
    return succeeded(muster("run", "--booking", booking, "--", "python3", "-c", "print(6 * 7)"))
