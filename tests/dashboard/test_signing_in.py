"""How a browser gets in, and how other sites are kept out."""

import json
import threading
from dataclasses import asdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.dashboard.site import tomorrow
from tests.support import browser

pytestmark = pytest.mark.browser


@pytest.fixture
def other_site(tmp_path):
    """On the same host, which to a cookie is the same site."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_link_works_once_and_leaves_no_trace_in_the_address(site, visit):
    link = browser.sign_in_link(site.url, site.contexts["ada"])
    page = visit(link)
    expect(page.get_by_role("banner")).to_contain_text("adamember")
    assert "ticket" not in page.url
    expect(visit(link).get_by_role("alert")).to_contain_text("has been used")


def test_a_context_file_signs_in_however_it_was_saved(site, visit):
    page = visit(site.url)

    def choose(content):
        page.get_by_label("context file").set_input_files({"name": "a.json", "mimeType": "", "buffer": content})

    login = asdict(site.contexts["bob"])
    wrong = json.dumps(login | {"password": "guess"}).encode()
    for content, cause in (b"url: x", "not JSON"), (b"[]", "no user and password"), (wrong, "does not accept"):
        choose(content)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    for encoding in "utf-8-sig", "utf-16":
        choose(json.dumps(login, indent=2).replace("\n", "\r\n").encode(encoding))
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_text("To sign in")).to_be_visible()


def test_revoking_a_user_signs_their_page_out(site, page_of):
    site.add_user("leaver")
    page = page_of("leaver")
    site.cluster.users.revoke(id="leaver")
    expect(page.get_by_text("To sign in")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_another_site_cannot_act_through_a_signed_in_browser(site, page_of, other_site):
    site.book("ada", tomorrow(4), 3)
    page = page_of("ada")
    session = page.evaluate("localStorage.getItem('muster.session')")
    assert page.context.cookies() == []
    # Even a site that had the session could not use it from a page.
    greet = """([url, session]) => new Promise((done) => {
        const socket = new WebSocket(url.replace("http", "ws") + "/api/socket");
        socket.onopen = () => socket.send(JSON.stringify({ session }));
        socket.onmessage = ({ data }) => done(JSON.parse(data).user);
        socket.onclose = () => done("refused");
    })"""
    assert page.evaluate(greet, [site.url, session]) == "ada"
    page.goto(other_site)
    assert page.evaluate(greet, [site.url, session]) == "refused"

    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.set_content(f'<iframe src="{site.url}"></iframe>')
