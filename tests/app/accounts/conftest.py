import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.accounts.access import Caller


@pytest.fixture
def app(app):
    """With a route that tells who a key acts as."""

    @app.get("/api/v1/caller")
    def caller(actor: Caller):
        return actor

    return app


@pytest.fixture
def admin(browser_of):
    return browser_of("administrator")


@pytest.fixture
def link_in():
    return lambda text: re.search(r"/join/[\w-]+", text)[0]


@pytest.fixture
def signed_in():
    return lambda browser: browser.get("/account", follow_redirects=False).status_code == 200


@pytest.fixture
def race():
    """Calls `act` on each of `values` at once, and gives the results in order."""

    def run(act, values):
        start = threading.Barrier(len(values))

        def when_all_are_ready(value):
            start.wait()
            return act(value)

        with ThreadPoolExecutor(len(values)) as threads:
            return list(threads.map(when_all_are_ready, values))

    return run
