"""What is wrong with a request, field by field, so that one error can name it all."""

from collections.abc import Sequence
from typing import NamedTuple

from muster.errors import Invalid, MusterError, TooLarge

_MOST_SHOWN = 100


class Fault(NamedTuple):
    path: str
    problem: str
    past_limit: bool = False
    is_unknown_field: bool = False

    def inside(self, parent: str) -> "Fault":
        joint = "." if self.path and not self.path.startswith("[") else ""
        return self._replace(path=f"{parent}{joint}{self.path}")


def shorten(text: str, most: int = 80) -> str:
    """Return a caller's text cut to a length that an error can repeat."""
    return text if len(text) <= most else f"{text[:most]}…"


def refusal(faults: Sequence[Fault]) -> MusterError:
    """Return one error for all faults, with the first fault of each field."""
    by_path: dict[str, Fault] = {}
    for fault in faults:
        by_path.setdefault(fault.path, fault)
    shown = list(by_path.values())[:_MOST_SHOWN]
    message = "; ".join(f"{fault.path or 'the body'} {fault.problem}" for fault in shown)
    if len(by_path) > len(shown):
        message += f"; and {len(by_path) - len(shown)} more"
    fields = [fault.path for fault in shown if fault.path]
    if any(fault.past_limit for fault in faults):
        return TooLarge(message, fix="Send less, or split it over several requests.", fields=fields)
    return Invalid(message, fix="Correct the request; `muster api` describes each field.", fields=fields)
