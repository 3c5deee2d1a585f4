"""A class with an assignment, and a way to have its students take the test."""

import itertools
import json
from functools import partial

import pytest
from sqlalchemy import func, select

from app.assignments import access, attempts, service
from app.assignments.tables import Seat, Sitting
from app.groups import service as groups
from app.instruments import service as instruments
from app.questions.schema import MultipleChoice, ShortText
from app.sessions import service as sessions
from app.sessions.storing import store
from tests import samples


def quiz():
    """Skill b builds on a. Even items need a, odd ones b. The choices are `right`, `wrong` and `other`."""
    document = samples.skills({"a": [], "b": ["a"]}, ["a", "b"] * 4)
    for item in document["items"]:
        choices = [{"id": name, "text": name.title()} for name in ("right", "wrong", "other")]
        item["question"] = {"type": "choice", "text": f"Question {item['id']}?", "choices": choices, "key": "right"}
    return document


def right_answer(question):
    if isinstance(question, MultipleChoice):
        return list(question.key)
    return [question.key[0] if isinstance(question, ShortText) else question.key]


def wrong_answer(question):
    """The first wrong choice, or else a number that is no key."""
    wrong = [choice.id for choice in getattr(question, "choices", ()) if choice.id not in right_answer(question)]
    return wrong[:1] or ["987654"]


class Class:
    """`teacher` is the owner's browser, `api` their REST client, `seats` in the roster's order, `page` the path."""

    def __init__(self, transaction, teacher, api, size, document, terms):
        self.transaction, self.teacher, self.api, self.actor = transaction, teacher, api, teacher.user.as_actor()
        people = [groups.Person(name=f"Student {n}", external_id=f"{n:04}") for n in range(1, size + 1)]
        with transaction() as db:
            published = instruments.publish(db, self.actor, samples.instrument(document))
            group = groups.create(db, self.actor, "Year 6", people)
            wanted = service.NewAssignment(group=group.id, instrument=published.id, **terms)
            self.assignment, self.group, self.instrument = service.create(db, self.actor, wanted)
            self.id = self.assignment.id
            self.seats = db.scalars(select(Seat).where(Seat.assignment_id == self.id).order_by(Seat.subject_id)).all()
        self.page = f"/assignments/{self.id}"

    def assigned(self, db):
        return access.find(db, self.actor, self.id)

    def take(self, seat, outcomes=1, *, answers=None):
        """Start the next attempt of a seat (or of the one at that index), answer, and return the log.

        `outcomes` is 1 or 0 for every item; the skills held, as a set; a function of the item; or a list, after
        which the attempt is left open. None is "I don't know". `answers` stops it after so many.
        """
        seat = self.seats[seat] if isinstance(seat, int) else seat
        with self.transaction() as db:
            made = db.scalar(select(func.count()).where(Sitting.seat_id == seat.id))
            log = attempts.begin(db, self.assigned(db), db.get_one(Seat, seat.id), made + 1)
            for count in itertools.count():
                if log.closings or count == (len(outcomes) if isinstance(outcomes, list) else answers):
                    break
                outcome, question = _outcome(outcomes, count, log.offered), log.offered.question
                given = None if outcome is None else right_answer(question) if outcome else wrong_answer(question)
                log = store(db, log, partial(sessions.answered, step=log.step, given=given))
        return log


def _outcome(outcomes, count, item):
    if isinstance(outcomes, list):
        return outcomes[count]
    if isinstance(outcomes, set):
        return outcomes.issuperset(item.skills)
    return outcomes(item) if callable(outcomes) else outcomes


@pytest.fixture
def class_of(transaction, browser_of, api_of):
    """Makes a `Class` on `quiz()`, on "fractions" or on a document. Further keywords are the assignment's terms."""

    def make(size=3, document=None, **terms):
        if document == "fractions":
            document = json.loads(samples.FRACTIONS.read_text(encoding="utf-8"))
        teacher = browser_of("examiner")
        return Class(transaction, teacher, api_of(teacher.user), size, document or quiz(), terms)

    return make
