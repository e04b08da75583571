"""Documents as people write them, in JSON or YAML: each fault is told once, with its line and column."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, StreamMark, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from muster.bbs import Document, options, reading, short_form, validation
from muster.bbs.faults import Fault, Place, for_people
from muster.errors import Invalid, TooLarge
from muster.kit import limits
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.lrps_pb2 import ProcessOptions

_JSON_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)')
# A JSON string may hold these as they are. YAML refuses them, or takes them for line breaks.
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_OTHER_TOP_KEYS = "muster", *short_form.KEYS
# What Kubernetes, Compose and Nomad call them.
_KEYS_ELSEWHERE = {"replicas": "instances", "count": "instances", "environment": "env", "working_dir": "dir"}


class Finding(NamedTuple):
    # Both count from 1.
    line: int
    column: int
    text: str


class Authored(NamedTuple):
    # From the top down. The rest is of use only if there are none.
    findings: list[Finding]
    document: Document
    muster: ProcessOptions
    is_short: bool


class _Constructor(SafeConstructor):
    """Makes only what JSON has."""

    def construct_text(self, node: ScalarNode) -> str:
        # JSON writes an emoji as two escapes, which YAML's parser leaves apart.
        return str(self.construct_scalar(node)).encode("utf-16", "surrogatepass").decode("utf-16")


for _tag in "str", "timestamp", "value":
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.construct_text)


def json_as_yaml(text: str) -> str:
    """Return JSON, which may have comments, as YAML that means the same and keeps its lines."""

    def rewrite(token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            return _UNSAFE_IN_YAML.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", token[0])
        return re.sub(".", " ", token[0])

    return _JSON_STRING_OR_COMMENT.sub(rewrite, text)


def understand(text: str) -> Authored:
    """Read a process in YAML, in BBS's form or the short one. Unlike BBS, it tells of unknown keys."""
    try:
        root, as_json = _parse(text)
    except MarkedYAMLError as error:
        context = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        # After a duplicate key come both of its values, which may be secret.
        problem = f"bad syntax: {error.problem.partition(' with value ')[0]}{context}"
        return Authored([_finding(error.problem_mark, problem)], {}, ProcessOptions(), is_short=False)
    given, notes, block = orjson.loads(as_json), reading.Notes(), None
    is_short = short_form.is_short(given)
    if type(given) is dict:
        block = given.pop("muster", None)
        given = short_form.expanded(given, notes) if is_short else given
    document = reading.read_value(DesiredLRP, given, (), notes)
    validation.require_shallow(document)
    muster = ProcessOptions(**reading.read_value(ProcessOptions, {} if block is None else block, ("muster",), notes))
    broken = [*for_people(validation.DESIRED_LRP(document)), *options.faults(muster)]
    found = _each_once(notes, list(map(short_form.as_written, broken)) if is_short else broken)
    places = dict(_places(root, ()))
    findings = sorted({_finding(_nearest(places, fault.place), str(fault)) for fault in found})
    return Authored(findings, document, muster, is_short)


def _each_once(notes: reading.Notes, broken: list[Fault]) -> list[Fault]:
    found = notes.undecodable.copy()
    # A value that could not be read, or whose key is misspelt, would be reported again as missing.
    explained = {fault.place for fault in found}
    for (*parent, key), known in notes.unknown:
        guesses = get_close_matches(str(key).lower(), known if parent else [*known, *_OTHER_TOP_KEYS], n=1)
        if not parent and key in ProcessOptions.DESCRIPTOR.fields_by_name:
            guesses = [f"muster.{key}"]
        elif not parent and key in _KEYS_ELSEWHERE:
            guesses = [_KEYS_ELSEWHERE[key]]
        found.append(Fault((*parent, key), "is not a known key" + "".join(f" (did you mean {it}?)" for it in guesses)))
        explained.update((*parent, guess) for guess in guesses)
        if guesses and guesses[0] in validation.ACTION_KINDS:
            explained.add(tuple(parent))
    unexplained = (
        it for it in broken if explained.isdisjoint(it.place[:length] for length in range(len(it.place) + 1))
    )
    return [*found, *unexplained]


def _parse(text: str) -> tuple[Node, bytes]:
    """Return the text's tree, and its value as JSON."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        root = yaml.compose(text)
        if root is None:
            raise Invalid("the file holds no document", fix="Write one in JSON or YAML.")
        _require_small(root)
        return root, orjson.dumps(yaml.constructor.construct_document(root), option=orjson.OPT_NON_STR_KEYS)
    except RecursionError:
        raise reading.too_deep() from None
    except MarkedYAMLError:
        raise
    # ruamel meets some bad tags, escapes and directives with whichever exception its code runs into.
    except (YAMLError, ValueError, TypeError, LookupError, OverflowError, AssertionError) as error:
        raise Invalid(
            f"the file holds something that JSON cannot: {' '.join(str(error).split())}",
            fix="Use only objects, lists, texts, numbers of up to 64 bits, true, false and null.",
        ) from None


def _require_small(root: Node) -> None:
    """A few aliases can stand for gigabytes, or for a loop."""
    size, waiting = 0, [root]
    while waiting:
        node = waiting.pop()
        size += 1 + len(node.value)
        if size > limits.MESSAGE_BYTES:
            raise TooLarge("the document is over the limit of 1 MiB", fix="Shorten it, or repeat its aliases less.")
        if isinstance(node, MappingNode):
            waiting += (half for pair in node.value for half in pair)
        elif isinstance(node, SequenceNode):
            waiting += node.value


def _places(node: Node, place: Place, mark: StreamMark | None = None) -> Iterator[tuple[Place, StreamMark]]:
    """Yield where each value is written, or rather its key if it has one."""
    yield place, mark or node.start_mark
    if isinstance(node, MappingNode):
        for key, value in node.value:
            yield from _places(value, _folded((*place, str(key.value))), key.start_mark)
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.value):
            yield from _places(item, (*place, index))


def _folded(place: Place) -> Place:
    return tuple(step.lower() if isinstance(step, str) else step for step in place)


def _nearest(places: dict[Place, StreamMark], place: Place) -> StreamMark:
    """What is missing is shown at the object that lacks it."""
    place = _folded(place)
    while place not in places:
        place = place[:-1]
    return places[place]


def _finding(mark: Any, text: str) -> Finding:
    return Finding(mark.line + 1, mark.column + 1, text)
