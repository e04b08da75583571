import asyncio
import sys
from datetime import UTC, datetime
from pathlib import Path

from muster.cli.durations import parse_duration_ms
from muster.client import connect
from muster.context import Context
from muster.errors import Invalid, MusterError
from muster.host.backups import back_up
from muster.host.layout import Layout

_SCHEDULED = "muster-%Y%m%dT%H%M%SZ.tar"
_ANY_SCHEDULED = "muster-????????T??????Z.tar"


async def command(file: Path, /, *, every: str | None = None, keep: int = 14) -> None:
    """Back a running cluster up, as an admin. The file holds every user's secrets, so guard it.

    ```
    muster backup lab.tar
    muster backup /backups --every 6h
    ```

    Args:
        file: The file to write; with --every, the folder for them.
        every: Keep running, and take a backup this often.
        keep: With --every, how many of the newest to keep.
    """
    home = _home()
    if not home:
        print("This context is not a data folder's own, so the backup will lack the TLS authority.", file=sys.stderr)
    if every is None:
        return await _take(file, home)
    if keep < 1 or not file.is_dir():
        raise Invalid("--every needs a folder, and --keep at least 1", fix="Try `muster backup . --every 6h`.")
    pause_s, has_worked = max(1, parse_duration_ms(every) / 1000), False
    while True:
        try:
            await _take(file / datetime.now(UTC).strftime(_SCHEDULED), home)
        except MusterError as error:
            if not has_worked:
                raise
            print(f"muster: {error}", file=sys.stderr)
        else:
            has_worked = True
            for old in sorted(file.glob(_ANY_SCHEDULED))[:-keep]:
                old.unlink()
        await asyncio.sleep(pause_s)


async def _take(file: Path, home: Layout | None) -> None:
    async with connect() as cluster:
        await back_up(cluster, file, home)
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).", flush=True)


def _home() -> Layout | None:
    """Return the data folder whose admin we are, if any."""
    context = Context.path().expanduser().resolve()
    layout = Layout(context.parent.parent)
    return layout if context == layout.admin_context and layout.settings.exists() else None
