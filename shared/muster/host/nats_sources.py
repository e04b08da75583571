"""Where nats-server can be fetched. Each source fills a scratch folder, and returns the program in it."""

import getpass
import hashlib
import http.client
import os
import platform
import re
import shutil
import subprocess
import tarfile
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path

from muster.errors import Unavailable

RELEASE = "v2.14.3"
# By `uname -sm`: the makers' name for the platform, and its archive's SHA-256 as in their Dockerfile for the release.
ARCHIVES = {
    "Linux x86_64": ("linux-amd64", "f3d0c820c749f81d717310fb00d4903919e70e3e66b268bd352a088b9788eb93"),
    "Linux aarch64": ("linux-arm64", "1759b6a0ddebade9471b7c02891dfaa8c73b526c6f3ce391d4e21ec3eceffab8"),
    "Linux ppc64le": ("linux-ppc64le", "12b4ecc73e7023b501a374913c7e70f7487107743dbab7cc7da627348b87f9d3"),
}

_RELEASES = "https://github.com/nats-io/nats-server/releases/download"
_MOST_BYTES = 64 * 1024 * 1024
_SILENCE_S = 20
# Debian's stable releases carry one that is too old. This one needs nothing but libc.
_SUITE = "testing"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def for_this_machine() -> dict[str, Callable[[Path], Path]]:
    """Return the sources by name, the first choice first."""
    sources: dict[str, Callable[[Path], Path]] = {}
    if _KEYRING.exists() and shutil.which("apt-get"):
        sources[f"Debian {_SUITE}'s package"] = partial(from_debian, "nats-server", "nats-server", _SUITE)
    machine = f"{platform.system()} {platform.machine()}"
    if machine in ARCHIVES:
        target, sha256 = ARCHIVES[machine]
        releases = os.environ.get("MUSTER_NATS_RELEASES", _RELEASES).rstrip("/")
        url = f"{releases}/{RELEASE}/nats-server-{RELEASE}-{target}.tar.gz"
        sources[url] = partial(from_archive, url, sha256)
    else:
        sources["the makers' releases"] = partial(_unpinned, machine)
    return sources


def from_debian(program: str, package: str, suite: str, scratch: Path) -> Path:
    """Unpack a package from the machine's own mirror. apt checks the signatures, and installs nothing."""
    mirror = re.search(r"^'(\S+/debian)/dists/", _run(scratch, "apt-get", "update", "--print-uris"), re.MULTILINE)
    if not mirror:
        raise Unavailable("apt knows no Debian mirror")
    for folder in "lists", "cache/archives":
        (scratch / folder / "partial").mkdir(parents=True)
    (scratch / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {mirror[1]} {suite} main\n")
    settings = {
        "Dir::Etc::sourcelist": scratch / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": scratch / "lists",
        "Dir::Cache": scratch / "cache",
        # apt's own account cannot enter our folder.
        "APT::Sandbox::User": getpass.getuser(),
        "APT::Update::Error-Mode": "any",
        "Acquire::Languages": "none",
        "Acquire::Retries": 1,
        "Acquire::http::Timeout": _SILENCE_S,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    _run(scratch, *apt, "update")
    _run(scratch, *apt, "download", package)
    for archive in scratch.glob("*.deb"):
        _run(scratch, "dpkg-deb", "--extract", archive.name, "unpacked")
    for found in scratch.glob(f"unpacked/usr/*bin/{program}"):
        return found
    raise Unavailable(f"it holds no {program}")


def from_archive(url: str, sha256: str, scratch: Path) -> Path:
    """Nothing is unpacked until the whole archive has the digest."""
    archive, program = scratch / "archive", scratch / "nats-server"
    try:
        with urllib.request.urlopen(url, timeout=_SILENCE_S) as response:
            content = response.read(_MOST_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Unavailable(str(getattr(error, "reason", error))) from None
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise Unavailable(f"its SHA-256 is {found} instead of {sha256}")
    archive.write_bytes(content)
    with tarfile.open(archive) as tar:
        for member in tar:
            if Path(member.name).name == program.name and (file := tar.extractfile(member)):
                program.write_bytes(file.read())
                program.chmod(0o755)
    return program


def _unpinned(machine: str, _scratch: Path) -> Path:
    raise Unavailable(f"Muster knows no digest for {machine}")


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(" ".join(done.stderr.partition("\n")[0].split()) or f"{command[0]} failed")
    return done.stdout
