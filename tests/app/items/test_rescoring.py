"""A wrong answer key, found afterwards."""

import pytest
from sqlalchemy import select

from app.cli.work import work
from app.items import rescoring
from app.jobs.attempts import claim
from app.sessions import access
from app.sessions import service as sessions
from app.sessions.storing import store
from app.sessions.tables import Entry
from tests.app.assignments.conftest import quiz

SHORT = {"select": "fixed", "stop": {"probability": 0.75}, "constraints": {"variety": 0}}
VOID, RESTORE = {"action": "void"}, {"action": "restore"}


def put(group, item, change):
    return group.api.put(f"/api/v1{group.page}/items/{item}/scoring", json=change).raise_for_status().json()


def rekey(*key):
    return {"action": "rescore", "key": list(key)}


def view(group, log):
    return group.api.get(f"/api/v1/sessions/{log.session.id}").json()


def answer(group, log, given):
    with group.transaction() as db:
        stored = access.to_see(db, group.actor, log.session.id)
        return store(db, stored, lambda stored: sessions.answered(stored, log.step, given))


def entries(group):
    with group.transaction() as db:
        return {tuple(map(str, row)) for row in db.execute(select(*Entry.__table__.columns))}


def test_a_new_key_rescores_the_raw_answers_in_a_marked_revision(class_of):
    group = class_of(3, strategy=SHORT)
    wronged, lucky, unsure = group.take(0, lambda item: item.id != "q1"), group.take(1, 1), group.take(2, None)
    before, log = view(group, wronged), entries(group)
    preview = group.api.post(f"/api/v1{group.page}/items/q1/preview", json=rekey("wrong")).json()
    assert (preview["raised"], preview["lowered"], preview["results"], entries(group)) == (1, 1, 2, log)

    assert put(group, "q1", rekey("wrong")) == {"amendments": {"q1": [["wrong"]]}, "behind": 0, "job": None}
    assert [view(group, one)["revision"] for one in (wronged, lucky, unsure)] == [2, 2, 1]
    assert [view(group, one)["decision"]["holds"] for one in (wronged, lucky)] == [["a", "b"], ["a"]]
    assert entries(group) > log
    page = f"/sessions/{wronged.session.id}"
    assert "Rescored with a new key: q1." in group.teacher.get(page).text
    first = group.teacher.get(f"{page}?revision=1").text
    assert "mastered 1 of 2" in first
    assert "escored" not in first

    put(group, "q1", RESTORE)
    assert view(group, wronged) | {"revision": 1} == before


def test_several_answers_can_be_accepted_in_running_and_future_attempts(whole_test_for):
    group = whole_test_for(2)
    running = group.take(0, [0])
    put(group, "q0", rekey("right", "wrong"))
    assert [given.outcome for given in answer(group, running, ["wrong"]).responses] == [1, 0]
    assert [given.outcome for given in group.take(1, [0, 0]).responses] == [1, 0]


def test_a_void_item_is_not_offered_and_is_no_evidence(whole_test_for):
    group = whole_test_for(3)
    finished, looking = group.take(0, 1), group.take(1, [1])
    put(group, "q1", VOID)
    assert [given["outcome"] for given in view(group, finished)["responses"]][:3] == [1, None, 1]
    late = answer(group, looking, ["right"])
    assert (len(late.responses), late.offered.id) == (1, "q2")
    assert answer(group, late, ["right"]).offered.id == "q3"
    assert "q1" not in [given.item for given in group.take(2, 1).responses]


def test_a_test_that_stopped_on_evidence_now_gone_says_so(class_of):
    group = class_of(1, strategy=SHORT)
    log = group.take(0, 1)
    assert group.api.post(f"/api/v1{group.page}/items/q1/preview", json=VOID).json()["results"] == 1
    for given in log.responses:
        put(group, given.item, VOID)
    after = view(group, log)
    assert (after["reason"], after["decision"]["conclusive"]) == ("corrected", False)
    assert "Voided: q1." in group.teacher.get(f"/sessions/{log.session.id}").text


