import copy
import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import event, update

from app.assignments import sweep, timing
from app.assignments.tables import Seat
from app.columns import now
from app.groups.tables import Subject
from app.sessions import service
from app.sessions.log import Remarks
from tests.app.assignments.conftest import quiz


@pytest.mark.parametrize("shuffles", [True, False])
def test_choices_are_shuffled_for_each_student_and_scored_as_shown(class_of, student_of, stranger, shuffles):
    orders = set()
    for seat in class_of(10, shuffles=shuffles).seats:
        student = student_of(seat).start()
        orders.add(order := tuple(student.choices))
        student.page = stranger.get(student.logs[0].link)
        assert tuple(student.choices) == order
        student.browser = stranger
        student.answer("Other")
        assert student.logs[0].responses[0].answer == ["other"]
    assert (len(orders) > 1) == shuffles


@pytest.mark.parametrize("shown", [True, False])
def test_the_result_is_shown_only_if_the_assignment_says_so(class_of, student_of, shown):
    page = student_of(class_of(shows_result=shown).seats[0]).start().finish()
    assert ("You have mastered 2 of 2 skills" in page, "astered" in page, "%" in page) == (shown, shown, False)


@pytest.mark.parametrize(("seconds", "counts"), [(61, True), (76, False)])
def test_an_answer_counts_within_the_grace_and_not_after(app, class_of, student_of, later, seconds, counts):
    student = student_of(class_of(minutes=1).seats[0]).start()
    question = student.page
    later(seconds=seconds)
    assert "Time is up" in student.look()
    assert "Time is up" in student.answer(page=question)
    sweep.sweep(app.state.database)
    [log] = student.logs
    assert (len(log.responses), log.status, log.view.reason) == (counts, "closed", "out_of_time")


def test_a_retake_that_was_barely_begun_does_not_replace_a_result(app, class_of, later):
    group = class_of(1, "fractions", minutes=1, attempts=2)
    group.take(0)
    group.take(0, [0])
    later(seconds=90)
    sweep.sweep(app.state.database)
    text = group.teacher.get(f"{group.page}/results.csv").content.decode("utf-8-sig")
    whole, begun = csv.DictReader(text.splitlines())
    assert (whole["counts"], whole["result"]) == ("yes", "Has mastered 8 of 8 skills")
    assert begun["result"].startswith("Not enough evidence")
    assert all(row["started"] <= row["closed"] for row in (whole, begun))


def test_several_sweeps_close_an_abandoned_attempt_once_and_only_after_the_grace(app, class_of, student_of, later):
    group = class_of(6, minutes=1)
    students = [student_of(seat).start() for seat in group.seats]
    later(seconds=60)
    sweep.sweep(app.state.database)
    assert students[0].logs[0].status == "waiting"
    later(seconds=30)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(sweep.sweep, [app.state.database] * 3))
    for [log] in (student.logs for student in students):
        assert [entry.kind for entry in log.entries] == ["start", "close"]
        assert (log.session.deadline, log.session.digest["conclusive"]) == (None, False)
    assert "The time ran out" in group.teacher.get(f"/sessions/{log.session.id}").text


def test_time_added_while_the_sweep_is_at_work_keeps_the_attempt_open(class_of, student_of, later, transaction):
    group = class_of(minutes=1)
    student = student_of(group.seats[0]).start()
    later(minutes=2)
    with transaction() as db:
        [stale] = student.logs
        db.add(stale.session)
        group.api.post(f"/api/v1{group.page}/monitor/extend").raise_for_status()
        service.close_if_over(db, stale)
    assert "Question 1" in student.look()


@pytest.mark.parametrize(("limit", "closing", "left"), [(20, None, 33), (20, 10, 23), (None, 10, 13)])
def test_extra_time_runs_past_the_limit_and_the_closing_time(class_of, student_of, transaction, limit, closing, left):
    group = class_of(minutes=limit, closes_at=closing and now() + timedelta(minutes=closing))
    early = student_of(group.seats[0]).start()
    with transaction() as db:
        db.execute(update(Subject).values(extra_percent=50))
        db.execute(update(Seat).values(extra_minutes=3))
        timing.retime(db, group.assignment)
    assert early.minutes_left == student_of(group.seats[1]).start().minutes_left == left
    assert f"{left - 1} minutes left" in early.look()


