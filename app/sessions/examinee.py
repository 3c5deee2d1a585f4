"""The examinee's question pages, and the link to one session.

The secret in that link is its only credential, so it needs no cookie or CSRF token.
"""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from app.errors import InvalidError
from app.sessions import access, service, sheet
from app.sessions.api import counter_of
from app.sessions.doors import ByLink
from app.sessions.log import Log
from app.sessions.returning import way_back
from app.web.context import Transaction
from app.web.pages import Page, Pages

router = APIRouter(include_in_schema=False)


class Answer(BaseModel):
    step: int
    answer: list[str] = []
    dont_know: bool = False

    def given(self, log: Log) -> list[str] | None:
        return None if self.dont_know else sheet.given(log, self.step, self.answer)


Posted = Annotated[Answer, Form()]


class Taking:
    """What a posted answer does to a log, and the page that follows."""

    def __init__(self, page: Page, posted: Answer) -> None:
        self._page, self._posted = page, posted
        self._refused: tuple[Answer, InvalidError] | None = None

    def change(self, log: Log) -> Log:
        self._refused = None
        try:
            return service.answered(log, self._posted.step, self._posted.given(log))
        except InvalidError as error:
            self._refused = self._posted, error
            return log

    def reply(self, log: Log, action: str, /, **shown: object) -> Response | None:
        """None calls for a redirect.

        An answer that cannot be read gets its page again. The page's script gets the next question at once, as a
        reload would not repeat its post.
        """
        if self._refused or self._page.request.headers.get("prefer") == "return=representation":
            return show_question(self._page, log, action, self._refused, **shown)
        return None


@router.get("/t/{secret}")
def question(secret: str, page: Pages, db: Transaction) -> Response:
    log = access.by_link(db, secret)
    return show_question(page, log, log.link) or show_ending(page, log, way_back=way_back(log.session))


@router.post("/t/{secret}")
async def answer(secret: str, page: Pages, posted: Posted) -> Response:
    taking = Taking(page, posted)
    return await counter_of(page.request).serve(
        ByLink(),
        secret,
        lambda _, log: taking.change(log),
        lambda _, log: taking.reply(log, log.link) or page.go(log.link),
    )


@router.get("/t/{secret}/pulse")
async def pulse(secret: str, request: Request) -> dict[str, object]:
    return await counter_of(request).serve(
        ByLink(), secret, lambda _, log: log, lambda _, log: sheet.pulse_of(log.session)._asdict()
    )


def show_question(
    page: Page, log: Log, action: str, refused: tuple[Answer, InvalidError] | None = None, /, **shown: object
) -> Response | None:
    """None if there is no question to show. The form posts to `action`."""
    posted, error = refused or (None, None)
    asked = sheet.sheet_of(log, posted.step if posted else None)
    if asked is None:
        return None
    typed: Sequence[str] = posted.answer if posted else []
    values = _named(log) | shown | {"sheet": asked, "action": action, "typed": typed}
    return page.show("sessions/question.html", error=error, status=0, **values)


def show_ending(page: Page, log: Log, template: str = "sessions/finished.html", /, **shown: object) -> Response:
    timed_out = log.view.reason == "out_of_time" if log.closings else not log.offer.reason
    return page.show(template, error=None, status=0, timed_out=timed_out, **_named(log) | shown)


def _named(log: Log) -> dict[str, object]:
    return {"title": log.instrument.document.title, "subject": log.session.subject}
