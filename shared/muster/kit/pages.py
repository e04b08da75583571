"""`list`, for every collection. Pages go by id, so a token stays good through any change or restart."""

import base64
from collections.abc import AsyncIterator
from typing import Any

from google.protobuf.message import DecodeError

from muster.errors import Invalid
from muster.kit import limits
from muster.kit.call import Call
from muster.kit.runtime import Runtime
from muster.kit.schema import first_field
from muster.kit.service import View
from muster.kit.state import Table
from muster.proto.store_pb2 import PageToken

# A filter that matches little ends its page after this many records, so that no request runs for long.
_MOST_SCANNED = 100_000


async def list_page(table: Table[Any], view: View, runtime: Runtime[Any], request: Any, call: Call) -> Any:
    prefix = view.scope(request, call.caller) + getattr(request, "prefix", "")
    selects = view.selector(request, call.caller)
    token = PageToken(collection=table.name, revision=runtime.ledger.saved_revision)
    if request.page_token:
        token = _read_token(request.page_token, table.name)
    page = call.endpoint.reply(revision=token.revision)
    records = getattr(page, first_field(type(page)).name)
    page_size = request.page_size or limits.PAGE_RECORDS

    def continue_after(id: str) -> None:
        token.last_id = id
        page.next_page_token = base64.urlsafe_b64encode(token.SerializeToString()).decode()

    def halve(_page: Any) -> bool:
        if len(records) < 2:
            return False
        del records[len(records) // 2 :]
        continue_after(ids[len(records) - 1])
        return True

    call.shrink = halve
    ids: list[str] = []
    size = scanned = 0
    async for id in _ids(runtime, call, table.name, prefix, after=token.last_id):
        row = table.rows.get(id)
        if row is None:
            continue
        record = table.parse(row)
        if selects is None or selects(record):
            if len(ids) == page_size or size + len(row) > limits.BODY_BYTES:
                continue_after(ids[-1])
                break
            view.present(record)
            records.append(record)
            ids.append(id)
            size += len(row)
        if (scanned := scanned + 1) == _MOST_SCANNED:
            continue_after(id)
            break
    return page


async def _ids(runtime: Runtime[Any], call: Call, table: str, prefix: str, *, after: str) -> AsyncIterator[str]:
    while True:
        async with call.pace:
            # The least text that is greater than another is that one and a NUL.
            ids = await runtime.archive.ids_from(table, max(prefix, after + "\0"), limits.PAGE_RECORDS + 1)
        for id in ids:
            if not id.startswith(prefix):
                return
            yield id
        if len(ids) <= limits.PAGE_RECORDS:
            return
        after = ids[-1]


def _read_token(text: str, collection: str) -> PageToken:
    try:
        token = PageToken.FromString(base64.b64decode(text, altchars=b"-_", validate=True))
    except (ValueError, DecodeError):
        token = PageToken()
    if token.collection != collection:
        raise Invalid(
            f"page_token is not one that {collection}.list gave",
            fix="Pass the last page's next_page_token unchanged, or leave it out to start again.",
            fields=["page_token"],
        )
    return token
