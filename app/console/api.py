"""The console over REST. Findings are entered, corrected and concluded by the routes of sessions."""

from typing import Annotated

from fastapi import Query

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.console.advice import Advice, advise
from app.console.search import Match, search
from app.instruments import service as instruments
from app.sessions import access
from app.sessions.api import Revision
from app.web.context import Transaction

router = api_router("Console")


@router.get("/sessions/{session_id}/console")
def get_console(
    session_id: str,
    actor: Caller,
    db: Transaction,
    target: Annotated[str | None, Query(description="A condition to rule in or out.", max_length=200)] = None,
    revision: Revision = None,
) -> Advice:
    """The differential with its grounds, and the best next tests with what each result would do.

    This supports a clinician's judgement. It is not a certified medical device.
    """
    return advise(access.to_see(db, actor, session_id).as_of(revision), target)


@router.get("/instruments/{instrument_id}/findings")
def search_findings(
    instrument_id: str, q: Annotated[str, Query(max_length=200)], actor: Caller, db: Transaction
) -> list[Match]:
    """The best few findings of a network for some words of a name or synonym."""
    return search(instruments.load_for(db, actor, instrument_id), q)
