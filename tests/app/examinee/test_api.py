import pytest
from sqlalchemy import update

from app.columns import now
from app.sessions.tables import Session
from tests import samples

CHOICES = [{"id": name, "text": f"**{text}**"} for name, text in [("wrong", 1), ("correct", 2), ("far", 3), ("off", 4)]]


def asking(question):
    document = samples.two_skills()
    return document | {"items": [item | {"question": question} for item in document["items"]]}


@pytest.fixture
def sitting(sitting_of):
    return sitting_of(
        asking({"type": "choice", "text": "$1+1$ <script>", "choices": CHOICES, "key": "correct"}), seed=1
    )


def turn(sitting):
    return sitting.api.get(f"/api/v1{sitting.page}/question")


def answer(sitting, step, given):
    return sitting.api.post(f"/api/v1{sitting.page}/answers", json={"step": step, "answer": given})


def test_a_question_comes_as_source_and_html_without_its_key(sitting):
    question = turn(sitting).json()["question"]
    assert (question["text"], "<math" in question["html"], "<script" in question["html"]) == (
        "$1+1$ <script>",
        True,
        False,
    )
    assert question["choices"][1] == {"value": "1", "text": "**2**", "html": "<strong>2</strong>"}
    listed = sitting.api.get(f"/api/v1/instruments/{sitting.instrument}/items", params={"limit": 5, "cursor": "5"})
    assert [item["question"] for item in listed.json()["items"]] == [question] * 3
    assert "correct" not in turn(sitting).text + listed.text


def test_shuffled_answers_are_scored_and_logged_and_the_last_closes(sitting, transaction):
    with transaction() as db:
        db.execute(update(Session).values(shuffled=True))
    now_at, places = turn(sitting).json(), set()
    while now_at["state"] == "asking":
        places.add(value := next(one["value"] for one in now_at["question"]["choices"] if "2" in one["text"]))
        first, again = (answer(sitting, now_at["step"], value).raise_for_status().json() for _ in range(2))
        assert first == again
        now_at = first
    view = sitting.fetch()
    assert (now_at["state"], view["status"], places != {"1"}) == ("finished", "closed", True)
    assert {(given["outcome"], *given["answer"]) for given in view["responses"]} == {(1, "correct")}


def test_unreadable_stale_and_late_answers_are_refused(sitting):
    assert [answer(sitting, 0, given).status_code for given in ("4", "correct", [], ["0", "1"], "")] == [422] * 5
    assert [answer(sitting, 0, None).status_code for _ in range(2)] == [200, 200]
    assert [answer(sitting, step, "1").status_code for step in (0, 2)] == [409, 409]
    assert [(given["outcome"], given["dont_know"]) for given in sitting.fetch()["responses"]] == [(0, True)]
    sitting.post("close")
    assert "the test is over" in answer(sitting, 1, "1").json()["detail"]


def test_a_pause_hides_the_question_and_an_examiners_item_has_none(sitting, sitting_of, transaction, api_of):
    with transaction() as db:
        db.execute(update(Session).values(paused_at=now()))
    bare = sitting_of()
    assert [(one["state"], one["question"]) for one in (turn(sitting).json(), turn(bare).json())] == [
        ("paused", None),
        ("with_examiner", None),
    ]
    assert answer(bare, 0, "1").status_code == turn(sitting_of(samples.batch(4))).status_code == 422
    bare.api = api_of("examiner")
    assert turn(bare).status_code == answer(bare, 0, "1").status_code == 404
