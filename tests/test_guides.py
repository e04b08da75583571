"""The guides' examples run, the calls that they name exist, and their links lead somewhere."""

import ast
import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

from muster.kit import schema

PARTS = "nodes", "objects", "jobs"
ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def is_program(example):
    return "import muster\n" in example


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("runtime.md", "updated config/lr b'0.02'\n"),
        ("nodes.md", "['cpu', 'licence'] False\nremoved worker-2 True\n"),
        ("etcd.md", "['members/a']\nremoved members/a\n"),
        ("client.md", "not_found\nnot_found\n1000 shards\nremoved shard/7\n"),
    ],
)
async def test_a_guide_s_examples_run_in_order(cluster, capsys, page, printed):
    source = "".join(example for example in examples(page) if not is_program(example))
    await eval(compile(source, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {"cluster": cluster, "asyncio": asyncio})
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("program", list(filter(is_program, examples("client.md"))), ids=["async", "blocking"])
def test_the_client_s_whole_programs_run(shared_lab, monkeypatch, program):
    monkeypatch.setenv("MUSTER_CONTEXT", str(shared_lab.layout.admin_context))
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("page", ["runtime.md", "ray.md", "nodes.md", "client.md", "wire.md", "etcd.md"])
async def test_every_call_that_a_guide_names_exists(cluster, page):
    calls = re.findall(rf"`({'|'.join(schema.collections())})\.(\w+)", (ROOT / "docs" / page).read_text())
    assert calls
    assert not [call for call in calls if not hasattr(getattr(cluster, call[0]), call[1])]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in set(re.findall(r"\]\(([^):#\s]*)(?:#([^)]+))?\)", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
