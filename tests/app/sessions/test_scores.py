"""Sessions whose items have categories and scores."""

import csv
import json

import pytest

from tests.app.instruments.test_outcomes import BATTERY, CHOICES
from tests.core.poset.test_responses import document, normal, score


@pytest.fixture
def sitting(sitting_of):
    return sitting_of(json.loads(BATTERY.read_text("utf-8")))


def outcomes_of(sitting):
    return [response["outcome"] for response in sitting.fetch()["responses"]]


def test_outcomes_are_checked_stored_corrected_and_exported(sitting, api):
    for item, outcome in [("symbol_matching", -2.25), ("tapping_with_conflict", "FLUENT"), ("hidden_objects", 0)]:
        sitting.post("responses", item=item, outcome=outcome).raise_for_status()
    assert sitting.post("responses", step=1, item="tapping_with_conflict", outcome="FLUENT").status_code == 200
    assert sitting.view["marginals"]["attention"] < 0.2
    refused = sitting.post("responses", item="picture_naming", outcome=31)
    assert refused.status_code == 422
    assert "a whole number from 0 to 30 named" in refused.text
    assert sitting.post("corrections", response=0, outcome="fluent").status_code == 422
    sitting.post("corrections", response=2, outcome=3).raise_for_status()
    assert outcomes_of(sitting) == [-2.25, "fluent", 3]
    [row] = csv.DictReader(api.get(f"/api/v1/instruments/{sitting.instrument}/results.csv").text.splitlines())
    assert (row["symbol_matching"], row["tapping_with_conflict"], row["figure_copy"]) == ("-2.25", "fluent", "")


def test_a_score_ten_deviations_out_is_flagged_and_concludes_nothing(sitting_of):
    sitting = sitting_of(document(score(normal(-2, 1), normal(0, 1))))
    view = sitting.post("responses", item="q0", outcome=10).json()
    assert [(found["item"], found["outcome"]) for found in view["outlying"]] == [("q0", 10)]
    assert view["marginals"]["a"] == pytest.approx(0.5)
    assert view["done"]
    assert not view["decision"]["conclusive"]
    view = sitting.post("corrections", response=0, outcome=1.0).json()
    assert (view["outlying"], view["decision"]["conclusive"]) == ([], True)


def test_the_desk_takes_a_score_and_shows_a_fault_beside_it(sitting, browser_of):
    browser, sent = browser_of("administrator"), {"step": 0, "item": "symbol_matching"}
    assert "-5 to 5 z, normed for age and education" in browser.get(f"{sitting.page}/desk?item=symbol_matching").text
    for typed in ("", "47"):
        refused = browser.submit(f"{sitting.page}/responses", **sent, outcome=typed)
        assert refused.status_code == 422
        assert 'id="outcome-error"' in refused.text
        assert f'name="outcome" value="{typed}"' in refused.text
    assert "Outlying" in browser.submit(f"{sitting.page}/responses", **sent, outcome="4,7").text
    browser.submit(f"{sitting.page}/responses", step=1, item="clock_drawing", outcome="1")
    assert outcomes_of(sitting) == [4.7, 1]

    sitting.post("close")
    change = {"step": 2, "response": 0}
    assert 'id="outcome-0-error"' in browser.submit(f"{sitting.page}/corrections", **change, outcome="low").text
    report = browser.submit(f"{sitting.page}/corrections", **change, outcome="-0,47").text
    assert "-0.47 z" in report
    assert "1: Not a clock" in report
    assert "Outlying" not in report
    assert "Lower is better" in browser.get(f"/instruments/{sitting.instrument}/items").text


def test_an_examinee_earns_partial_credit_and_waits_for_a_score(sitting_of, stranger):
    question = {"type": "multiple", "text": "Which?", "choices": CHOICES, "key": ["a", "b"]}
    graded = {"question": question, "response": {"type": "categories", "values": ["none", "half", "full"]}}
    sitting = sitting_of(document(graded, score() | {"question": question}), strategy={"select": "fixed"})
    assert "Your examiner will give you" in stranger.post(sitting.link, data={"step": 0, "answer": "1"}).text
    stranger.post(sitting.link, data={"step": 1, "answer": "1"})
    assert outcomes_of(sitting) == ["half"]
