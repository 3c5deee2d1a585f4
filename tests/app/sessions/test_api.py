from concurrent.futures import ThreadPoolExecutor

import pytest

from app.instruments import instrument, service
from app.sessions import views
from tests import samples


def told(view):
    return [(response["item"], response["outcome"]) for response in view["responses"]]


def test_a_session_from_start_to_close(sitting):
    assert (sitting.view["step"], sitting.view["done"], sitting.view["marginals"]) == (0, False, {"a": 0.5, "b": 0.5})
    result = sitting.finish()
    assert (result["reason"], result["status"], result["next"], result["step"]) == ("probability", "closed", [], 4)
    assert result["decision"] == {
        "state": ["a", "b"],
        "holds": ["a", "b"],
        "undetermined": [],
        "probability": pytest.approx((81 / 82) ** 2),
        "conclusive": True,
    }
    assert sitting.post("responses", item="q7", outcome=1).status_code == 409
    assert sitting.post("close").json() == sitting.fetch() == result


def test_a_repeat_changes_nothing_and_another_response_for_its_step_conflicts(sitting):
    first = sitting.post("responses", item="q5", outcome=1).json()
    assert sitting.post("responses", step=0, item="q5", outcome=1).json() == first
    assert sitting.post("responses", step=0, item="q5", outcome=0).status_code == 409
    assert sitting.post("responses", step=7, item="q1", outcome=0).status_code == 409
    assert told(sitting.fetch()) == [("q5", 1)]


@pytest.mark.parametrize(("items", "accepted"), [(["q0"] * 8, 8), ([f"q{number}" for number in range(8)], 1)])
def test_of_simultaneous_responses_one_is_recorded(sitting, items, accepted):
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda item: sitting.post("responses", step=0, item=item, outcome=1).status_code, items)
    assert sorted(replies) == [200] * accepted + [409] * (8 - accepted)
    assert len(sitting.fetch()["responses"]) == 1


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ({"item": "q0", "outcome": 1}, "already has a response"),
        ({"item": "q99", "outcome": 1}, "no item 'q99'"),
        ({"item": "q1", "outcome": 2}, "outcome"),
        ({"item": "q1"}, "outcome"),
    ],
)
def test_a_bad_response_is_refused(sitting, body, detail):
    sitting.post("responses", item="q0", outcome=None)
    reply = sitting.post("responses", **body)
    assert reply.status_code == 422
    assert detail in reply.json()["detail"]
    assert sitting.fetch()["step"] == 1


def test_done_is_only_advice(sitting_of):
    sitting = sitting_of(strategy={"stop": {"max_items": 1}})
    assert sitting.post("responses", item="q0", outcome=1).json()["reason"] == "max_items"
    assert sitting.view["decision"]["undetermined"] == ["b"]
    assert sitting.post("responses", item="q1", outcome=1).json()["decision"]["state"] == ["a", "b"]


def test_without_enough_evidence_nothing_is_concluded(sitting, sitting_of):
    sitting.post("responses", item="q0", outcome=1)
    assert sitting.post("close").json()["reason"] == "cut_short"
    assert not sitting.view["decision"]["conclusive"]
    assert not sitting_of().finish(outcome=None)["decision"]["conclusive"]


def test_corrections_and_undos_are_steps(sitting):
    start = sitting.view
    sitting.post("responses", item="q0", outcome=1)
    assert sitting.post("corrections", response=0, outcome=0).json()["marginals"]["a"] == pytest.approx(0.1)
    undone = sitting.post("undo", response=0).json()
    assert (undone["step"], undone["responses"], undone["next"]) == (3, [], start["next"])
    assert sitting.post("undo", response=0).status_code == 422


def test_a_correction_after_the_close_is_a_revision(sitting, browser_of):
    sitting.finish()
    revised = sitting.post("corrections", response=0, outcome=0).json()
    assert (revised["revision"], revised["status"], revised["reason"]) == (2, "closed", "corrected")
    assert (revised["decision"]["conclusive"], revised["decision"]["undetermined"]) == (True, ["a"])
    administrator = browser_of("administrator")
    assert "revision 2 of 2" in administrator.get(sitting.page).text
    assert "Has mastered 2 of 2" in administrator.get(f"{sitting.page}?revision=1").text


def test_an_impossible_response_is_kept_and_named(sitting_of):
    sitting = sitting_of(samples.skills("ab", ["a", "b", "a"], guess=0, slip=0))
    for item, outcome in [("q0", 1), ("q1", 1), ("q2", 0)]:
        view = sitting.post("responses", item=item, outcome=outcome).json()
    assert "q0=1 and q2=0" in view["conflict"]["message"]
    assert (len(view["responses"]), view["decision"]["conclusive"]) == (3, False)
    assert sitting.post("corrections", response=2, outcome=1).json()["conflict"] is None


def test_caches_are_only_caches(sitting_of):
    sitting = sitting_of(strategy={"select": "random"})
    for item in ("q3", "q4"):
        before = sitting.post("responses", item=item, outcome=1).json()
    service._ready.clear()
    instrument._recent.clear()
    after = sitting.fetch()
    assert (after["next"], after["marginals"]) == (before["next"], pytest.approx(before["marginals"]))


def test_a_closed_result_is_never_recomputed(sitting, monkeypatch):
    result = sitting.finish()
    monkeypatch.delattr(views, "view")
    assert sitting.fetch() == result


def test_a_length_limit_does_not_conclude_what_is_less_likely_than_not(sitting_of):
    document = samples.skills("abc", ["a", "b", "c"], guess=0.4, slip=0.4)
    result = sitting_of(document, strategy={"stop": {"max_items": 2}}).finish()
    assert (result["reason"], result["decision"]["conclusive"]) == ("max_items", False)
