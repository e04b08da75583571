"""Real process trees, with no agent around them."""

import os
from contextlib import asynccontextmanager, closing

from muster.proto.keeping_pb2 import Account, Deadline, Launch
from muster_agent.budget import Budget
from muster_agent.keeping.cgroups import Hierarchy
from muster_agent.keeping.segments import Stream
from muster_agent.trees import Trees
from tests.support.lab import eventually

OURS = Account(name="us", uid=os.geteuid(), gid=os.getegid(), home="/", path="/usr/bin:/bin")


@asynccontextmanager
async def trees_in(folder, engine=""):
    with closing(Trees(folder / "trees", "n", Budget(folder / "output", None), Hierarchy.find(), engine)) as trees:
        try:
            yield trees
        finally:
            await trees.end_all()


def plant(trees, script, id="t", deadline=None, **fields):
    tree = trees.get("tests", id)
    trees.start(tree, Launch(**{"argv": ["sh", "-c", script], "account": OURS} | fields), deadline or Deadline())
    return tree


def printed(trees, tree, stream="stdout"):
    return Stream(trees.output_folder(tree.id), stream).last_lines(1 << 20)


async def has_printed(trees, tree, text):
    await eventually(lambda: text in printed(trees, tree))
