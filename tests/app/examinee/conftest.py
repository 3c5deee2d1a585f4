"""Students of a class, each at a browser, and a way to let time pass."""

import html
import re
from datetime import timedelta

import pytest
from sqlalchemy import select

from app.assignments.tables import Assignment, Sitting
from app.sessions.log import read
from app.sessions.tables import Session
from tests.app.assignments.conftest import class_of  # noqa: F401


class Student:
    """`page` is the last one that they got."""

    def __init__(self, transaction, browser, seat):
        self.transaction, self.browser, self.seat, self.here = transaction, browser, seat, f"/sit/{seat.id}"
        self.page = browser.get(f"/a/{seat.secret}")

    def look(self):
        self.page = self.browser.get(self.here)
        return self.page.text

    def start(self, number=1, **fields):
        self.page = self.browser.post(f"{self.here}/start", data={"number": number, **fields})
        return self

    @property
    def choices(self):
        return re.findall(r"<span>(\w+)</span>", self.page.text)

    def answer(self, choice="Right", page=None):
        text = (page or self.page).text
        action, step = re.search(r'action="([^"]*)".*?name="step" value="(\d+)"', text, re.DOTALL).groups()
        place = re.findall(r"<span>(\w+)</span>", text).index(choice)
        token = dict(re.findall(r'name="(csrf)" value="(\w+)"', text))
        self.page = self.browser.post(html.unescape(action), data={"step": step, "answer": place} | token)
        return self.page.text

    def finish(self, choice="Right"):
        while self.choices:
            self.answer(choice)
        return self.page.text

    @property
    def logs(self):
        with self.transaction() as db:
            own = select(Session).join(Sitting).where(Sitting.seat_id == self.seat.id).order_by(Sitting.number)
            return read(db, db.scalars(own).all())

    @property
    def minutes_left(self):
        return round(self.logs[-1].clock.seconds / 60)


@pytest.fixture
def student_of(transaction, stranger_at):
    """Follows the personal link of a seat, in a new browser unless one is given."""
    return lambda seat, browser=None: Student(transaction, browser or stranger_at(), seat)


@pytest.fixture
def later(transaction):
    """Moves every time that the clock reads into the past."""

    def move(**span):
        columns = {
            Session: ("created_at", "active_at", "deadline", "paused_at"),
            Sitting: ("ends_at",),
            Assignment: ("opens_at", "closes_at", "paused_at"),
        }
        with transaction() as db:
            for table, names in columns.items():
                for row in db.scalars(select(table)).all():
                    for name in names:
                        setattr(row, name, getattr(row, name) and getattr(row, name) - timedelta(**span))

    return move
