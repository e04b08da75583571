"""`make proto`: writes everything that follows from the .proto files."""

import subprocess
import sys
import tempfile
from pathlib import Path

import grpc_tools
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from tools import client_calls, client_twins, reference
from tools.sources import Sources

ROOT = Path(__file__).parent.parent
GENERATED = (
    "shared/muster/proto/*_pb2.py",
    "shared/muster/proto/*_pb2.pyi",
    "shared/muster/client/calls/*.py",
    "docs/api.md",
)


def generate() -> dict[Path, str]:
    """Return each generated file's text, by its path from the root."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        protos = sorted(str(path.relative_to(ROOT / "shared")) for path in ROOT.glob("shared/muster/proto/*.proto"))
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-I{Path(grpc_tools.__file__).parent / '_proto'}"]
        outputs = [f"--python_out={scratch}", f"--pyi_out={scratch}", f"--descriptor_set_out={scratch / 'schema'}"]
        subprocess.run([*protoc, *outputs, "--include_source_info", *protos], cwd=ROOT / "shared", check=True)
        files = {"shared" / path.relative_to(scratch): path.read_text() for path in scratch.rglob("*_pb2.*")}
        sources = Sources(FileDescriptorSet.FromString((scratch / "schema").read_bytes()))
    client = ROOT / "shared/muster/client"
    modules = client_calls.modules(sources, client) | {"twins.py": client_twins.module(sources.collections(), client)}
    for module, text in modules.items():
        path = Path("shared/muster/client/calls", module)
        files[path] = _tidy(path, text)
    return files | {Path("docs/api.md"): reference.page(sources)}


def on_disk() -> dict[Path, str]:
    return {path.relative_to(ROOT): path.read_text() for pattern in GENERATED for path in ROOT.glob(pattern)}


def _tidy(path: Path, source: str) -> str:
    for command in ["check", "--quiet", "--fix", "--exit-zero", "--select=I,F401"], ["format"]:
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(path)]
        source = subprocess.run(ruff, input=source, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    return source


def main() -> None:
    files = generate()
    for stale in on_disk().keys() - files.keys():
        (ROOT / stale).unlink()
    for path, text in files.items():
        (ROOT / path).write_text(text)


if __name__ == "__main__":
    main()
