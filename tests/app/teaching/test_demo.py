import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from app.accounts import workspaces
from app.assignments.tables import Assignment, Seat
from app.groups.tables import Group
from app.sessions import digest, views
from app.sessions.log import read
from app.sessions.marking import mark
from app.sessions.tables import Session
from app.teaching.demo import make_class


@pytest.fixture
def make(transaction):
    def make(_=None):
        with transaction() as db:
            make_class(db, workspaces.command_line(db))

    return make


def test_servers_that_start_together_make_one_class(make, transaction):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(make, range(3)))
    with transaction() as db:
        assert db.scalars(select(Group.simulated)).all() == [True]


def test_its_logs_are_those_that_live_sessions_would_leave(make, transaction):
    make()
    with transaction() as db:
        logs = read(db, db.scalars(select(Session)).all())
    assert len(logs) == 54
    for log in logs:
        assert log.session.digest == digest.columns_of(log)["digest"]
        for given in log.responses:
            item = log.instrument.item(given.item)
            assert mark(item, item.question, given.answer or None) == given.outcome
    for log in logs[:6]:
        offers = [
            views.ask(log.instrument, log.strategy, log.session.seed, log.responses[:step])
            for step in range(log.step + 1)
        ]
        assert [offer.next[0].item for offer in offers[:-1]] == [given.item for given in log.responses]
        assert offers[-1].reason == log.offer.reason


def test_the_first_administrator_can_explore_it_and_every_page_says_simulated(make, transaction, browser_of, api):
    make()
    with transaction() as db:
        latest = db.scalars(select(Assignment.id).order_by(Assignment.id.desc())).first()
        seat = db.scalars(select(Seat.id).where(Seat.assignment_id == latest)).first()
    browser = browser_of("administrator")
    assert latest in browser.get("/assignments").text
    for path in ["report", *(f"report/{part}" for part in ("map", "states", "change", "students")), f"students/{seat}"]:
        page = browser.get(f"/assignments/{latest}/{path}").raise_for_status().text
        assert page.count(">Simulated<") == 1 + page.count("<article")
        assert not re.search(r"\b(0|100)%(?!\")", page)
    lesson = api.get(f"/api/v1/assignments/{latest}/report").json()
    assert lesson["simulated"]
    assert all(lesson["apart"].values())
    assert lesson["extension"]
    assert len({group["skill"] for group in lesson["groups"]}) >= 3
    assert "rose" in [
        skill["verdict"] for skill in api.get(f"/api/v1/assignments/{latest}/report/change").json()["skills"]
    ]
