"""`muster agent`, started in each way."""

import signal


async def test_an_agent_elsewhere_joins_with_its_context_and_is_alone_in_its_folder(lab, tmp_path):
    lab.start("nodes")
    (await lab.add_user("gpu.1/é", role="node")).write(context := tmp_path / "node.json")
    lab.layout.context("agent").unlink()
    env = {"MUSTER_CONTEXT": str(context)}
    lab.start("agent", env=env)
    async with lab.connect() as cluster:
        assert (await cluster.nodes.get(id="gpu.1/é")).node.runs_work
    assert "is locked" in lab.run("agent", "--data", lab.layout.root, env=env).stderr
    assert lab.kill("agent", how=signal.SIGTERM) == [0]

    context.chmod(0o644)
    assert "chmod 600" in lab.run("agent", "--data", lab.layout.root, env=env).stderr


def test_a_persons_context_is_refused(lab, tmp_path):
    ran = lab.run("agent", "--data", tmp_path / "elsewhere")
    assert ran.returncode == 1
    assert "an agent needs a node's" in ran.stderr
