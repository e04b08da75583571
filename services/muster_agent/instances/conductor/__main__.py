import asyncio
import sys
from pathlib import Path

from muster_agent.instances.conductor.lives import Conductor
from muster_agent.instances.folders import InstanceFolder


async def main() -> None:
    await Conductor(InstanceFolder(Path(sys.argv[1]))).run()


asyncio.run(main())
