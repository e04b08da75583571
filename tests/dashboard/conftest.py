import pytest
from playwright.sync_api import expect

from muster import connect_blocking
from tests.commands.workshop import Workshop
from tests.dashboard.site import Site
from tests.support import browser

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def running_site(tmp_path_factory):
    lab = Workshop(tmp_path_factory.mktemp("cluster"))
    try:
        url = browser.start_dashboard(lab.start("nodes", "planner", "jobs", "lrp"))
        with connect_blocking(lab.admin) as cluster:
            yield Site(lab, url, cluster).furnished()
    finally:
        lab.close()


@pytest.fixture
def site(running_site):
    """A cluster with a dashboard, members, and the nodes n1 and n2 of four GPUs each. Nothing is booked."""
    yield running_site
    running_site.clear()


@pytest.fixture(scope="package")
def chromium():
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def visit(chromium):
    """Opens an address in a browser of its own. No page may throw, or ask anything of another host."""
    profiles, faults = [], []

    def visit(address, **options):
        options = {"viewport": browser.LAPTOP, "timezone_id": "UTC", "locale": "en-GB"} | options
        profiles.append(profile := chromium.new_context(**options))
        profile.on("weberror", lambda fault: faults.append(fault.error))
        profile.on("request", lambda it: it.url.startswith("http://127.0.0.1:") or faults.append(it.url))
        profile.set_default_timeout(20_000)
        page = profile.new_page()
        page.goto(address)
        return page

    yield visit
    for profile in profiles:
        profile.close()
    assert not faults


@pytest.fixture
def page_of(site, visit):
    """Opens the dashboard, signed in as a user."""

    def page_of(user, page="", **options):
        opened = visit(browser.sign_in_link(site.url, site.contexts[user]), **options)
        expect(opened.get_by_role("navigation")).to_be_visible()
        if page:
            opened.get_by_role("navigation").get_by_role("link", name=page).click()
        return opened

    return page_of
