"""One key at a time. Calls made in the same turn of the event loop still travel as one request."""

from functools import cached_property

from muster.client import requests
from muster.client.calls.keys import KeysCalls
from muster.client.merging import Merger
from muster.client.results import checked, only_result
from muster.proto.common_pb2 import BatchReply
from muster.proto.keys_pb2 import GetKeysReply, Key, PutKeysRequest

_put_request = requests.builder(PutKeysRequest)


class Keys(KeysCalls):
    async def put_one(
        self,
        name: str,
        value: bytes,
        *,
        namespace: str = "",
        if_revision: int | None = None,
        if_token: int | None = None,
        lease_token: int = 0,
    ) -> int:
        """Set a value, and return the key's new revision. `if_revision=0` creates it only if it is not there."""
        item = _item(name, namespace, if_revision, if_token)
        item["value"] = value
        if lease_token:
            item["lease_token"] = lease_token
        revision: int = checked(await self._single_puts.submit(_put_request({"keys": [item]}))).revision
        return revision

    async def get_one(self, name: str, *, namespace: str = "") -> Key | None:
        """Return a key, with its `value` and `revision`, or None if there is none."""
        result = only_result(await self._call("get", GetKeysReply, {"keys": [_item(name, namespace)]}))
        return result.key if result.HasField("key") else None

    async def delete_one(
        self, name: str, *, namespace: str = "", if_revision: int | None = None, if_token: int | None = None
    ) -> None:
        """Delete a key, if it is there."""
        only_result(await self._call("delete", BatchReply, {"keys": [_item(name, namespace, if_revision, if_token)]}))

    @cached_property
    def _single_puts(self) -> Merger:
        return Merger(self._link, self._collection.endpoints["put"], is_bare=True)

    def id_of(self, record: Key) -> str:
        return record.name


def _item(name: str, namespace: str, if_revision: int | None = None, if_token: int | None = None) -> dict[str, object]:
    # protobuf takes as long over a field that is None as over one that is set.
    item: dict[str, object] = {"name": name}
    if namespace:
        item["namespace"] = namespace
    if if_revision is not None:
        item["if_revision"] = if_revision
    if if_token is not None:
        item["if_token"] = if_token
    return item
