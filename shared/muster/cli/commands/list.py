from muster.cli.output import Json, cluster_session, print_json
from muster.cli.records import find_collection, print_records, read_filters


async def command(collection: str, /, *filters: str, json: Json = False) -> None:
    """List any collection's records.

    ```
    muster list actors state=alive
    muster list keys namespace=team prefix=config/
    ```

    Args:
        collection: Such as nodes, objects, jobs, tasks, actors, leases or keys.
        filters: FIELD=VALUE, for the fields that `muster api COLLECTION.list` shows.
    """
    found = find_collection(collection)
    fields = read_filters(found.endpoints["list"], filters)
    async with cluster_session() as cluster:
        records = [record async for record in getattr(cluster, found.name).all(**fields)]
    (print_json if json else print_records)(records)
