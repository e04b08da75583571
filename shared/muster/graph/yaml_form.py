"""A pipeline of commands, written in YAML."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from muster.errors import MusterError
from muster.graph.commands import Command
from muster.graph.composing import Pipeline
from muster.graph.errors import GraphError
from muster.graph.graph import Graph
from muster.graph.ids import Dependency
from muster.graph.operators import Step

_REFERENCE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_QUOTE = "Put quotes round text that starts with {."
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBERS = {"retries": int, "cpus": float, "gpus": int, "memory_mb": int}
_STEP_KEYS = ("run", "stdin", "needs", "files", "pure", "once", "time_limit", *_NUMBERS)


def read_pipeline(data: bytes) -> Pipeline:
    document = _mapping(_parse(data), "the pipeline", ("inputs", "steps", "outputs"))
    graph, inputs = Graph(), {}
    for name in _names(document.get("inputs"), "inputs"):
        graph, inputs[name] = graph.add_source()
    nodes, uses = {}, {}
    for name, fields in _mapping(document.get("steps"), "steps").items():
        if name in inputs:
            raise GraphError(f"{name!r} is both an input and a step", fix="Rename one.")
        try:
            operator, uses[name] = _step(name, _mapping(fields, "it", _STEP_KEYS))
        except MusterError as error:
            raise GraphError(f"step {name!r}: {error.message.removeprefix(f'step {name}: ')}", fix=error.fix) from None
        graph, nodes[name] = graph.add_node(operator)
    ids: dict[str, Dependency] = {**inputs, **nodes}
    for name, node in nodes.items():
        graph = graph.set_dependencies(node, [ids[_known(used, ids, f"step {name!r} uses")] for used in uses[name]])
    used = {name for names in uses.values() for name in names}
    outputs = {}
    for name in _names(document.get("outputs"), "outputs") or [name for name in nodes if name not in used]:
        graph, outputs[name] = graph.add_sink(ids[_known(name, ids, "outputs has")])
    graph.validate()
    return Pipeline(graph, inputs, outputs)


def _parse(data: bytes) -> Any:
    try:
        # Every scalar stays text, so that the words `true` and `010` reach a program as they are written.
        return YAML(typ="base").load(data)
    except MarkedYAMLError as error:
        fix = _QUOTE if "unhashable" in str(error.problem) else ""
        raise GraphError(f"line {error.problem_mark.line + 1} is not YAML: {error.problem}", fix=fix) from None
    except (YAMLError, RecursionError) as error:
        raise GraphError(f"the file is not YAML: {' '.join(str(error).split())}", fix="Save it as UTF-8.") from None


def _step(name: str, fields: dict[str, Any]) -> tuple[Step, list[str]]:
    """Return a step's operator, and the names of its dependencies."""
    uses: dict[str, int] = {}

    def number(used: str) -> int:
        return uses.setdefault(used, len(uses))

    def word(text: str) -> tuple[str | int, ...]:
        return tuple(number(piece) if at % 2 else piece for at, piece in enumerate(_REFERENCE.split(text)))

    words = [word(text) for text in _names(fields.get("run"), "run")]
    if not words:
        raise GraphError("run is missing", fix="Give a line for the shell, or a list of words.")
    stdin = number(_text(fields, "stdin")) if "stdin" in fields else None
    for needed in _names(fields.get("needs"), "needs"):
        number(needed)
    files = tuple(_names(fields.get("files"), "files"))
    operator = Command(words, stdin=stdin, shell=isinstance(fields["run"], str), files=files)
    options = {key: _option(key, _text(fields, key)) for key in fields if key in _STEP_KEYS[4:]}
    return Step(operator, name=name, **options), [*uses]


def _option(key: str, text: str) -> Any:
    try:
        return text if key == "time_limit" else _NUMBERS[key](text) if key in _NUMBERS else _TRUTHS[text.lower()]
    except (ValueError, KeyError):
        kind = "true or false" if key not in _NUMBERS else "a number" if key == "cpus" else "a whole number"
        raise GraphError(f"{key} must be {kind}, not {text!r}") from None


def _mapping(value: Any, what: str, keys: Collection[str] = ()) -> dict[str, Any]:
    if not (value and isinstance(value, dict) and all(isinstance(key, str) for key in value)):
        raise GraphError(f"{what} must have lines of the form `{next(iter(keys), 'name')}: …`")
    for key in value if keys else ():
        _known(key, keys, f"{what} has the key")
    return value


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(value := fields[key], str):
        raise GraphError(f"{key} must be a single word")
    return value


def _names(value: Any, what: str) -> list[str]:
    names = [] if not value else value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise GraphError(f"{what} must be text, or a list of texts", fix=_QUOTE)
    return names


def _known(name: str, known: Collection[str], where: str) -> str:
    if name not in known:
        guesses = get_close_matches(name.lower(), known, n=1)
        raise GraphError(f"{where} {name!r}, which is not known", fix="".join(f"Did you mean {it}?" for it in guesses))
    return name
