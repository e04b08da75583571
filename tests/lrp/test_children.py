"""The conductor's children. Each case has a process of its own, since a conductor reaps every child of its process."""

import subprocess
import sys

CANCELLED_AT_EVERY_STEP = """
import asyncio, signal
from muster.proto.keeping_pb2 import Launch
from muster_agent.accounts import own_account
from muster_agent.instances.conductor.children import Children

async def main():
    children, heard = Children(), []
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, heard.append, "its child's SIGTERM")

    def run(*argv):
        return children.run("it", Launch(argv=argv, directory="/", account=own_account()), (0, 1, 2))

    for steps in [*range(6)] * 4:
        task = asyncio.ensure_future(run("/bin/sleep", "100"))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        await run("/bin/true")
        assert not (heard or children.are_left()), heard

asyncio.run(main())
"""


def test_a_start_that_is_cut_short_at_any_step_leaves_no_child_and_disturbs_nothing():
    subprocess.run([sys.executable, "-c", CANCELLED_AT_EVERY_STEP], check=True, timeout=60)