def test_an_answer_is_kept_though_a_correction_changed_the_offer(class_of, student_of, transaction):
    group = class_of(strategy={"constraints": {"variety": 0}})
    student = student_of(group.seats[0]).start()
    student.answer()
    student.answer()
    [log] = student.logs
    with transaction() as db:
        corrected = service.correct(db, group.actor, log, 2, 0, 0, Remarks())
        corrected = service.correct(db, group.actor, corrected, 3, 1, 0, Remarks())
    assert corrected.offered != log.offered
    page = student.page
    for _ in range(2):
        student.answer("Other", page)
    assert [(given.item, given.answer) for given in student.logs[0].responses[2:]] == [(log.offered.id, ["other"])]


@pytest.fixture
def corrected_to_done(class_of, student_of):
    """The second student gets wrong the question that ended the first one's test, and the teacher marks it right."""
    group = class_of(3, strategy={"constraints": {"variety": 0}})
    last = group.take(0).step - 1
    student = student_of(group.seats[1]).start()
    for choice in ["Right"] * last + ["Wrong"]:
        student.answer(choice)
    path = f"/sessions/{student.logs[0].session.id}/corrections"
    group.teacher.submit(path, step=last + 1, response=last, outcome=1).raise_for_status()
    assert student.logs[0].status == "done"
    return group, student


def test_an_untimed_attempt_that_a_correction_ends_comes_to_count(app, corrected_to_done, later):
    group, student = corrected_to_done
    group.take(2, [1])
    later(minutes=1)
    sweep.sweep(app.state.database)
    sheets = group.api.get(f"/api/v1{group.page}/report/students").json()["items"]
    assert [sheet["status"] for sheet in sheets] == ["finished", "finished", "unfinished"]
    assert student.logs[0].view.reason == student.logs[0].offer.reason


def test_the_answer_on_the_screen_counts_though_a_correction_ended_the_test(app, corrected_to_done, later):
    _, student = corrected_to_done
    before = len(student.logs[0].responses)
    later(seconds=30)
    sweep.sweep(app.state.database)
    student.answer()
    assert len(student.logs[0].responses) == before + 1


def test_a_session_outside_any_assignment_stays_open_when_done(app, class_of, later):
    group = class_of(1)
    view = group.api.post("/api/v1/sessions", json={"instrument": group.assignment.instrument_id}).json()
    path = f"/api/v1/sessions/{view['id']}"
    while not view["done"]:
        told = {"step": view["step"], "item": view["next"][0]["item"], "outcome": 1}
        view = group.api.post(f"{path}/responses", json=told).json()
    later(hours=1)
    sweep.sweep(app.state.database)
    assert group.api.get(path).json()["status"] == "done"


def test_a_report_is_unchanged_by_a_later_calibration(class_of, student_of):
    group = class_of(shows_result=True)
    student = student_of(group.seats[0]).start()
    ending, path = student.finish(), f"/api/v1/sessions/{student.logs[0].session.id}"
    before, document = group.api.get(path).json(), copy.deepcopy(quiz())
    for item in document["items"]:
        item["guess"] = 0.6
    group.api.post("/api/v1/instruments", json=document).raise_for_status()
    assert (group.api.get(path).json(), student.look()) == (before, ending)


def test_a_preview_is_the_same_test_and_writes_nothing(app, class_of, student_of, browser_of):
    group, statements = class_of(shows_result=True, opens_at=now() + timedelta(days=1)), []
    teacher, path = student_of(group.seats[0], group.teacher), f"{group.page}/preview"
    event.listen(app.state.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    teacher.page = group.teacher.get(path)
    assert "Choose one answer" in group.teacher.submit(path, step=0).text
    assert "Here is where to start" in teacher.finish("Wrong")
    assert {statement.split()[0] for statement in statements} == {"SELECT"}
    assert {group.teacher.get(path, params={"given": bad}).status_code for bad in ("{", '[["none"]]')} == {422}
    assert browser_of("examiner").get(path).status_code == 404


def test_the_pages_script_gets_the_next_question_with_no_redirect(class_of, student_of):
    student = student_of(class_of().seats[0]).start()
    student.browser.headers["Prefer"] = "return=representation"
    first = student.page
    second = student.answer()
    assert not student.page.history
    assert "Question 2" in second
    assert student.answer("Other", page=first) == second == student.look()
    student.finish()
    assert [reply.status_code for reply in student.page.history] == [303]
    assert student.logs[0].status == "closed"