def test_an_outcome_corrected_by_hand_is_kept_and_counted(whole_test_for):
    group = whole_test_for(1)
    log = group.take(0, 0)
    correction = {"step": log.step, "response": 0, "outcome": 1}
    group.api.post(f"/api/v1/sessions/{log.session.id}/corrections", json=correction).raise_for_status()
    assert "What they entered is kept" in group.teacher.submit(f"{group.page}/items/q0", **rekey("other")).text
    for change, outcome in [(rekey("other"), 1), (VOID, None), (RESTORE, 1)]:
        put(group, "q0", change)
        assert view(group, log)["responses"][0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("question", "given", "form"),
    [
        ({"type": "number", "key": "1/2"}, ["0.75"], {"key": "1/2\r\n3/4\r\n"}),
        ({"type": "text", "key": "colour"}, ["Color"], {"key": "colour\ncolor"}),
        ({"type": "multiple", "key": ["x"]}, ["y", "x"], {"key": ["x", "y"], "keep": "1"}),
    ],
)
def test_each_type_of_question_is_rescored_from_its_page(class_of, question, given, form):
    document = quiz()
    choices = {"choices": [{"id": name, "text": name} for name in "xyz"]} if question["type"] == "multiple" else {}
    document["items"] = [document["items"][0] | {"id": "a/b ?", "question": {"text": "Which?"} | question | choices}]
    group = class_of(1, document)
    log, page = answer(group, group.take(0, []), given), f"{group.page}/items/a%2Fb%20%3F"
    assert page in group.teacher.get(f"{group.page}/items").text
    assert "1 result would change" in group.teacher.submit(page, action="rescore", **form).text
    assert "is rescored" in group.teacher.submit(page, action="rescore", confirmed="1", **form).text
    assert view(group, log)["responses"][0]["outcome"] == 1
    assert "Key as first written" in group.teacher.get(page).text


def test_bad_keys_and_other_people_are_refused(class_of, api_of):
    group = class_of(1)
    for change, message in [(rekey("none"), "cannot be a key"), (rekey(), "at least one answer")]:
        reply = group.teacher.submit(f"{group.page}/items/q0", confirmed="1", **change)
        assert (reply.status_code, message in reply.text) == (422, True)
    assert group.api.put(f"/api/v1{group.page}/items/q99/scoring", json=VOID).status_code == 404
    for role, status in [("examiner", 404), ("viewer", 403)]:
        other = api_of(role)
        assert other.put(f"/api/v1{group.page}/items/q0/scoring", json=VOID).status_code == status
        for part in ("items", "results.csv", "responses.xlsx"):
            assert other.get(f"/api/v1{group.page}/{part}").status_code == status


def test_a_large_class_is_rescored_by_a_job_that_resumes(app, class_of, monkeypatch):
    monkeypatch.setattr(rescoring, "AT_ONCE", 2)
    group = class_of(5, strategy=SHORT)
    logs, usual = [group.take(seat, 1) for seat in range(5)], rescoring._worked_out
    job = put(group, "q0", VOID)["job"]
    assert "5 attempts to go" in group.teacher.get(f"{group.page}/items").text

    def cancelling(*given):
        group.api.post(f"/api/v1/jobs/{job['id']}/cancel")
        return usual(*given)

    for working, words in [(cancelling, "has not reached 3 attempts"), (usual, "No item stands out")]:
        with monkeypatch.context() as patch:
            patch.setattr(rescoring, "_worked_out", working)
            with group.transaction() as db:
                attempt = claim(db)
            work(app.state.database, attempt)
        assert words in group.teacher.get(f"{group.page}/items").text
        group.teacher.submit(f"{group.page}/rescoring").raise_for_status()
    assert [view(group, log)["revision"] for log in logs] == [2] * 5
    assert "scored in the old way" in group.teacher.get(job["path"]).text
    assert "up to date" in group.teacher.get(f"/rescorings/{attempt.job_id}").text


def test_the_changes_are_offered_to_the_next_version(class_of):
    group = class_of(1)
    for item, change in [("q0", rekey("other")), ("q1", VOID), ("q2", rekey("right", "other"))]:
        put(group, item, change)
    made = group.api.post(f"/api/v1{group.page}/draft").json()
    items = group.api.get(f"/api/v1/drafts/{made['draft']}").json()["document"]["items"]
    assert (items[0]["question"]["key"], items[1]["pilot"], made["left"]) == ("other", True, ["q2"])
