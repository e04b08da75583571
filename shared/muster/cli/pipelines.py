"""What `muster graph` reads from files, and how it shows a run and its outputs."""

import math
import runpy
import sys
import time
import traceback
from collections.abc import Mapping
from pathlib import Path
from pprint import pformat
from typing import Any
from urllib.parse import quote

from muster.cli.output import printable
from muster.client import Cluster
from muster.errors import Invalid, MusterError
from muster.graph import Graph, GraphError, Pipeline
from muster.graph.failures import GraphFailed
from muster.graph.yaml_form import read_pipeline
from muster.proto.graphs_pb2 import GraphRun

# How often progress is told to what is not a terminal.
_LOG_S = 5


def load(name: str) -> Pipeline:
    file, colon, variable = name.rpartition(".py:")
    path = Path(f"{file}.py" if colon else name)
    data = _read(path)
    try:
        return _from_python(path, variable if colon else "pipeline") if path.suffix == ".py" else read_pipeline(data)
    except MusterError as error:
        raise GraphError(f"{path}: {error.message}", fix=error.fix) from None


def read_input(text: str) -> tuple[str, str | bytes]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise Invalid(f"{text!r} is not an input", fix="Write it as NAME=TEXT or NAME=@FILE.")
    return name, _read(Path(value[1:]).expanduser()) if value.startswith("@") else value


def make_folder(folder: Path | None) -> None:
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"cannot make the folder {folder}: {error.strerror}", fix="Name another.") from None


def safe(text: str) -> str:
    """Return lines of a user's text with their terminal escapes spelled out."""
    return "\n".join(map(printable, text.expandtabs().splitlines()))


async def follow(cluster: Cluster, id: str, folder: Path | None) -> None:
    """Show a run's progress, and then its outputs."""
    try:
        await cluster.graphs.wait(id, on_progress=_Progress().show)
        values = await cluster.graphs.results(id)
    except GraphFailed as failure:
        sys.exit(f"muster: {safe(str(failure))}")
    for name, value in values.items():
        is_raw = isinstance(value, bytes | str)
        text = value if is_raw else pformat(value, sort_dicts=False) + "\n"
        data = text if isinstance(text, bytes) else text.encode(errors="backslashreplace")
        if folder:
            _write(folder / quote(name, safe=" ").replace("..", "%2E."), data, id)
        else:
            heading = f"==> {printable(name)} <==\n".encode() if len(values) > 1 else b""
            sys.stdout.buffer.write(heading + data + (b"\n" if heading and not data.endswith(b"\n") else b""))


class _Progress:
    def __init__(self) -> None:
        self._told, self._told_at = "", -math.inf

    def show(self, run: GraphRun) -> None:
        steps = run.progress
        total = steps.pending + steps.running + steps.finished + steps.failed + steps.skipped
        counts = {"running": steps.running, "failed": steps.failed, "skipped": steps.skipped}
        line = f"graph run {run.id}: {steps.finished:,} of {total:,} steps finished"
        line += "".join(f", {count:,} {word}" for word, count in counts.items() if count)
        if steps.reason and not steps.workers:
            line += f"; waiting: {printable(steps.reason)}"
        if line == self._told and not run.finished_ms:
            return
        if sys.stderr.isatty():
            print(f"\r\x1b[K{line}", end="\n" if run.finished_ms else "", file=sys.stderr, flush=True)
        elif run.finished_ms or time.monotonic() - self._told_at >= _LOG_S:
            print(f"muster: {line}", file=sys.stderr, flush=True)
        else:
            return
        self._told, self._told_at = line, time.monotonic()


def _from_python(path: Path, variable: str) -> Pipeline:
    sys.path.insert(0, str(path.absolute().parent))
    try:
        found = runpy.run_path(str(path.absolute())).get(variable)
    except MusterError:
        raise
    except Exception as error:
        lines = [it.lineno for it in traceback.extract_tb(error.__traceback__) if it.filename == str(path.absolute())]
        raise GraphError(f"{f'line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error}") from None
    if isinstance(found, Graph):
        return Pipeline(found, {str(id): id for id in found.sources}, {str(id): id for id in found.sinks})
    if not isinstance(found, Pipeline | Mapping):
        raise GraphError(f"its variable {variable!r} holds no pipeline", fix=f'Set {variable} = {{"name": a_step(…)}}.')
    return found if isinstance(found, Pipeline) else Pipeline.of(found)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}", fix="Check the name.") from None


def _write(path: Path, data: Any, id: str) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise Invalid(
            f"cannot write {path}: {error.strerror}", fix=f"`muster graph attach {id}` tries again."
        ) from None
