"""A real cluster for tests, whose parts are started, killed and frozen one by one."""

import asyncio
import inspect
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import nats

import muster
from muster.client.credentials import until_accepted
from muster.context import Context
from muster.host import accounts, nats_server
from muster.host.layout import Layout
from muster.host.prepare import prepare
from muster.kit.callers import Caller

MUSTER = [sys.executable, "-m", "muster"]
LOCAL_NODE = "local"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


async def eventually(condition, timeout_s=30):
    """Return the first true result of a function, or of a coroutine function."""
    async with asyncio.timeout(timeout_s):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.02)


class Lab:
    def __init__(self, root):
        self.layout = Layout(root)
        self.port = free_port()
        self.processes = {}
        self._launches = {}
        prepare(self.layout, port=self.port, node_id=LOCAL_NODE)
        self.admin = Context.read(self.layout.admin_context)

    def start(self, *parts, options=None, env=None):
        """Start NATS if need be, and these parts. Without `options` or `env`, a part starts as it last did."""
        if "nats" not in self.processes:
            parts = ("nats", *(part for part in parts if part != "nats"))
        readiness = {part: self._launch(part, options, env) for part in parts}
        for part, is_ready in readiness.items():
            wait_until(is_ready, f"{part} to start")
        return self

    def kill(self, *parts, how=signal.SIGKILL):
        for part in parts:
            self.processes[part].send_signal(how)
        return [self.processes.pop(part).wait(30) for part in parts]

    def restart(self, *parts):
        self.kill(*parts)
        self.start(*parts)

    @contextmanager
    def frozen(self, part):
        self.processes[part].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.processes[part].send_signal(signal.SIGCONT)

    def close(self):
        self.kill(*self.processes)
        for path in sorted(self.layout.root.glob("*.log")):
            # pytest shows this only for a test that failed.
            print(f"--- {path.name}\n{path.read_text()[-3000:]}")

    def log(self, part):
        return (self.layout.root / f"{part}.log").read_text()

    def connect(self, context=None, **options):
        return muster.connect(context or self.admin, **options)

    @asynccontextmanager
    async def raw(self, context=None):
        """Connect with nats-py alone, as a program that knows nothing of Muster's client would."""
        context = context or self.admin
        connection = await nats.connect(context.url, user=context.user, password=context.password)
        try:
            yield Raw(connection)
        finally:
            await connection.close()

    async def add_user(self, name, role="member", **fields):
        """Return the context of a new user, once it works."""
        password, password_hash = accounts.new_password()
        async with self.connect() as cluster:
            await cluster.users.add(name=name, role=role, password_hash=password_hash, **fields)
        context = replace(self.admin, user=Caller(role, name).login, password=password)
        await until_accepted(context)
        return context

    def run(self, *words, context=None, env=None, **options):
        """Run the `muster` command to its end."""
        path = self.layout.admin_context
        if context:
            context.write(path := self.layout.root / f"{context.user}.json")
        env = os.environ | {"MUSTER_CONTEXT": str(path)} | (env or {})
        return subprocess.run([*MUSTER, *map(str, words)], env=env, capture_output=True, text=True, **options)

    def _launch(self, part, options, env):
        if part == "nats":
            command, ready = [nats_server.find(), "-c", self.layout.nats_config], "Server is ready"
        else:
            if options is not None or env is not None or part not in self._launches:
                self._launches[part] = options or [], env or {}
            options, env = self._launches[part]
            words = ["agent"] if part == "agent" else ["serve", part]
            command, ready = [*MUSTER, *words, "--data", self.layout.root, *options], "INFO serving"
        with (self.layout.root / f"{part}.log").open("a") as log:
            already = len(self.log(part))
            process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))
        self.processes[part] = process

        def is_ready():
            assert process.poll() is None, f"{part} exited:\n{self.log(part)[already:]}"
            return ready in self.log(part)[already:]

        return is_ready


class Raw:
    """JSON requests over a plain NATS connection."""

    def __init__(self, connection):
        self.nats = connection

    async def send(self, name, body=b"", headers=None, timeout=10):
        """Return the answer as a NATS message."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return await self.nats.request(f"muster.v1.{name}", data, timeout=timeout, headers=headers)

    async def call(self, name, body=b"", headers=None, timeout=10):
        """Return the answer's body, which for a failure is `{"error": ...}`."""
        return json.loads((await self.send(name, body, headers, timeout)).data)

    async def subscribe(self, subject):
        subscription = await self.nats.subscribe(subject)
        await self.nats.flush()
        await self.nats.flush()
        return subscription
