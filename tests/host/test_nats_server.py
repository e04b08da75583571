"""Finding and fetching nats-server. Scripts that print a version stand in for it, and a local server has releases."""

import hashlib
import io
import platform
import shutil
import subprocess
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from muster.errors import Invalid, NotFound
from muster.host import nats_server, nats_sources

DPKG_DEB = shutil.which("dpkg-deb")


def script(version):
    return f"#!/bin/sh\necho 'nats-server: v{version}'\n"


def install(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def archive_of(version):
    content, packed = script(version).encode(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        member = tarfile.TarInfo("nats-server-release/nats-server")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Release(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200 if self.server.archive else 404)
        self.end_headers()
        self.wfile.write(self.server.archive)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def releases(tmp_path, monkeypatch):
    """A machine with nothing on PATH and an empty cache, and the server of its releases."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Release) as server:
        server.archive, server.asked = archive_of("2.14.3"), []
        digest = hashlib.sha256(server.archive).hexdigest()
        monkeypatch.setattr(nats_sources, "ARCHIVES", {f"{platform.system()} {platform.machine()}": ("here", digest)})
        monkeypatch.setenv("MUSTER_NATS_RELEASES", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("MUSTER_NATS_SERVER", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def cached(tmp_path):
    return tmp_path / "cache" / "muster" / "nats-server"


def test_the_variable_comes_before_path_and_path_before_the_cache(tmp_path, monkeypatch, cached, releases):
    assert install(cached, script("2.15.0")) == nats_server.find()
    assert install(tmp_path / "bin" / "nats-server", script("2.14.3")) == nats_server.find()
    monkeypatch.setenv("MUSTER_NATS_SERVER", str(tmp_path / "named"))
    assert install(tmp_path / "named", script("3.0.0")) == nats_server.find()
    assert releases.asked == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (script("2.14.2"), "is too old, at 2.14.2"),
        (script("2.9.10"), "is too old, at 2.9.10"),
        (script("2.14.3-RC.1"), "is too old, at 2.14.3-RC.1"),
        ("#!/bin/sh\necho other 9.9.9\n", "is not a nats-server"),
        ("no program", "is not a nats-server"),
    ],
)
def test_a_named_program_is_never_swapped_for_another(tmp_path, monkeypatch, text, cause):
    install(tmp_path / "bin" / "nats-server", script("2.15.0"))
    monkeypatch.setenv("MUSTER_NATS_SERVER", str(install(tmp_path / "named", text)))
    with pytest.raises(Invalid, match=cause):
        nats_server.find()


def test_old_ones_are_passed_over_and_the_fetch_is_announced(tmp_path, cached, capsys):
    install(tmp_path / "bin" / "nats-server", script("2.9.10"))
    install(cached, script("2.10.27"))
    assert nats_server.find().read_text() == script("2.14.3")
    assert "/v2.14.3/nats-server-v2.14.3-here.tar.gz" in capsys.readouterr().err


def test_those_who_ask_at_once_share_one_download(cached, releases):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: nats_server.find(), range(4))) == {cached}
    assert len(releases.asked) == 1


@pytest.mark.parametrize(
    ("archive", "cause"), [(archive_of("9.9.9"), "its SHA-256 is"), (b"", "Not Found")], ids=["other", "none"]
)
def test_only_the_pinned_archive_is_unpacked(cached, releases, archive, cause):
    releases.archive = archive
    with pytest.raises(NotFound, match=f"{cause}.*Install nats-server 2.14.3 or later"):
        nats_server.find()
    assert [path.name for path in cached.parent.iterdir()] == ["nats-server.lock"]


def test_nothing_is_fetched_for_a_machine_with_no_pinned_digest(monkeypatch, releases):
    monkeypatch.setattr(nats_sources, "ARCHIVES", {})
    with pytest.raises(NotFound, match="knows no digest"):
        nats_server.find()
    assert releases.asked == []


@pytest.mark.skipif(not DPKG_DEB, reason="dpkg-deb is not installed")
@pytest.mark.parametrize(("in_debian", "found"), [("2.15.1", "2.15.1"), ("2.10.27", "2.14.3"), (None, "2.14.3")])
def test_debian_s_package_comes_before_the_archive_if_it_will_do(tmp_path, monkeypatch, in_debian, found):
    search = f"{tmp_path / 'bin'}:{Path(DPKG_DEB).parent}"
    package = tmp_path / "package"
    install(package / "usr/sbin/nats-server", script(in_debian))
    control = "Package: nats-server\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: test\n"
    install(package / "DEBIAN/control", control).parent.chmod(0o755)
    if in_debian:
        subprocess.run([DPKG_DEB, "--build", package], check=True, capture_output=True, env={"PATH": search})
    apt_get = f"""#!/bin/sh
        case "$*" in
          *--print-uris) echo "'file:///mirror/debian/dists/stable/InRelease'" ;;
          *download*) cp '{package}.deb' . ;;
        esac"""
    install(tmp_path / "bin" / "apt-get", apt_get)
    for tool in "cp", "dpkg-deb", "tar":
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool, path=f"{search}:/bin"))
    monkeypatch.setattr(nats_sources, "_KEYRING", package)
    assert nats_server.find().read_text() == script(found)
