import shlex
from pathlib import Path

from muster.context import default_data_dir
from muster.host.backups import restore
from muster.host.layout import Layout


async def command(file: Path, /, *, data: Path | None = None) -> None:
    """Check a backup, and restore it into an empty data folder. Nothing is ever overwritten.

    ```
    muster restore lab.tar --data /var/lib/muster
    ```

    Args:
        file: From `muster backup`.
        data: A new or empty folder. By default ~/.local/share/muster.
    """
    layout = Layout((data or default_data_dir()).expanduser().absolute())
    await restore(file, layout)
    print("Restored. Make sure that the old cluster has stopped, and run:")
    print(f"  muster up --data {shlex.quote(str(layout.root))}")
