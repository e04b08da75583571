import sys
from typing import Any

import orjson

from muster.cli.output import Json, cluster_session, printable
from muster.cli.records import find_collection, print_records, read_filters, summarise
from muster.client.collection import Listing
from muster.kit import json_out, schema


async def command(collection: str, /, *filters: str, after: int | None = None, json: Json = False) -> None:
    """Show a collection as it stands at one revision, then every change as it happens.

    ```
    muster watch nodes
    muster watch jobs kinds=finished --after 1041
    ```

    Args:
        collection: Such as nodes, objects, jobs, tasks, actors, leases or keys.
        filters: FIELD=VALUE, for the fields that `muster api COLLECTION.watch` shows.
        after: Show no snapshot, and exactly the changes after this revision.
        json: Print one JSON object a line.
    """
    found = find_collection(collection)
    fields = read_filters(found.endpoints["watch"], filters)
    after = fields.pop("after_revision", after)
    async with cluster_session() as cluster:
        calls = getattr(cluster, found.name)
        async for news in calls.follow(**fields) if after is None else calls.events(after, **fields):
            (_print_line if json else _print_for_people)(found, news)
            sys.stdout.flush()


def _print_line(collection: schema.Collection, news: Any) -> None:
    if isinstance(news, Listing):
        news = {"revision": news.revision, "kind": "snapshot", collection.name: [*news.records.values()]}
    print(orjson.dumps(news, default=json_out.to_dict).decode())


def _print_for_people(collection: schema.Collection, news: Any) -> None:
    if isinstance(news, Listing):
        print(f"{len(news.records)} {collection.name} at revision {news.revision}")
        if news.records:
            print_records([*news.records.values()])
    else:
        words = [str(news.revision), news.kind, news.id, summarise(getattr(news, collection.singular))]
        cause = getattr(news, "cause", "")
        print(printable("  ".join([*words, f"cause={cause}" if cause else ""]).rstrip()))
