"""The words in which `validation` writes its tables. A rule takes a document, or a part of one, and lists faults."""

from collections.abc import Callable, Sequence
from typing import Any

from muster.bbs import Document
from muster.bbs.faults import Fault, inside, invalid_field

Rule = Callable[[Any], Sequence[Fault]]

REQUIRED = "is required"


def in_order(*rules: Rule) -> Rule:
    """All of the rules run, and their faults collect in this order."""

    def check(document: Document) -> Sequence[Fault]:
        faults: list[Fault] = []
        for rule in rules:
            if found := rule(document):
                faults += found
        return faults

    return check


def fault(key: str, advice: str, *, name: str = "", says: str = "") -> tuple[Fault]:
    """Return a fault at `key`. BBS calls it an invalid field of that or another `name`, unless it `says` otherwise."""
    return (Fault((key,) if key else (), advice, says or invalid_field(name or key)),)


def refuse(key: str, advice: str, *, when: Callable[[Document], Any], name: str = "", says: str = "") -> Rule:
    faults = fault(key, advice, name=name, says=says)
    return lambda document: faults if when(document) else ()


def required(key: str, advice: str = REQUIRED, *, name: str = "", says: str = "") -> Rule:
    """The text or list may not be empty."""
    faults = fault(key, advice, name=name, says=says)
    return lambda document: () if document.get(key) else faults


def present(key: str, advice: str = REQUIRED, *, says: str = "") -> Rule:
    """The object must be there, even if empty."""
    faults = fault(key, advice, says=says)
    return lambda document: faults if document.get(key) is None else ()


def absent(key: str, advice: str) -> Rule:
    faults = fault(key, advice)
    return lambda document: () if document.get(key) is None else faults


def at_least(least: int, key: str, *, name: str = "") -> Rule:
    faults = fault(key, f"must be at least {least}", name=name)
    return lambda document: faults if document.get(key, 0) < least else ()


def one_of(key: str, *choices: str, says: str = "") -> Rule:
    faults = fault(key, f"must be one of {', '.join(choices)}", says=says)
    return lambda document: () if document.get(key) in choices else faults


def needs(key: str, *, given: str, name: str = "") -> Rule:
    """The text may not be empty if another is set."""
    faults = fault(key, f"is required with {given}", name=name)
    return lambda document: faults if document.get(given) and not document.get(key) else ()


def part(key: str, rule: Rule) -> Rule:
    """The rule applies to this value, if it is there."""

    def check(document: Document) -> Sequence[Fault]:
        value = document.get(key)
        return inside(faults, key) if value is not None and (faults := rule(value)) else ()

    return check


def each(key: str, rule: Rule) -> Rule:
    """The rule applies to every item of this list or map."""

    def check(document: Document) -> Sequence[Fault]:
        if not (items := document.get(key)):
            return ()
        faults: list[Fault] = []
        for place, item in items.items() if type(items) is dict else enumerate(items):
            if found := rule(item):
                faults += inside(found, key, place)
        return faults

    return check


def headed(name: str, rule: Rule) -> Rule:
    """If the rule finds anything, BBS first calls `name` an invalid field."""
    heading = fault("", "", name=name)
    return lambda document: (*heading, *faults) if (faults := rule(document)) else ()
