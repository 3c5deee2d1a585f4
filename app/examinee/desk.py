"""A seat's pages, whether the student came by a link, by codes or from a learning platform."""

from fastapi import Response

from app.database import Db
from app.examinee.service import Seated
from app.reports.summary import Summary
from app.sessions import examinee
from app.sessions.examinee import Answer
from app.web.pages import Page


class Desk:
    """`here` is the seat's address, and `shown` goes to every template."""

    def __init__(self, page: Page, person: Seated, here: str, **shown: object) -> None:
        self._page, self._person, self._action = page, person, f"{here}?attempt={len(person.logs)}"
        self._shown = {"title": person.assigned.assignment.title, "person": person, "here": here, **shown}

    def welcome(self) -> Response:
        return self._page.show("examinee/welcome.html", error=None, status=0, **self._shown)

    def question(self) -> Response | None:
        return examinee.show_question(self._page, self._person.logs[-1], self._action, **self._shown)

    def ending(self) -> Response:
        log, shows_result = self._person.logs[-1], self._person.assigned.assignment.shows_result
        summary = Summary(log.instrument, log.view) if log.closings and shows_result else None
        return examinee.show_ending(self._page, log, "examinee/finished.html", summary=summary, **self._shown)

    def take(self, db: Db, attempt: int, posted: Answer) -> Response | None:
        """A page left open from an earlier attempt answers nothing in this one. None calls for a redirect."""
        if not 0 < attempt == len(self._person.logs):
            return None
        return examinee.take_answer(self._page, db, self._person.logs[-1], posted, self._action, **self._shown)
