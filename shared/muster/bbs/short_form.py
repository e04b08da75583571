"""The short form: BBS's document with defaults, and with a few keys that each stand for a longer one."""

from typing import Any

from muster.bbs import Document
from muster.bbs.faults import Fault
from muster.bbs.reading import Notes

# Each short key, and the key of BBS's that it takes the place of.
KEYS = {
    "name": "process_guid",
    "image": "rootfs",
    "command": "action",
    "dir": "action",
    "port": "ports",
    "check": "check_definition",
}
_DEFAULTS = {"domain": "default", "rootfs": "preloaded:host", "instances": 1}
# BBS requires one, and Muster runs everything as its owner.
_USER = "owner"


def is_short(given: Any) -> bool:
    return type(given) is dict and ("name" in given or "command" in given)


def expanded(given: Document, notes: Notes) -> Document:
    """Return a document in BBS's form, noting what is wrong with the short keys."""
    short = {key: given[key] for key in KEYS if given.get(key) is not None}
    document = {key: value for key, value in given.items() if key not in KEYS}
    for key in [key for key in short if KEYS[key] in document]:
        notes.undecodable.append(Fault((key,), f"cannot go with {KEYS[key]}"))
        del short[key]

    def text(key: str) -> str:
        if type(value := short.get(key, "")) is str:
            return value
        notes.expected("a string, in quotes if it looks like something else", (key,))
        return ""

    if "name" in short:
        document["process_guid"] = text("name")
    if "image" in short:
        document["rootfs"] = _rootfs(text("image"))
    if "command" in short:
        path, *args = _argv(short["command"], notes)
        document["action"] = {"run": {"path": path, "args": args, "dir": text("dir"), "user": _USER}}
    if type(variables := document.get("env")) is dict:
        document["env"] = _variables(variables, notes)
    if (port := short.get("port")) is not None:
        if not (type(port) is int and 0 < port < 2**16):
            notes.expected("a whole number from 1 to 65535", ("port",))
            port = 1
        document["ports"] = [port]
        document.setdefault("check_definition", {"checks": [{"tcp_check": {"port": port}}]})
    if "check" in short:
        path = text("check")
        if not (port and path.startswith("/")):
            notes.expected("an HTTP path such as /health, and go with port", ("check",))
        document["check_definition"] = {"checks": [{"http_check": {"port": port or 1, "path": path}}]}
    return _DEFAULTS | document


def as_written(fault: Fault) -> Fault:
    """Return a fault of the expanded document at the short key that it comes from."""
    if fault.place == ("process_guid",):
        return fault._replace(place=("name",))
    return fault._replace(place=("command",)) if fault.place == ("action",) else fault


def _rootfs(image: str) -> str:
    name, at, version = image.partition("@")
    if not at and ":" in name.rpartition("/")[2]:
        name, _, version = name.rpartition(":")
    return f"docker:///{name}#{version}".removesuffix("#")


def _argv(command: Any, notes: Notes) -> list[str]:
    if type(command) is str and command.strip():
        return ["/bin/sh", "-c", command]
    if type(command) is list and command and command[0] and all(type(word) is str for word in command):
        return command
    notes.expected("a line for the shell, or a list of strings, in quotes if they look like numbers", ("command",))
    return ["false"]


def _variables(variables: Document, notes: Notes) -> list[Document]:
    for name, value in variables.items():
        if type(value) is not str:
            notes.expected("a string, in quotes if it looks like something else", ("env", name))
    return [{"name": name, "value": str(value)} for name, value in variables.items()]
