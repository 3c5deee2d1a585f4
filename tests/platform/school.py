"""Ascertain and a platform, introduced to each other, and what people then do with no browser."""

import time
from urllib.parse import urljoin

from bs4 import BeautifulSoup

from tests.app.assignments.conftest import quiz


class School:
    """`api` is a REST client whose paths begin after /api/v1. `new_browser` makes a client with no cookies."""

    def __init__(self, platform, url, api, new_browser):
        self.platform, self.url, self.api, self.new_browser = platform, url, api, new_browser
        self.instrument = api.post("/instruments", json=quiz()).raise_for_status().json()["id"]

    def register(self):
        platform = self.platform
        platform.install(self.url)
        names = {"name": "School", "issuer": platform.url, "client_id": platform.client_id}
        urls = {"auth_url": platform.auth_url, "token_url": platform.token_url, "jwks_url": platform.keys_url}
        self.api.post("/platforms", json=names | urls | {"deployments": [platform.deployment_id]}).raise_for_status()
        return self

    def link(self, **choices):
        custom = {"instrument": self.instrument, **choices}
        return self.platform.course.add_activity("Quiz", f"{self.url}/lti/launch", custom, {"scoreMaximum": 100})

    def launch(self, person, activity=None, **alterations):
        self.browser = self.new_browser()
        return self.platform.launch(self.browser, person, activity, **alterations)

    def submit(self, page, holding, **fields):
        """Post the page's form that holds the element `holding`, with its hidden and preselected values."""
        form = soup(page).select_one(f"form:has({holding})")
        assert form, page.text
        usual = {field["name"]: field.get("value", "") for field in form.select("[type=hidden], [checked]")}
        address = urljoin(str(page.url), form.get("action", ""))
        return self.browser.post(address, data=usual | fields, follow_redirects=True).raise_for_status()

    def pick(self, picker, **choices):
        return self.submit(picker, "[name=instrument]", instrument=self.instrument, **choices)

    def sit(self, page, choice="right"):
        """Give one answer to every question, in a new attempt if the last is over."""
        if soup(page).select_one("[name=number]"):
            page = self.submit(page, "[name=number]")
        while field := soup(page).select_one(f"label:-soup-contains({choice.title()}) [type=radio]"):
            page = self.submit(page, "[type=radio]", **{field["name"]: field["value"]})
        return page


def soup(page):
    return BeautifulSoup(page.text, "html.parser")


def eventually(condition, seconds=45):
    """For what the outbox does in the background."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.05)
