"""The examinee's page. The secret in its address is the only credential, so it needs no cookie or CSRF token.

The template is handed only what may be shown: no key, parameter, item id or belief can reach it.
"""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.errors import InvalidError
from app.questions.prompt import choices_of, prompt_of
from app.sessions import access, service
from app.sessions.log import Log
from app.sessions.marking import delivered
from app.web.context import Transaction
from app.web.pages import Page, Pages

router = APIRouter(include_in_schema=False)


@router.get("/t/{secret}")
def question(secret: str, page: Pages, db: Transaction) -> Response:
    return _show(page, access.by_link(db, secret))


@router.post("/t/{secret}")
def answer(
    secret: str,
    page: Pages,
    db: Transaction,
    step: Annotated[int, Form()],
    answer: Annotated[list[str], Form(default_factory=list)],
    dont_know: Annotated[bool, Form()] = False,
) -> Response:
    log = access.by_link(db, secret)
    # Choices are posted by their place, as an author's ids may hint at the key.
    ids = {
        str(place): choice.id for place, choice in enumerate(choices_of(log.offered.question if log.offered else None))
    }
    given = [ids.get(value, "") for value in answer] if ids else answer
    try:
        service.answer(db, log, step, None if dont_know else given)
    except InvalidError as error:
        return _show(page, log, error, answer)
    return page.go(log.link)


def _show(page: Page, log: Log, error: InvalidError | None = None, typed: list[str] | None = None) -> Response:
    title, item = log.instrument.document.title, log.offered
    if item is None:
        return page.show("sessions/finished.html", title=title)
    asked = delivered(item)
    return page.show(
        "sessions/question.html",
        title=title,
        subject=log.session.subject,
        number=len(log.responses) + 1,
        step=log.step,
        prompt=asked and prompt_of(asked),
        error=error,
        typed=typed or [],
    )
