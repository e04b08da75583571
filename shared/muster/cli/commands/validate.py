from pathlib import Path

from muster.cli import process_files
from muster.cli.output import printable


def command(file: Path, /) -> None:
    """Check a long-running process's document. Needs no cluster.

    ```
    muster validate web.yaml
    ```

    Args:
        file: A DesiredLRP in BBS's form or the short one, as JSON or YAML.
    """
    process_files.read(file)
    print(f"{printable(str(file))} is valid")
