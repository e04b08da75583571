"""Reads the file that describes a long-running process."""

import codecs
import sys
from pathlib import Path

from muster.bbs import authored
from muster.cli.output import printable
from muster.errors import Invalid


def read(file: Path) -> authored.Authored:
    """Return what a file says, or exit with each of its faults."""
    name = printable(str(file))
    try:
        content = file.read_bytes()
        # Windows PowerShell and Notepad's "Unicode" write UTF-16.
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise Invalid(f"cannot read {name}: {error.strerror}", fix="Check the path.") from None
    except UnicodeDecodeError as error:
        raise Invalid(f"{name} is not UTF-8 text (see byte {error.start})", fix="Save it as UTF-8.") from None
    found = authored.understand(authored.json_as_yaml(text) if file.suffix.lower() in (".json", ".jsonc") else text)
    if found.findings:
        sys.exit("\n".join(f"{name}:{line}:{column}: {printable(fault)}" for line, column, fault in found.findings))
    run = found.document["action"].get("run", {})
    if found.is_short and run.get("dir") and found.document["rootfs"].startswith("preloaded:"):
        run["dir"] = str(file.absolute().parent.joinpath(run["dir"]).resolve())
    return found
