"""A batch in the parts of the application that were not made for it."""

import csv
import io

import pytest

from app.sessions.tables import Session
from tests.samples import BATCH, batch


@pytest.fixture
def browser(browser_of):
    return browser_of("examiner")


@pytest.fixture
def lab(sitting_of, api_of, browser):
    return sitting_of(batch(12), api_of(browser.user))


def test_the_export_and_the_lists_give_the_calls(lab, browser):
    lab.post("responses", item=["s1"], outcome=1)
    lab.post("responses", item=["s1"], outcome=1)
    assert "2 pools" in browser.get("/").text
    lab.post("close")
    [row] = csv.DictReader(io.StringIO(lab.api.get(f"/api/v1/instruments/{lab.instrument}/results.csv").text))
    assert (row["decision"], row["call(s1)"], row["call(s2)"], row["P(s2)"]) == ("s1", "positive", "unresolved", "0.02")
    assert row["result"] == "1 positive, 0 negative, 11 unresolved"
    assert row["result"] in browser.get("/sessions").text


def test_what_does_not_suit_a_batch_says_so(lab, browser, transaction):
    here, named = f"/instruments/{lab.instrument}", {"instrument": lab.instrument}
    group = lab.api.post("/api/v1/groups", json={"name": "7B"}).json()["id"]
    replies = [
        *(browser.get(path) for path in (f"{lab.page}/desk", f"{lab.page}/console", f"{here}/calibrate")),
        lab.post("link"),
        lab.api.post("/api/v1/drafts", json=named),
        lab.api.post("/api/v1/studies", data=named),
        lab.api.post("/api/v1/calibrations", data=named),
        lab.api.post("/api/v1/assignments", json=named | {"group": group}),
    ]
    assert [(reply.status_code, "batch of specimens" in reply.text) for reply in replies] == [(422, True)] * 8
    with transaction() as db:
        secret = db.get(Session, lab.view["id"]).secret
    assert browser.get(f"/t/{secret}").status_code == 404


def test_no_page_or_route_about_a_batch_fails(lab, browser):
    here = f"/instruments/{lab.instrument}"
    pages = "", "/items", "/check", "/solve", "/study", "/document.json", "/workbook.xlsx", "/findings?q=s"
    for _ in ("open", "closed"):
        for path in [
            lab.page,
            f"{lab.page}/console",
            "/instruments",
            "/assignments/new",
            *(here + end for end in pages),
        ]:
            assert browser.get(path).status_code < 500
            assert lab.api.get(f"/api/v1{path}").status_code < 500
        lab.post("close")


def test_a_document_can_be_imported(browser):
    reply = browser.submit("/import", files={"file": ("batch.json", BATCH.read_bytes())})
    assert "32 specimens were understood" in reply.text
    assert "Save as a draft" not in reply.text
