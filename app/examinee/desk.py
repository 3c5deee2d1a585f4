"""A seat's pages, whether the student came by a link, by codes or from a learning platform."""

import hmac
from contextlib import suppress
from dataclasses import dataclass

from fastapi import Response
from fastapi.responses import JSONResponse

from app.accounts.actor import Actor
from app.database import Db
from app.errors import NotFoundError
from app.examinee import service
from app.examinee.service import BySeat, Seated
from app.reports.summary import Summary
from app.sessions import examinee, sheet
from app.sessions.api import counter_of
from app.sessions.examinee import Answer, Taking
from app.sessions.log import Log
from app.web import cookies
from app.web.pages import Page


@dataclass(frozen=True)
class Desk:
    page: Page
    seat_id: str
    here: str
    """The seat's address."""
    launched: bool = False
    """Whether the caller has checked a platform's pass to the seat. If not, the browser must hold its cookie."""

    def person(self, db: Db) -> Seated | None:
        person = service.seated(db, self.seat_id)
        return person if person and self._admits(person) else None

    def welcome(self, person: Seated, staff: Actor | None = None) -> Response:
        return self.page.show("examinee/welcome.html", error=None, status=0, staff=staff, **self._shown(person))

    def question(self, person: Seated) -> Response | None:
        return examinee.show_question(self.page, person.logs[-1], self._action(person), **self._shown(person))

    def ending(self, person: Seated, staff: Actor | None = None) -> Response:
        log, shows_result = person.logs[-1], person.assigned.assignment.shows_result
        summary = Summary(log.instrument, log.view) if log.closings and shows_result else None
        shown = self._shown(person) | {"summary": summary, "staff": staff}
        return examinee.show_ending(self.page, log, "examinee/finished.html", **shown)

    async def answer(self, attempt: int, posted: Answer) -> Response:
        """A page left open from an earlier attempt answers nothing in this one."""
        taking = Taking(self.page, posted)

        def change(person: Seated, log: Log) -> Log:
            return taking.change(log) if self._admits(person) and attempt == len(person.logs) else log

        def reply(person: Seated, log: Log) -> Response | None:
            return taking.reply(log, self._action(person), **self._shown(person)) if self._admits(person) else None

        with suppress(NotFoundError):
            if page := await counter_of(self.page.request).serve(BySeat(), self.seat_id, change, reply):
                return page
        return self.page.go(self.here)

    async def pulse(self) -> Response | None:
        """None if the caller has no attempt here."""

        def reply(person: Seated, log: Log) -> Response | None:
            return JSONResponse(sheet.pulse_of(log.session)._asdict()) if self._admits(person) else None

        with suppress(NotFoundError):
            return await counter_of(self.page.request).serve(BySeat(), self.seat_id, lambda _, log: log, reply)
        return None

    def _admits(self, person: Seated) -> bool:
        held = self.page.request.cookies.get(cookies.SEAT, "")
        return self.launched or hmac.compare_digest(held.encode(), person.seat.secret.encode())

    def _action(self, person: Seated) -> str:
        return f"{self.here}?attempt={len(person.logs)}"

    def _shown(self, person: Seated) -> dict[str, object]:
        named = (
            {"subject": person.subject.name, "launched": True} if self.launched else {"subject": person.subject.label}
        )
        return {"title": person.assigned.assignment.title, "person": person, "here": self.here, **named}
