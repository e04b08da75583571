"""Network options, the settings that a data folder remembers, and TLS."""

import json
import socket
import ssl
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import nats
import psutil
import pytest
from cryptography import x509

import muster
from muster.context import Context
from muster.errors import Conflict, Invalid, Unavailable
from muster.host.layout import Layout
from muster.host.network import Network
from muster.host.prepare import prepare, set_up
from muster.host.settings import Settings
from tests.host.running import succeeded
from tests.support.lab import LOCAL_NODE

# An advertised name turns TLS on without opening a port to the network.
WITH_TLS = Network(advertise=("localhost", "head.example.org"))


@pytest.fixture
def layout(tmp_path):
    return Layout(tmp_path / "data")


def start(lab, network, *parts):
    prepare(lab.layout, port=lab.port, node_id=LOCAL_NODE, network=network)
    lab.start(*parts)
    return Context.read(lab.layout.admin_context)


@contextmanager
def greeted(port):
    with socket.create_connection(("127.0.0.1", port)) as plain:
        yield plain, json.loads(plain.makefile().readline().removeprefix("INFO"))


def handshake(port, ca, name):
    tls = ssl.create_default_context(cafile=ca)
    tls.verify_flags |= ssl.VERIFY_X509_STRICT
    with greeted(port) as (plain, _info):
        tls.wrap_socket(plain, server_hostname=name).close()


@pytest.mark.parametrize(
    ("network", "for_people", "for_parts"),
    [
        (Network(), "nats://127.0.0.1:4222", "nats://127.0.0.1:4222"),
        (Network("::1"), "nats://[::1]:4222", "nats://[::1]:4222"),
        (Network("0.0.0.0"), f"tls://{socket.gethostname()}:4222", "tls://127.0.0.1:4222"),
        (Network("192.0.2.7"), "tls://192.0.2.7:4222", "tls://192.0.2.7:4222"),
        (Network("0.0.0.0", ("head",), nats_host="nats"), "tls://head:4222", "tls://nats:4222"),
    ],
)
def test_listening_on_a_network_turns_tls_on(layout, network, for_people, for_parts):
    set_up(layout, Settings.of(layout, network=network))
    admin, jobs = Context.read(layout.admin_context), Context.read(layout.context("jobs"))
    assert (admin.url, jobs.url) == (for_people, for_parts)
    assert bool(admin.ca) == bool(jobs.ca) == ("tls:" in layout.nats_config.read_text()) == ("tls:" in for_people)


def test_the_certificate_carries_each_address_that_is_listened_on(layout):
    set_up(layout, Settings.of(layout, network=Network("0.0.0.0")))
    certificate = x509.load_pem_x509_certificate(layout.nats_certificate.read_bytes())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    own = {
        entry.address for found in psutil.net_if_addrs().values() for entry in found if entry.family == socket.AF_INET
    }
    assert own <= {str(name.value) for name in names}


def test_a_folder_remembers_its_node_ports_network_and_passwords(layout, monkeypatch):
    first = Settings.of(layout, port=5000, network=WITH_TLS)
    set_up(layout, first)
    admin = Context.read(layout.admin_context)
    authority = Path(admin.ca).read_text()
    monkeypatch.setattr(socket, "gethostname", lambda: "renamed")
    assert Settings.of(layout, network=Network()) == first
    set_up(layout, Settings.of(layout))
    assert (Context.read(layout.admin_context), Path(admin.ca).read_text()) == (admin, authority)
    assert not Settings.of(layout, network=Network("127.0.0.1")).network.has_tls
    with pytest.raises(Conflict, match="bookings depend on that"):
        Settings.of(layout, node_id="renamed")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 0}, "0 is not a port"),
        ({"http_port": 65536}, "65536 is not a port"),
        ({"port": 5000, "http_port": 5000}, "--port and --http-port are the same"),
        ({"node_id": "n" * 257}, "over 256 bytes"),
        ({"network": Network("everywhere")}, "not an IP address"),
        ({"network": Network(advertise=("head:4222",))}, "not a host name"),
        ({"network": Network(ca=Path("ca.pem"))}, "do not fit together"),
        ({"network": Network(ca=Path("absent.pem"), ca_key=Path("absent.pem"))}, "cannot read absent.pem"),
        ({"network": Network(ca=Path(__file__), ca_key=Path(__file__))}, "holds no certificate"),
    ],
)
def test_bad_options_are_refused_and_not_remembered(layout, options, cause):
    with pytest.raises(Invalid, match=cause):
        set_up(layout, Settings.of(layout, **options))
    assert not layout.settings.exists()


def test_the_server_demands_tls_and_proves_only_its_own_names(lab):
    admin = start(lab, WITH_TLS)
    with greeted(lab.port) as (_plain, info):
        assert info["tls_required"]
    for name in "head.example.org", "127.0.0.1":
        handshake(lab.port, admin.ca, name)
    with pytest.raises(ssl.SSLCertVerificationError):
        handshake(lab.port, admin.ca, "other.example.org")
    assert "PRIVATE KEY" not in Path(admin.ca).read_text()


@pytest.mark.parametrize("issued", [False, True], ids=["with its key", "with a certificate that it issued"])
def test_a_given_authority_is_used(lab, layout, issued):
    prepare(layout, port=1, node_id="n", network=WITH_TLS)
    ca, pem = Path(Context.read(layout.admin_context).ca), layout.nats_certificate
    files = {"cert": pem, "key": pem} if issued else {"ca_key": layout.authority}
    admin = start(lab, replace(WITH_TLS, ca=ca, **files))
    handshake(lab.port, ca, "head.example.org")
    assert Path(admin.ca).read_text() == ca.read_text()
    assert not lab.layout.authority.exists()
    with pytest.raises(Invalid, match="is not the key of"):
        prepare(layout, port=1, node_id="n", network=replace(WITH_TLS, ca=ca, ca_key=pem))


async def test_a_user_s_files_work_with_a_plain_client_and_after_a_move(lab, layout, tmp_path):
    start(lab, WITH_TLS, "nodes")
    (here := tmp_path / "here").mkdir()
    added = lab.run("user", "add", "ada", "--output", "ada.json", cwd=here)
    assert "ada.json and ada.ca.pem" in succeeded(added)
    assert added.stderr == ""

    context = json.loads((here / "ada.json").read_text())
    tls = ssl.create_default_context(cafile=context["ca"])
    async with await nats.connect(context["url"], user=context["user"], password=context["password"], tls=tls) as plain:
        assert json.loads((await plain.request("muster.v1.nodes.list", timeout=10)).data)["nodes"] == []

    moved = Context.read(here.rename(tmp_path / "there") / "ada.json")
    async with muster.connect(moved) as ada:
        assert (await ada.users.get(id="ada")).user.role == "member"

    prepare(layout, port=1, node_id="n", network=WITH_TLS)
    with pytest.raises(Unavailable, match="certificate verify failed"):
        async with muster.connect(replace(moved, ca=Context.read(layout.admin_context).ca)):
            pass
