"""A real server and a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import serving

expect.set_options(timeout=30_000)  # Other tests share the cores.


@pytest.fixture
def server(database_url, monkeypatch):
    monkeypatch.setenv("ASCERTAIN_ALLOWED_NETWORKS", "127.0.0.1")  # It is the receiver of its own webhooks.
    with serving(database_url, "--demo", "--workers", "1") as running:
        yield running


@pytest.fixture(scope="package")
def launch_chromium():
    path = os.environ.get("ASCERTAIN_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs Chromium: put it on PATH, or set ASCERTAIN_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(executable_path=path, args=[*flags])


@pytest.fixture(scope="package")
def chromium(launch_chromium):
    return launch_chromium()


@pytest.fixture
def new_page(chromium):
    """Opens a page in a browser of its own. A script error or a breach of the CSP on it fails the test."""
    contexts, faults = [], []

    def make(**options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def administrator(new_page, server):
    """A page on which the first administrator has just followed the link that the server printed."""
    page = new_page()
    page.goto(server.first_link)
    page.get_by_label("Name").fill("First administrator")
    page.get_by_label("Email").fill("first@example.org")
    for field in page.locator("[type=password]").all():
        field.fill("correct horse battery")
    page.keyboard.press("Enter")
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Instruments").click()
    page.wait_for_url("**/instruments")
    return page
