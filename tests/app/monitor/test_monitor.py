import re

import pytest
from sqlalchemy import event

from app.assignments import sweep
from app.sessions import digest


def order(group, action, seat=None, **body):
    reply = group.api.post(f"/api/v1{group.page}/monitor/{action}", json={"seat": seat and seat.id, **body})
    return reply.raise_for_status().json()["attempts"]


def board(group, **query):
    return group.api.get(f"/api/v1{group.page}/monitor", params=query).raise_for_status().json()


def test_who_is_where_with_filters_and_pages(class_of, later):
    group = class_of(5)
    group.take(0)
    group.take(1, [1])
    later(minutes=4)
    group.take(2, [1, 0])
    group.take(3, [])
    order(group, "pause", group.seats[3])
    first = board(group, limit=3)
    rows = first["items"] + board(group, cursor=first["next_cursor"])["items"]
    assert [row["state"] for row in rows] == ["done", "quiet", "working", "paused", "not_started"]
    assert (set(first["counts"].values()), rows[2]["answered"]) == ({1}, 2)
    assert board(group, search="ENT 2")["items"] == board(group, state="quiet")["items"] == [rows[1]]
    assert "no answer for 4 minutes" in group.teacher.get(f"{group.page}/monitor").text
    assert {group.teacher.get(f"{group.page}/monitor/{seat.id}").status_code for seat in group.seats} == {200}


def test_results_and_codes_are_not_in_the_page_until_asked(class_of):
    group = class_of()
    group.take(0)
    pages = [group.teacher.get(f"{group.page}/monitor{tail}").text for tail in ("", f"/{group.seats[0].id}")]
    assert not re.search(f"mastered|{group.seats[0].code}|{group.seats[0].secret}", f"{pages}{board(group)}")
    assert "mastered 2 of 2" in group.teacher.get(f"{group.page}/monitor?results=true").text
    assert board(group, results=True)["items"][0]["result"] == "Has mastered 2 of 2 skills"


def test_a_polling_page_hears_only_of_changes(class_of):
    group = class_of()
    mark = re.search(r'data-seen="(\w+)"', group.teacher.get(f"{group.page}/monitor").text)[1]
    assert group.teacher.get(f"{group.page}/monitor?seen={mark}").status_code == 204
    group.take(0, [])
    assert group.teacher.get(f"{group.page}/monitor?seen={mark}").status_code == 200


def test_a_pause_hides_the_question_and_costs_neither_time_nor_an_answer(app, class_of, student_of, later):
    group = class_of(minutes=10)
    student = student_of(group.seats[0]).start()
    later(minutes=4)
    assert [order(group, "pause") for _ in range(2)] == [1, 0]
    assert "The test is paused" in student.answer()
    assert student.choices == student_of(group.seats[1]).start().logs == []
    later(hours=1)
    sweep.sweep(app.state.database)
    assert [order(group, "resume") for _ in range(2)] == [1, 0]
    assert ("Question 2" in student.look(), student.minutes_left) == (True, 6)
    assert board(group)["counts"]["working"] == 1


def test_more_time_for_one_and_for_everyone(class_of, student_of):
    group = class_of(minutes=10)
    students = [student_of(seat).start() for seat in group.seats[:2]]
    assert order(group, "extend", group.seats[0], minutes=5) == 1
    assert (
        "Added 2 minutes to 2 attempts" in group.teacher.submit(f"{group.page}/monitor", order="extend", minutes=2).text
    )
    assert [student.minutes_left for student in students] == [17, 12]
    assert group.teacher.submit(f"{group.page}/monitor", order="extend", minutes=0).status_code == 422


