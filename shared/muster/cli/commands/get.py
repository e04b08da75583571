from muster.cli.output import Json, cluster_session, print_json
from muster.cli.records import find_collection, read_filters
from muster.errors import NotFound


async def command(collection: str, id: str, /, *filters: str, json: Json = True) -> None:
    """Print one record of any collection, as JSON.

    ```
    muster get nodes gpu-1
    muster get leases leader namespace=team
    ```

    Args:
        collection: Such as nodes, objects, jobs, tasks, actors, leases or keys.
        id: The record's id, or a lease's or a key's name.
        filters: FIELD=VALUE, such as the namespace.
    """
    found = find_collection(collection)
    fields = read_filters(found.endpoints["list"], filters) | {"prefix": id, "page_size": 1}
    async with cluster_session() as cluster:
        calls = getattr(cluster, found.name)
        # An id comes before all others that start with it.
        first = await anext(calls.all(**fields), None)
    if first is None or calls.id_of(first) != id:
        raise NotFound(f"there is no {id!r} among the {found.name}", fix=f"`muster list {found.name}` shows them.")
    print_json(first)
