"""Drafts, and the editor's forms filled in as a browser would."""

from html import unescape
from html.parser import HTMLParser

import pytest

from tests import samples


class Form(HTMLParser):
    """The editor's form on a page. `fields` holds what a browser would send."""

    def __init__(self, browser, reply):
        super().__init__()
        self.browser, self.reply, self.status, self.text = browser, reply, reply.status_code, unescape(reply.text)
        self.fields, self._inside, self._area, self._select = {}, False, None, None
        self.feed(reply.text)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "form":
            self._inside = attributes.get("class") == "editor"
            if self._inside:
                self.action = self.reply.url.join(attributes["action"])
        elif not self._inside or "form" in attributes:
            return
        elif tag == "input" and kind != "file" and (kind != "checkbox" or "checked" in attributes):
            self.fields.setdefault(name, []).append(attributes["value"])
        elif tag == "textarea":
            self._area = self.fields.setdefault(name, [])
            self._area.append("")
        elif tag == "select":
            self._select = name
        elif tag == "option" and ("selected" in attributes or self._select not in self.fields):
            self.fields[self._select] = [attributes["value"]]

    def handle_data(self, data):
        if self._area:
            self._area[-1] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._area = None

    def save(self, changes=None, /, *, to=None, files=None, **more):
        sent = self.fields | (changes or {}) | more
        return Form(self.browser, self.browser.post(to or self.action, data=sent, files=files))


class Desk:
    """A draft with an examiner to edit it."""

    def __init__(self, api, browser, draft_id):
        self.api, self.browser, self.path = api, browser, f"/drafts/{draft_id}"

    def open(self, path="", browser=None, **query):
        browser = browser or self.browser
        return Form(browser, browser.get(self.path + path, params=query).raise_for_status())

    @property
    def draft(self):
        return self.api.get(f"/api/v1{self.path}").raise_for_status().json()

    @property
    def document(self):
        return self.draft["document"]

    def entry(self, collection, name):
        return next(entry for entry in self.document[collection] if entry["id"] == name)


@pytest.fixture
def desk_of(api, browser_of):
    def make(document):
        made = api.post("/api/v1/drafts", json={"document": document}).raise_for_status()
        return Desk(api, browser_of("examiner"), made.json()["id"])

    return make


@pytest.fixture
def desk(desk_of):
    return desk_of(samples.skills({"a": "", "b": "a", "c": "b"}, ["a", "ab", "c"]))
