"""docs/existing-nats.md, followed on a server that has accounts of its own."""

import re
from dataclasses import replace

import pytest
from nats.errors import NoRespondersError

from muster.context import Context
from tests.support.lab import Lab


async def test_muster_shares_a_server_and_adds_users_to_it(tmp_path, pytestconfig):
    lab = Lab(tmp_path / "muster")
    page = (pytestconfig.rootpath / "docs" / "existing-nats.md").read_text()
    theirs = re.search(r"```\n( +system_account.*?)```", page, re.DOTALL)[1]
    theirs = theirs.replace("PASSWORD", Context.read(lab.layout.system_context).password)
    (tmp_path / "nats.conf").write_text(f"listen: 127.0.0.1:{lab.port}\n{theirs}")
    lab.layout.nats_config.write_text("include ../../nats.conf\n")
    try:
        lab.start("nodes", "jobs")
        async with lab.raw(replace(lab.admin, user="shop", password="secret")) as shop:
            everything = await shop.subscribe("muster.v1.events.>")
            async with lab.connect(await lab.add_user("ada")) as ada:
                assert (await ada.jobs.add()).job.user == "ada"
            with pytest.raises(NoRespondersError):
                await shop.send("jobs.list")
            assert (everything.pending_msgs, shop.nats.stats["reconnects"]) == (0, 0)
    finally:
        lab.close()
