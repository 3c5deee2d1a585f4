"""Sessions over REST."""

from datetime import datetime
from typing import Annotated, cast

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import select

from app.accounts.access import Caller, Secret
from app.accounts.actor import Actor
from app.accounts.routing import api_router
from app.instruments.fields import Name, Part
from app.instruments.kinds.pooling_document import MAX_BATCH
from app.instruments.outcomes import Outcome
from app.instruments.tables import Published
from app.paging import newest_of
from app.sessions import access, service
from app.sessions.counter import Counter
from app.sessions.doors import ByKey
from app.sessions.log import Conclusion, Given, Log, Remarks, Status, Why
from app.sessions.tables import Session
from app.sessions.views import View
from app.settings import Settings
from app.web.context import Configuration, Paging, Transaction
from app.web.lists import Listing, OfInstrument, OfKind, Since, listing_of
from core.stopping import MAX_ITEMS

router = api_router("Sessions")
answers = APIRouter(tags=["Sessions"])
"""For the counter. A `step` makes an answer safe to retry, so it does without an `Idempotency-Key`."""


def counter_of(request: Request) -> Counter:
    """No dependency, as each costs an answer a fortieth of its time."""
    counter: Counter = request.app.state.counter
    return counter


Revision = Annotated[int | None, Query(ge=1, description="As it stood at this revision. By default, as it is now.")]
Pool = Annotated[list[Name], Field(max_length=MAX_BATCH)]


class Change(Part):
    step: int = Field(ge=0, description="From the last view.")


class NewResponse(Remarks, Change):
    item: Name | Pool = Field(description="Any item, not only the one offered. A pool is a list of specimen ids.")
    outcome: Outcome = Field(
        description="1 for right or present, 0 for wrong or absent, a category or a score; null for unknown."
    )


class PoolResult(Part):
    item: Pool
    outcome: Outcome = Field(description="1 for positive, 0 for negative, null for invalid.")


class Results(Change):
    results: list[PoolResult] = Field(min_length=1, max_length=MAX_ITEMS)


class Undo(Change):
    response: int = Field(ge=0, description="The `step` of the response, as `responses` lists it.")


class Correction(Undo):
    outcome: Outcome
    status: Why = None


class Closing(Conclusion):
    step: int | None = Field(None, ge=0, description="If given, a session that has moved on is not closed.")


class Context(Part):
    context: list[Name] = Field(max_length=200, description="The ids of all the factors that apply.")


class SessionSummary(BaseModel):
    id: str
    instrument: str
    subject: str | None
    external_id: str | None = Field(description="Your own id for the subject.")
    status: Status
    created_at: datetime


class ListedSession(SessionSummary):
    changed_at: datetime = Field(description="When its log last grew.")


class Reader(BaseModel, from_attributes=True):
    name: str
    email: str


class SessionView(Conclusion, View, SessionSummary):
    link: str | None = Field(
        description="The examinee's page. Null for a batch, for a read key, and for those who may only see the session."
    )
    return_url: str | None
    seed: int
    revision: int = Field(description="0 until it is closed, then 1, and one more for each later correction or close.")
    responses: list[Given]


def _summary(session: Session, status: str) -> SessionSummary:
    return SessionSummary(
        id=session.id,
        instrument=session.instrument_id,
        subject=session.subject,
        external_id=session.external_id,
        status=cast(Status, status),
        created_at=session.created_at,
    )


def _listed(session: Session) -> ListedSession:
    return ListedSession(**dict(_summary(session, session.status)), changed_at=session.active_at)


def _view(log: Log, actor: Actor, settings: Settings) -> SessionView:
    linked = access.may_change(actor, log.session) and not log.instrument.pooling
    return SessionView(
        **dict(_summary(log.session, log.status)),
        **dict(log.view),
        **dict(log.conclusion),
        link=actor.entrusted(settings.public_url + log.link) if linked else None,
        return_url=log.session.return_url,
        seed=log.session.seed,
        revision=len(log.revisions),
        responses=access.responses_for(actor, log),
    )


