"""Notices on a real cluster, and their way to a real webhook and mail server."""

import json
import ssl
import time

import pytest

from muster.context import Context
from muster.errors import Forbidden
from muster.host.layout import Layout
from muster.host.network import Network
from muster.host.prepare import prepare
from tests.admin.receivers import mail_server, webhook
from tests.host.running import succeeded
from tests.support.lab import eventually, wait_until

PARTS = "nodes", "planner", "jobs"
HOSTILE = "<!channel> =1+1\r\nBcc: eve@example.org\r\n.\r\n\x1b[2J é"


async def lose_a_booking(cluster, user, name=""):
    """Have a booking displaced by maintenance of the only node that it may use."""
    node, start_ms = f"node-{time.time_ns()}", int(time.time() + 3600) * 1000
    await cluster.nodes.register(id=node, resources={"cpu": 1}, ttl_ms=600_000)
    stage = {"resources": {"cpu": 1}, "duration_ms": 60_000, "node_ids": [node]}
    await cluster.reservations.submit(user=user, name=name, arrival_ms=start_ms, slack_ms=0, stages=[stage])
    await cluster.reservations.maintain(node_ids=[node], start_ms=start_ms, duration_ms=60_000)


def test_the_inbox_shows_a_job_s_start_and_failure_once(shared_lab):
    shared_lab.start("agent", options=["--local"])
    assert shared_lab.run("run", "--", "sh", "-c", "sleep 0.5; exit 3 # secret").returncode == 3
    listing = "list", "notices", "--json"
    wait_until(lambda: "failed" in succeeded(shared_lab.run(*listing)), "the notice")
    shown = succeeded(shared_lab.run("inbox"))
    assert "started on local" in shown
    assert "exit code 3" in shown
    assert "secret" not in shown
    assert json.loads(succeeded(shared_lab.run("inbox", "--json"))) == []


async def test_what_happens_while_the_registry_is_down_is_told_once_and_to_its_owner_alone(shared_lab, cluster):
    ada, bo = await shared_lab.add_user("ada"), await shared_lab.add_user("bo")
    await lose_a_booking(cluster, "ada")
    await eventually(lambda: inbox(cluster, "ada"))
    (maintenance,) = [it async for it in cluster.reservations.all(maintenance=True)]
    shared_lab.kill("nodes")
    await cluster.reservations.delete(id=maintenance.id)
    shared_lab.start("nodes")

    async def both():
        return len(told := await inbox(cluster, "ada")) > 1 and told

    assert await eventually(both) == ["evicted", "moved"]
    async with shared_lab.connect(ada) as as_ada, shared_lab.connect(bo) as as_bo:
        assert await inbox(as_ada) == ["evicted", "moved"]
        assert await inbox(as_bo) == []
        with pytest.raises(Forbidden):
            await inbox(as_bo, "ada")


async def inbox(cluster, user=None):
    return [notice.kind async for notice in cluster.notices.all(user=user)]


async def test_a_webhook_gets_what_it_missed_and_cannot_redirect(shared_lab, cluster):
    cy = await shared_lab.add_user("cy")
    with webhook() as hook:
        succeeded(shared_lab.run("notices", "allow", f"{hook.url}/lab"))
        assert "no admin has allowed" in shared_lab.run("notices", "subscribe", hook.url, context=cy).stderr
        succeeded(shared_lab.run("notices", "subscribe", f"{hook.url}/lab/cy", "--kind", "evicted", context=cy))
        assert hook.kinds() == ["subscribed"]

        hook.status = 307
        await lose_a_booking(cluster, "cy", HOSTILE)

        async def complaint():
            return (await cluster.subscriptions.list(prefix="cy/")).subscriptions[0].last_error

        assert "status 307" in await eventually(complaint)
        hook.status = 200
        await eventually(lambda: hook.kinds() == ["subscribed", "evicted"])
        assert set(hook.paths) == {"/lab/cy"}
        body = hook.posts[-1][1]
        assert "&lt;!channel&gt;" in body["text"]
        assert HOSTILE in body["notices"][0]["text"]
        succeeded(shared_lab.run("notices", "unsubscribe", f"{hook.url}/lab/cy", context=cy))


async def test_a_hostile_name_stays_text_in_mail_and_the_terminal(shared_lab, cluster):
    di = await shared_lab.add_user("di")
    with mail_server() as mail:
        server = {"url": f"smtp://127.0.0.1:{mail.port}", "sender": "muster@example.org"}
        await cluster.destinations.allow(id="@example.org", mail_server=server)
        async with shared_lab.connect(di) as as_di:
            await as_di.subscriptions.add(address="di@example.org")
        await eventually(lambda: mail.messages)
        await lose_a_booking(cluster, "di", HOSTILE)
        await eventually(lambda: len(mail.messages) == 2)
        await cluster.destinations.remove(id="@example.org")
    message, spelled_out = mail.messages[1], r"<!channel> =1+1\r\nBcc: eve@example.org\r\n.\r\n\x1b[2J é"
    assert mail.recipients == ["di@example.org"] * 2
    assert (message["Subject"], message["Bcc"], message.get_content_type()) == (
        "[Muster] 1 notice: evicted",
        None,
        "text/plain",
    )
    assert spelled_out in message.get_content()
    assert spelled_out in succeeded(shared_lab.run("inbox", context=di))


@pytest.mark.parametrize("scheme", ["starttls", "smtps"])
@pytest.mark.filterwarnings("ignore:.*(login_data|AUTH)")
@pytest.mark.long
async def test_mail_logs_in_only_to_a_server_that_it_trusts(lab, tmp_path, scheme):
    # Another cluster's certificate serves as the mail server's.
    other = Layout(tmp_path / "other")
    prepare(other, port=1, node_id="n", network=Network(advertise=("localhost",)))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(other.nats_certificate)
    options = {"tls_context": tls} if scheme == "starttls" else {"ssl_context": tls, "auth_require_tls": False}
    lab.start("nodes")
    with mail_server(**options) as mail:
        server = {"url": f"{scheme}://localhost:{mail.port}", "sender": "m@example.org", "login": "m", "password": "pw"}
        async with lab.connect() as cluster:
            allowed = await cluster.destinations.allow(id="@example.org", mail_server=server)
            assert allowed.destination.mail_server.password == ""
            added = await cluster.subscriptions.add(address="admin@example.org")
            failed = await anext(cluster.subscriptions.events(added.revision))
        assert "CERTIFICATE_VERIFY_FAILED" in failed.subscription.last_error
        assert not mail.logins
        lab.kill("nodes")
        lab.start("nodes", env={"SSL_CERT_FILE": Context.read(other.admin_context).ca})
        await eventually(lambda: mail.messages)
    assert mail.logins == [(b"m", b"pw")]
