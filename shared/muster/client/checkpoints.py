"""Saving and loading checkpoints that may not fit one message."""

from muster.client.calls.checkpoints import CheckpointsCalls
from muster.errors import Forbidden, TooLarge
from muster.kit import limits
from muster.proto.checkpoints_pb2 import Checkpoint

PART_BYTES = 256 * limits.KIB
MOST_PARTS = 128


class Checkpoints(CheckpointsCalls):
    async def save(self, actor_id: str, data: bytes, *, node_id: str = "", incarnation: int = 0) -> Checkpoint:
        """Add a checkpoint of up to 32 MiB. A large one is uploaded in parts of 256 KiB, and appears whole or never."""
        if len(data) > MOST_PARTS * PART_BYTES:
            raise TooLarge(
                f"the checkpoint has {len(data):,} bytes, over the limit of 32 MiB",
                fix="Keep large state elsewhere, and save a reference to it.",
            )
        part_ids: list[str] = []
        if len(data) > PART_BYTES:
            for start in range(0, len(data), PART_BYTES):
                part_ids.append((await self.add_part(actor_id=actor_id, data=data[start : start + PART_BYTES])).part_id)
            data = b""
        reply = await self.add(
            actor_id=actor_id, data=data, part_ids=part_ids, node_id=node_id, incarnation=incarnation
        )
        return reply.checkpoint

    async def load(self, id: str) -> bytes:
        """Return all of a checkpoint's data."""
        first = await self._part(id, 0)
        return b"".join([first.data, *[(await self._part(id, part)).data for part in range(1, len(first.part_ids))]])

    async def _part(self, id: str, part: int) -> Checkpoint:
        checkpoint = (await self.get(id=id, part=part)).checkpoint
        if checkpoint.redacted:
            raise Forbidden(f"checkpoint {id!r} belongs to {checkpoint.user}", fix="Ask its owner or an admin.")
        return checkpoint
