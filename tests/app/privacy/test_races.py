"""Another server erases someone while their request is under way: before each of its statements in turn."""

import pytest
from sqlalchemy import event, select

from app.accounts import workspaces
from app.database import Database
from app.groups.tables import Subject
from app.privacy import erasure
from app.sessions.tables import Entry
from app.web.context import Transaction
from tests.app.assignments.conftest import quiz
from tests.app.conftest import Browser

ANSWER = {"step": 0, "answer": "right"}


@pytest.fixture
def statuses_of(app, transaction, database_url):
    """Takes a function that sets a subject up, and gives their record and a function that sends their request."""
    other, engine = Database(database_url), app.state.database.engine

    def erased_before(place, record, send):
        """None if the request has written by then, so that an erasure would wait for it."""
        statements, erased = [], []

        def interrupt(_connection, _cursor, statement, *_):
            if len(statements) == place and all(one.startswith("SELECT") and "FOR " not in one for one in statements):
                with other.transaction() as db:
                    actor = workspaces.command_line(db)
                    erased.append(erasure.erase(db, actor, [record], erasure.preview(db, actor, [record]).confirmation))
            statements.append(statement)

        event.listen(engine, "before_cursor_execute", interrupt)
        try:
            reply = send()
        finally:
            event.remove(engine, "before_cursor_execute", interrupt)
        return reply if erased else None

    def run(prepare):
        statuses = []
        while (reply := erased_before(len(statuses), *prepare())) is not None:
            statuses.append(reply.status_code)
            with transaction() as db:
                assert db.scalars(select(Entry.kind)).all() == []
        return statuses

    yield run
    other.engine.dispose()


@pytest.mark.parametrize("way", ["responses", "answers", "link", "question"])
def test_a_session_that_is_erased_is_not_found(way, statuses_of, sitting_of, stranger):
    def prepare():
        sitting = sitting_of(quiz())
        return sitting.view["id"], {
            "responses": lambda: sitting.post("responses", item="q0", outcome=1),
            "answers": lambda: sitting.post("answers", **ANSWER),
            "link": lambda: stranger.post(sitting.link, data=ANSWER),
            "question": lambda: stranger.get(sitting.link),
        }[way]

    assert set(statuses_of(prepare)) == {404}


@pytest.mark.parametrize("way", ["start", "answer", "question"])
def test_a_student_who_is_erased_is_turned_away(way, statuses_of, class_of, app):
    def prepare():
        [seat], browser = class_of(1).seats, Browser(app)
        page = browser.get(f"/a/{seat.secret}").url.path
        requests = {
            "start": lambda: browser.post(f"{page}/start", data={"number": 1}),
            "answer": lambda: browser.post(f"{page}?attempt=1", data=ANSWER),
            "question": lambda: browser.get(page),
        }
        if way != "start":
            requests["start"]().raise_for_status()
        return seat.subject_id, requests[way]

    assert {403} <= set(statuses_of(prepare)) <= ({200, 403, 404} if way == "question" else {403, 404})


def test_a_report_on_a_student_who_is_erased_is_not_found(statuses_of, class_of):
    def prepare():
        taught = class_of(1)
        [seat] = taught.seats
        return seat.subject_id, lambda: taught.teacher.get(f"{taught.page}/students/{seat.id}")

    assert {404} <= set(statuses_of(prepare)) <= {200, 404}


def test_any_row_that_has_gone_since_another_named_it_is_not_found(app, api, caplog):
    @app.get("/api/v1/late")
    def late(db: Transaction):
        db.get_one(Subject, "erased")

    reply = api.get("/api/v1/late")
    assert (reply.status_code, "deleted or erased" in reply.json()["detail"]) == (404, True)
    assert "found a row gone" in caplog.text
