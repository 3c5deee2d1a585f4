"""Every page, against axe-core at WCAG 2.2 AA in light and dark, and on a phone. A route that is not reached fails."""

import html
import re
import time
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from fastapi.routing import iter_route_contexts

from app.server import create_app
from app.settings import Settings
from tests.end_to_end import furnishing

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
FEW = 6
"""Addresses fetched for each route and set of query parameters, as one route can show different pages."""


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'test.db'}"


def faults_of(page):
    """With everything that folds open."""
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for scheme, width in (("light", 1280), ("dark", 360)):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 800})
        for violation in Axe().run(page, options=WCAG).response["violations"]:
            yield f"{page.url}, {scheme}: {violation['id']} at {violation['nodes'][0]['html'][:120]}"
    if page.evaluate("document.documentElement.scrollWidth") > 360:
        yield f"{page.url} scrolls sideways"


class Walk:
    def __init__(self, routes):
        self.routes, self.reached, self.looks, self.faults, self._shapes = routes, set(), set(), [], []

    def route_of(self, address):
        return next((route.path for route in self.routes if route.path_regex.match(urlsplit(address).path)), None)

    def check(self, page):
        page.wait_for_load_state()
        self.reached.add(self.route_of(page.url))
        self.faults += faults_of(page)

    def follow_links(self, page, start):
        """A page that is built of nothing but parts already seen on its route is not checked again."""
        waiting, seen = [urljoin(page.url, start)], set()
        while waiting:
            reply = page.request.get(address := waiting.pop(0))
            assert reply.status in (200, 204), address
            self.reached |= {self.route_of(address), route := self.route_of(reply.url)}
            if "html" not in reply.headers.get("content-type", ""):
                continue
            parts = {(route, part) for part in re.findall(r'<\w+ class="[^"]*"', reply.text())} | {(route, "")}
            if not parts <= self.looks:
                self.looks |= parts
                page.goto(reply.url)
                self.check(page)
            for link in re.findall(r'(?:href|<form method="get" action|<form action)="([/?][^"#]*)', reply.text()):
                target = urljoin(reply.url, html.unescape(link))
                shape = self.route_of(target), sorted(parse_qs(urlsplit(target).query))
                if shape[0] and target not in seen and self._shapes.count(shape) < FEW:
                    seen.add(target)
                    self._shapes.append(shape)
                    waiting.append(target)


def test_every_page_is_accessible(administrator, new_page, server, database_url):
    app = create_app(Settings(database_url=database_url))
    routes = [route for route in iter_route_contexts(app.routes) if "GET" in (route.methods or ())]
    elsewhere = "/docs", "/openapi", "/lti/", "/assignments/{assignment_id}/grades"  # See test_lms_pages.py.
    routes = [route for route in routes if not route.include_in_schema and not route.path.startswith(elsewhere)]
    walk = Walk(routes)
    with server.api() as api:
        furnishing.furnish(api)
        while any(job["status"] in ("queued", "running") for job in api.get("/jobs").json()["items"]):
            time.sleep(0.2)
        for page in furnishing.pages_behind_forms(api, administrator, new_page()):
            walk.check(page)
    walk.follow_links(administrator, "/")
    assert walk.faults == []
    assert {route.path for route in routes} - walk.reached == set(furnishing.NOT_PAGES)
