import html
import re

import pytest

from app.instruments.review import review
from tests import samples

TABLE = b"Item;Add;Carry;Guess;Slip\nq1;1;0;0,1;0,2\nq2;1;1;0,1;0,2\n"
PASTED = "Question\tAnswer\tSkills\nWhat is 2 + 3?\t5\tadd\nWhat is 7 + 8?\t15\tadd, carry\n"


def carried(page):
    return {
        name: html.unescape(value) for name, value in re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text)
    }


def test_a_preview_stores_nothing_until_it_is_kept(browser_of, api):
    examiner = browser_of("examiner")
    page = examiner.submit("/import", files={"file": ("sums.csv", TABLE)})
    assert "2 items and 2 skills were understood" in page.text
    assert api.get("/api/v1/instruments").json()["items"] == api.get("/api/v1/drafts").json()["items"] == []
    kept = examiner.submit("/import/keep", **carried(page), title="Sums", then="publish")
    document = examiner.get(f"{kept.url}/document.json").json()
    assert (document["title"], document["items"][1]["skills"]) == ("Sums", ["Add", "Carry"])


def test_a_fault_is_named_and_what_was_pasted_is_kept(browser_of):
    page = browser_of("examiner").submit("/import", pasted=TABLE.replace(b"0,2", b"9/7").decode())
    assert page.status_code == 422
    assert "row 2" in page.text
    assert "q2;1;1;0,1;9/7" in page.text


def test_pasted_questions_run_on_defaults_and_say_so_wherever_results_appear(browser_of, api):
    examiner = browser_of("examiner")
    kept = examiner.submit("/import/keep", **carried(examiner.submit("/import", pasted=PASTED)), then="publish")
    instrument = kept.url.path.rpartition("/")[2]
    live = examiner.submit("/sessions", instrument=instrument)
    for page in (kept, live, examiner.submit(f"{live.url.path}/close"), examiner.get("/sessions")):
        assert "Uncalibrated" in page.text
    assert api.get(f"/api/v1{live.url.path}").json()["calibrated"] is False
    assert "uncalibrated" in api.get(f"/api/v1/instruments/{instrument}/results.csv").text


@pytest.mark.parametrize(
    ("choices", "kind", "guess"), [(2, "choice", 0.5), (4, "choice", 0.25), (3, "multiple", 1 / 7)]
)
def test_the_default_guess_follows_the_question(choices, kind, guess):
    options = [{"id": str(number), "text": str(number)} for number in range(choices)]
    question = {"type": kind, "text": "Which?", "choices": options, "key": "0" if kind == "choice" else ["0"]}
    assert samples.model(samples.skills("a", ["a"], None, None, question=question)).bank.least[0] == pytest.approx(
        guess
    )


def test_over_rest_an_export_previews_as_the_same_document(api, sitting):
    workbook = api.get(f"/api/v1/instruments/{sitting.instrument}/workbook.xlsx").content
    found = api.post("/api/v1/imports", files={"file": ("export.xlsx", workbook)}).json()
    assert samples.instrument(found["document"]).document == samples.instrument(samples.two_skills()).document
    assert found["left_out"] == []


def test_viewers_import_nothing(api_of, browser_of):
    assert api_of("viewer").post("/api/v1/imports", files={"file": ("sums.csv", TABLE)}).status_code == 403
    assert browser_of("viewer").submit("/import/keep", document="{}", then="edit").status_code == 403


def test_the_item_that_the_check_suggests_does_separate():
    needs = ["ab", "abc", "c"]
    found = review(samples.instrument(samples.skills("abc", needs)))
    assert (found.states, found.confused, [group.states for group in found.groups]) == (4, 2, [3, 3])
    while found.groups:
        needs.append(found.groups[0].needs)
        before, found = found.states, review(samples.instrument(samples.skills("abc", needs)))
        assert found.states > before
    assert found.states == 8


def test_the_check_names_thin_skills_and_weak_items(api, sitting_of):
    document = samples.skills("ab", ["a", "a", "a", "b"])
    document["items"][1]["guess"] = 0.8
    found = api.get(f"/api/v1/instruments/{sitting_of(document).instrument}/check").json()
    assert [(row["id"], row["thin"]) for row in found["coverage"]] == [("b", True), ("a", False)]
    assert found["weak"] == [{"id": "q1", "gain": pytest.approx(0.1)}]