@router.post("/sessions", status_code=201)
def start_session(wanted: service.NewSession, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Start a session. Hand its `link` to an examinee, or give the items yourself and post the outcomes."""
    return _view(service.start(db, actor, wanted), actor, settings)


@router.get("/sessions")
def list_sessions(
    window: Paging,
    actor: Caller,
    db: Transaction,
    instrument: OfInstrument = None,
    kind: OfKind = None,
    status: Status | None = None,
    subject: Annotated[str | None, Query(description="Only those with exactly this `subject`.")] = None,
    external_id: Annotated[str | None, Query(description="Only those of the subject with this id of yours.")] = None,
    changed_since: Since = None,
) -> Listing[ListedSession]:
    """Newest first."""
    window = window.having(Session.status, status).since(Session.active_at, changed_since)
    window = window.having(Session.subject, subject).having(Session.external_id, external_id)
    if kind:
        window = window.where(Session.instrument_id.in_(select(Published.id).where(Published.kind == kind)))
    return listing_of(access.listed(db, actor, window, instrument), _listed)


@router.get("/sessions/{session_id}")
def get_session(
    session_id: str, actor: Caller, db: Transaction, settings: Configuration, revision: Revision = None
) -> SessionView:
    """What the engine knows, and the responses."""
    return _view(access.to_see(db, actor, session_id).as_of(revision), actor, settings)


@answers.post("/sessions/{session_id}/responses", response_model=SessionView)
async def add_response(session_id: str, told: NewResponse, secret: Secret, request: Request) -> Response:
    """Safe to retry: the same request again changes nothing. Another response for a used step gets 409."""
    settings = request.app.state.settings
    return await counter_of(request).serve(
        ByKey(secret),
        session_id,
        lambda actor, log: service.responded(log, actor, told.step, told.item, told.outcome, told),
        lambda actor, log: Response(_view(log, actor, settings).model_dump_json(), media_type="application/json"),
    )


@router.post("/sessions/{session_id}/results")
def add_results(session_id: str, told: Results, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Several results of a batch at once: all are recorded, or none. Safe to retry."""
    results = [(result.item, result.outcome) for result in told.results]
    return _view(service.record_results(db, actor, session_id, told.step, results), actor, settings)


@router.post("/sessions/{session_id}/drop-round")
def drop_round(session_id: str, told: Change, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Give up the outstanding pools of a batch's round, and plan the next from the results so far."""
    return _view(service.drop_round(db, actor, session_id, told.step), actor, settings)


@router.post("/sessions/{session_id}/corrections")
def correct_response(
    session_id: str, told: Correction, actor: Caller, db: Transaction, settings: Configuration
) -> SessionView:
    """Change an outcome. After the close, this makes a new revision of the result."""
    log = access.to_change(db, actor, session_id)
    log = service.correct(db, actor, log, told.step, told.response, told.outcome, Remarks(status=told.status))
    return _view(log, actor, settings)


@router.post("/sessions/{session_id}/undo")
def undo_response(session_id: str, told: Undo, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Withdraw a response, so that its item can be given again."""
    return _view(service.undo(db, actor, session_id, told.step, told.response), actor, settings)


@router.post("/sessions/{session_id}/close")
def close_session(
    session_id: str, actor: Caller, db: Transaction, settings: Configuration, told: Closing | None = None
) -> SessionView:
    """Fix the result. Later responses get 409. Closing again with another conclusion makes a new revision."""
    log = service.close(db, actor, session_id, told.step if told else None, told or Conclusion())
    return _view(log, actor, settings)


@router.put("/sessions/{session_id}/context")
def set_context(session_id: str, told: Context, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Say which of a network's factors, such as age and sex, apply."""
    return _view(service.set_context(db, actor, session_id, told.context), actor, settings)


@router.post("/sessions/{session_id}/link")
def replace_link(session_id: str, actor: Caller, db: Transaction, settings: Configuration) -> SessionView:
    """Give the session a new examinee's link. The old one stops working."""
    return _view(access.replace_link(db, actor, session_id), actor, settings)


@router.get("/sessions/{session_id}/shares")
def list_shares(session_id: str, window: Paging, actor: Caller, db: Transaction) -> Listing[Reader]:
    """Those whom the session is shared with."""
    readers = access.readers(db, access.to_change(db, actor, session_id).session)
    return listing_of(newest_of(readers, window), Reader.model_validate)


@router.put("/sessions/{session_id}/shares/{email}", status_code=204)
def share_session(session_id: str, email: str, actor: Caller, db: Transaction) -> None:
    """Let another person in the workspace see the session."""
    access.share(db, actor, session_id, email)


@router.delete("/sessions/{session_id}/shares/{email}", status_code=204)
def unshare_session(session_id: str, email: str, actor: Caller, db: Transaction) -> None:
    """Stop sharing it with this person."""
    access.unshare(db, actor, session_id, email)
