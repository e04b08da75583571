"""How a service stands now. It travels as the `metadata` of `$SRV.STATS`, whose values are text."""

import shutil

from muster.kit.clock import now_ms
from muster.kit.feed import Feed
from muster.kit.runtime import Runtime
from muster.kit.service import S
from muster.kit.store import Store


def read_gauges(runtime: Runtime[S], store: Store, feed: Feed) -> dict[str, str]:
    """Return each by name. One with a label has it after a dot."""
    files = store.path, store.path.with_name(f"{store.path.name}-wal")
    gauges = {
        "time_ms": now_ms(),
        "revision": runtime.ledger.saved_revision,
        "store_bytes": sum(path.stat().st_size for path in files if path.exists()),
        "disk_free_bytes": shutil.disk_usage(store.path.parent).free,
        "watch_lag_revisions": feed.lag,
        **{f"records.{name}": len(table) for name, table in runtime.state.tables.items() if table.saved},
        **{f"mirror_lag_ms.{collection}": lag_ms for collection, lag_ms in runtime.mirrors.lags_ms().items()},
    }
    return {name: str(value) for name, value in gauges.items()}
