"""What is wrong with a document, both in BBS's words and in words for people."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from muster.errors import Invalid
from muster.kit.faults import shorten

# The keys and indexes that lead to a value.
Place = tuple[str | int, ...]

_INVALID_FIELD = "Invalid field: "
_MOST_SHOWN = 100


class Fault(NamedTuple):
    place: Place
    # What a person should know. Empty for BBS's headings, which only announce the faults that follow.
    advice: str
    # What BBS says, if anything.
    message: str = ""

    def __str__(self) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{shorten(step)}" for step in self.place)
        return f"{path.removeprefix('.') or 'the document'} {self.advice}"


def invalid_field(name: str) -> str:
    return _INVALID_FIELD + name


def inside(faults: Iterable[Fault], *parents: str | int) -> list[Fault]:
    return [Fault(parents + place, advice, message) for place, advice, message in faults]


def errors(faults: Iterable[Fault]) -> list[str]:
    """Return BBS's messages in BBS's order, repeats included."""
    return [fault.message for fault in faults if fault.message]


def invalid_fields(faults: Iterable[Fault]) -> list[str]:
    messages = {fault.message for fault in faults}
    return sorted(message.removeprefix(_INVALID_FIELD) for message in messages if message.startswith(_INVALID_FIELD))


def for_people(faults: Iterable[Fault]) -> list[Fault]:
    """Return each fault once, without BBS's headings and repeats."""
    return list(dict.fromkeys(Fault(fault.place, fault.advice) for fault in faults if fault.advice))


def refusal(what: str, faults: Sequence[Fault]) -> Invalid:
    """Return the failure for a document that breaks BBS's rules."""
    shown = faults[:_MOST_SHOWN]
    return Invalid(
        f"{what} is invalid: {'; '.join(shorten(message, 200) for message in errors(shown))}",
        fix=f"Correct it: {'; '.join(map(str, for_people(shown)))}.",
        fields=[shorten(name, 200) for name in invalid_fields(shown)],
    )
