"""A real etcd with its default durability, driven over gRPC."""

import os
import shutil
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import grpc

from bench.timing import scratch
from muster.host.nats_sources import from_debian
from tests.support.lab import free_port

messages = grpc.protos("bench/etcd.proto")


class Etcd:
    def __init__(self, channel, process):
        self.process = process
        self.put = channel.unary_unary("/etcdserverpb.KV/Put", *_codec("Put"))
        self.range = channel.unary_unary("/etcdserverpb.KV/Range", *_codec("Range"))
        self.txn = channel.unary_unary("/etcdserverpb.KV/Txn", *_codec("Txn"))
        self.watch = channel.stream_stream("/etcdserverpb.Watch/Watch", *_codec("Watch"))


def _codec(call):
    return getattr(messages, f"{call}Request").SerializeToString, getattr(messages, f"{call}Response").FromString


def _program():
    """Return the etcd named in `ETCD` or on `PATH`, or else Debian 13's, unpacked beside the virtual environment's."""
    unpacked = Path(sys.prefix, "bin", "etcd")
    if found := os.environ.get("ETCD") or shutil.which("etcd") or shutil.which(unpacked):
        return found
    print(f"Fetching Debian's etcd into {unpacked}. To use another, name it in ETCD.", file=sys.stderr)
    with scratch() as folder:
        return shutil.move(from_debian("etcd", "etcd-server", "trixie", folder), unpacked)


def _start(folder, name, clients, peers):
    options = {
        "name": name,
        "data-dir": folder / name,
        "listen-client-urls": f"http://{clients}",
        "advertise-client-urls": f"http://{clients}",
        "listen-peer-urls": peers[name],
        "initial-advertise-peer-urls": peers[name],
        "initial-cluster": ",".join(map("=".join, peers.items())),
        "log-level": "fatal",
    }
    return subprocess.Popen([_program(), *(f"--{name}={value}" for name, value in options.items())])


@asynccontextmanager
async def members(folder, count):
    """Yield a client of each member of one cluster."""
    peers = {f"member{number}": f"http://127.0.0.1:{free_port()}" for number in range(count)}
    async with AsyncExitStack() as stack:
        clients = []
        for name in peers:
            process = stack.enter_context(_start(folder, name, address := f"127.0.0.1:{free_port()}", peers))
            stack.callback(process.kill)
            clients.append(Etcd(await stack.enter_async_context(grpc.aio.insecure_channel(address)), process))
        for etcd in clients:
            await etcd.put(messages.PutRequest(key=b"ready"), wait_for_ready=True, timeout=30)
        yield clients


@asynccontextmanager
async def running(folder):
    async with members(folder, 1) as [etcd]:
        yield etcd
