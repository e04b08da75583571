"""`muster user`, and the contexts that it writes."""

import json
import stat

import pytest

import muster
from muster.context import Context
from muster.errors import AlreadyExists, Forbidden, Unavailable
from muster.host.context_files import issuing
from tests.host.running import sentence, succeeded
from tests.support.lab import eventually

PARTS = ["nodes"]
CONTEXT = Context("nats://127.0.0.1:1", "ada", "secret")


async def test_a_context_works_as_soon_as_the_command_returns(shared_lab, tmp_path):
    options = ["--unix-account", "nobody", "--team", "vision", "--output", tmp_path / "ada.json"]
    succeeded(shared_lab.run("user", "add", "ada", *options))
    async with muster.connect(tmp_path / "ada.json", timeout_s=0) as ada:
        user = (await ada.users.get(id="ada")).user
    assert (user.role, user.unix_account, user.team) == ("member", "nobody", "vision")
    assert [(path.name, stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.iterdir()] == [("ada.json", 0o600)]


async def test_a_node_s_context_speaks_for_that_node(shared_lab, tmp_path):
    succeeded(shared_lab.run("user", "add", "gpu.1", "--role", "node", "--output", tmp_path / "node.json"))
    async with muster.connect(tmp_path / "node.json") as node:
        assert (await node.nodes.register(id="gpu.1")).node.incarnation == 1


async def test_users_are_changed_revoked_and_listed(shared_lab):
    context = await shared_lab.add_user("grace")
    succeeded(shared_lab.run("user", "map", "grace", "nobody"))
    succeeded(shared_lab.run("user", "team", "grace", "speech"))
    succeeded(shared_lab.run("user", "revoke", "grace"))
    users = {user["id"]: user for user in json.loads(succeeded(shared_lab.run("user", "list", "--json")))}
    assert [users["grace"][field] for field in ("unix_account", "team", "revoked")] == ["nobody", "speech", True]

    async def is_refused():
        try:
            async with muster.connect(context):
                return False
        except Forbidden:
            return True

    await eventually(is_refused)


@pytest.mark.parametrize(
    ("output", "cause"),
    [("taken.json", "already exists"), ("no/folder.json", "cannot write"), (".", "is not a plain file")],
)
async def test_nobody_is_added_whose_context_cannot_be_written(shared_lab, cluster, tmp_path, output, cause):
    (tmp_path / "taken.json").write_text("precious")
    assert cause in sentence(shared_lab.run("user", "add", "edsger", "--output", tmp_path / output))
    assert not (await cluster.users.list(prefix="edsger")).users
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_refusal_leaves_the_old_context_even_with_force(tmp_path):
    (path := tmp_path / "ada.json").write_text("precious")
    with pytest.raises(AlreadyExists), issuing(path, CONTEXT, b"authority", force=True):
        raise AlreadyExists("user 'ada' already exists")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(("content", "force"), [("", False), ("old", True)])
def test_an_empty_file_is_replaced_and_another_only_by_force(tmp_path, content, force):
    (path := tmp_path / "ada.json").write_text(content)
    with issuing(path, CONTEXT, b"", force=force):
        assert path.read_text() == content
    assert Context.read(path) == CONTEXT


def test_the_password_is_kept_when_the_outcome_is_unknown(tmp_path):
    with pytest.raises(Unavailable) as failure, issuing(tmp_path / "ada.json", CONTEXT, b"", force=False):
        raise Unavailable("no answer came")
    [draft] = tmp_path.iterdir()
    assert str(draft) in failure.value.fix
    assert Context.read(draft) == CONTEXT
