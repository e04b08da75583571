"""The examples in the guide and in the help are command lines that the commands take."""

import inspect
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "docs/booking.md").read_text()


@pytest.mark.parametrize("name", ["book", "booking", "bookings", "free", "maintenance", "plan", "quota"])
def test_examples_are_understood(name):
    module = import_module(f"muster.cli.commands.{name}")
    text = f"{GUIDE}\n{inspect.getsource(module)}"
    examples = re.findall(rf"(?:^ *|^\$ |^\| `)muster {name}\b([^`<\n]*)", text, re.MULTILINE)
    assert examples
    for example in examples:
        module.command.parse_args(shlex.split(example), exit_on_error=False)
