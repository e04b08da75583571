"""`muster init`, `serve` and `health`, with which compose and systemd run the parts one by one."""

from muster.context import Context
from tests.host.running import sentence, succeeded


def test_init_takes_its_options_and_keeps_the_passwords(up):
    options = ["--node-id", "gpu.1", "--advertise", "head", "--advertise", "head.example.org", "--port", 4333]
    succeeded(up.muster("init", "--data", up.layout.root, *options))
    admin = Context.read(up.layout.admin_context)
    assert (admin.url, Context.read(up.layout.context("agent")).user) == ("tls://head:4333", "node:gpu%2E1")
    succeeded(up.muster("init", "--data", up.layout.root))
    assert Context.read(up.layout.admin_context) == admin


def test_serving_from_an_unprepared_folder_names_init(up):
    assert "`muster init --data DIR`" in sentence(up.muster("serve", "jobs", "--data", up.layout.root))


async def test_health_names_the_parts_that_do_not_answer(lab):
    lab.start("nodes")
    assert "no answer from objects, jobs, planner, lrp." in sentence(lab.run("health"))
    assert "no answer from agent" in sentence(lab.run("health", "agent", "--data", lab.layout.root))
    async with lab.connect(lab.layout.context("agent")) as agent:
        await agent.nodes.register(id="local", ttl_ms=600_000)
    assert succeeded(lab.run("health", "agent", "--data", lab.layout.root)) == "healthy: agent\n"