@pytest.mark.parametrize("swept", [True, False])
def test_ending_and_reopening_for_everyone(app, class_of, student_of, later, swept):
    group = class_of()
    group.take(2)
    student = student_of(group.seats[0]).start()
    student.answer()
    order(group, "pause")
    assert order(group, "end") == 1
    assert "Time is up" in student.look()
    assert "The test is closed" in student_of(group.seats[1]).page.text
    if swept:
        later(minutes=1)
        sweep.sweep(app.state.database)
    assert [order(group, "reopen", minutes=7) for _ in range(2)] == [1, 0]
    assert ("Question 2" in student.look(), student.minutes_left) == (True, 7)
    assert "Question 1" in student_of(group.seats[1]).start().page.text


def test_reopening_adds_to_the_log_and_keeps_the_old_report(app, class_of, student_of, later):
    group = class_of(minutes=1)
    student = student_of(group.seats[0]).start()
    student.answer()
    later(minutes=2)
    sweep.sweep(app.state.database)
    report = f"/sessions/{student.logs[0].session.id}"
    assert "Reopen" in group.teacher.get(f"{group.page}/monitor/{student.seat.id}").text
    order(group, "reopen", student.seat)
    [log] = student.logs
    assert [entry.kind for entry in log.entries] == ["start", "response", "close", "reopen"]
    assert (log.session.status, log.session.digest) == ("in_progress", None)
    assert "The time ran out" not in group.teacher.get(report).text
    assert "The time ran out" in group.teacher.get(f"{report}?revision=1").text
    student.look()
    student.finish()
    digest = student.logs[0].session.digest
    assert (digest["revision"], digest["holds"]) == (2, ["a", "b"])
    assert "revision 2 of 2, made on" in group.teacher.get(report).text
    refused = group.api.post(f"/api/v1{group.page}/monitor/reopen", json={"seat": student.seat.id})
    assert "Allow another attempt" in refused.json()["detail"]


def test_an_order_touches_only_its_own_seat_and_assignment(class_of):
    group, other = class_of(), class_of()
    for each, seat in [(group, 0), (group, 1), (other, 0)]:
        each.take(seat, [])
    assert order(group, "end", group.seats[0]) == order(group, "pause") == 1
    assert [row["state"] for row in board(group)["items"]] == ["done", "paused", "not_started"]
    assert board(other)["counts"]["working"] == 1
    path = f"/api/v1{group.page}/monitor"
    replies = [other.api.get(path), other.api.post(f"{path}/end"), other.teacher.get(f"{group.page}/monitor")]
    replies.append(group.api.post(f"{path}/end", json={"seat": other.seats[0].id}))
    assert {reply.status_code for reply in replies} == {404}


def test_the_number_of_queries_does_not_grow_with_the_class(app, class_of):
    statements, counts = [], []
    event.listen(app.state.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for size in (4, 80):
        group = class_of(size, minutes=10)
        for seat in range(size // 2):
            group.take(seat, 1 if seat % 2 else [1])
        statements.clear()
        assert "mastered" in group.teacher.get(f"{group.page}/monitor?results=true").text
        board(group, results=True)
        assert {order(group, action) for action in ("pause", "resume", "extend", "end", "reopen")} == {size // 4}
        counts.append(len(statements))
    assert counts[0] == counts[1]


def test_reopening_a_class_leaves_each_row_as_its_log_says(app, class_of, student_of, later):
    group = class_of(4)
    for seat, outcomes in enumerate([[], [1], [1], 1]):
        group.take(seat, outcomes)
    order(group, "end")
    later(minutes=1)
    sweep.sweep(app.state.database)
    group.api.put(f"/api/v1{group.page}/items/q7/scoring", json={"action": "void"}).raise_for_status()
    assert order(group, "reopen") == 3
    logs = [student_of(seat).logs[0] for seat in group.seats]
    assert [log.status for log in logs] == ["waiting", "in_progress", "in_progress", "closed"]
    for log in logs:
        for column in ("length", "status", "answered"):
            assert getattr(log.session, column) == digest.columns_of(log)[column]
        assert (log.entries[-1].step, log.entries[-1].author) == (log.step, group.actor.name)
