import sys
from pathlib import Path

from muster.bbs import authored
from muster.cli.output import printable
from muster.errors import Invalid


def command(file: Path, /) -> None:
    """Check a long-running process's document. Needs no cluster.

    Args:
        file: A DesiredLRP in BBS's form, as JSON or YAML.
    """
    name = printable(str(file))
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Invalid(f"cannot read {name}: {error.strerror}", fix="Check the path.") from None
    except UnicodeDecodeError as error:
        raise Invalid(f"{name} is not UTF-8 text (see byte {error.start})", fix="Save it as UTF-8.") from None
    findings = authored.findings(authored.json_as_yaml(text) if file.suffix.lower() in (".json", ".jsonc") else text)
    if findings:
        sys.exit("\n".join(f"{name}:{line}:{column}: {printable(fault)}" for line, column, fault in findings))
    print(f"{name} is valid")
