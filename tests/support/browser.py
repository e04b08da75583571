"""Real Chromium, on a dashboard that a lab serves."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from muster.cli import browser
from tests.support.lab import free_port

LAPTOP = {"width": 1366, "height": 768}


@contextmanager
def chromium():
    """The one in CHROMIUM, else Debian's headless one, else the one that `make test-browser` fetched."""
    program = shutil.which(os.environ.get("CHROMIUM") or "chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def start_dashboard(lab):
    """Return its address."""
    port = free_port()
    lab.start("dashboard", options=[f"--http-port={port}"])
    return f"http://127.0.0.1:{port}"


def sign_in_link(url, context):
    return browser.link(url, browser.ask_for_ticket(url, context))
