"""The guides' examples run, and the calls that they name exist."""

import ast
import re
from pathlib import Path

import pytest

from muster.kit import schema

PARTS = "nodes", "jobs"
DOCS = Path(__file__).parents[2] / "docs"


async def test_the_examples_of_the_runtime_guide_run_in_order(cluster, capsys):
    source = "".join(re.findall(r"```python\n(.*?)```", (DOCS / "runtime.md").read_text(), re.DOTALL))
    await eval(compile(source, "runtime.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {"cluster": cluster})
    assert capsys.readouterr().out == "updated config/lr b'0.02'\n"


@pytest.mark.parametrize("page", ["runtime.md", "ray.md"])
async def test_every_call_that_a_guide_names_exists(cluster, page):
    calls = re.findall(rf"`({'|'.join(schema.collections())})\.(\w+)", (DOCS / page).read_text())
    assert calls
    assert not [call for call in calls if not hasattr(getattr(cluster, call[0]), call[1])]
