"""Reports in words, their revisions, and exports over REST."""

from datetime import datetime

from fastapi import Response
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.paging import in_order
from app.reports import results
from app.reports.summary import Summary
from app.sessions import access
from app.sessions.api import Revision
from app.sessions.log import Conclusion, Status
from app.web.context import Paging, Storage, Transaction
from app.web.downloads import CsvResponse, streamed
from app.web.lists import Listing, listing_of

router = api_router("Reports")


class Finding(BaseModel):
    id: str
    name: str
    probability: float
    verdict: str | None = Field(
        description="`holds`, `ready` (to learn), `lacks` or `undetermined`. Null until the result is conclusive, "
        "and for a condition."
    )


class Report(Conclusion):
    session: str
    title: str
    subject: str | None
    external_id: str | None
    status: Status
    revision: int = Field(description="0 until the session is closed.")
    headline: str
    conclusive: bool = Field(description="Act on the result only if this is true.")
    how_sure: str | None = Field(description="The chance that the whole result is right, if it is conclusive.")
    why_stopped: str
    method: str
    calibrated: bool = Field(description="False if the instrument's numbers are defaults or illustrative.")
    findings: list[Finding] = Field(description="Every skill or state, or the ten leading conditions. None in a batch.")


class RevisionView(BaseModel):
    revision: int
    created_at: datetime
    author: str | None = Field(description="Null if the session closed by itself.")
    why: str = Field(description="Empty unless a change of scoring caused it.")
    headline: str


def _findings(summary: Summary) -> list[Finding]:
    names = summary.instrument.names
    if summary.instrument.pooling:
        return []
    if summary.instrument.network:
        return [
            Finding(id=one, name=names[one], probability=chance, verdict=None) for one, chance in summary.leading(10)
        ]
    conclusive = summary.view.decision.conclusive
    return [
        Finding(id=one, name=bar.name, probability=bar.probability, verdict=bar.verdict if conclusive else None)
        for one, bar in zip(names, summary.bars, strict=True)
    ]


@router.get("/sessions/{session_id}/report")
def get_report(session_id: str, actor: Caller, db: Transaction, revision: Revision = None) -> Report:
    """The result in the plain words of its page. That of an open session is provisional."""
    log = access.to_see(db, actor, session_id).as_of(revision)
    summary, conclusive = Summary(log.instrument, log.view), log.view.decision.conclusive
    return Report(
        session=log.session.id,
        title=log.instrument.document.title,
        subject=log.session.subject,
        external_id=log.session.external_id,
        status=log.status,
        revision=len(log.revisions),
        headline=summary.headline,
        conclusive=conclusive,
        how_sure=summary.how_sure if conclusive else None,
        why_stopped=summary.why_stopped,
        method=summary.method,
        calibrated=log.view.calibrated,
        findings=_findings(summary),
        **dict(log.conclusion),
    )


@router.get("/sessions/{session_id}/revisions")
def list_revisions(session_id: str, window: Paging, actor: Caller, db: Transaction) -> Listing[RevisionView]:
    """Oldest first. Give a `revision` to the session, its report or its console to read it as it was."""
    log = access.to_see(db, actor, session_id)

    def view(revision: int) -> RevisionView:
        closing = log.revisions[revision - 1]
        return RevisionView(
            revision=revision,
            created_at=closing.created_at,
            author=closing.author,
            why=log.why_revised(closing),
            headline=Summary(log.instrument, log.as_of(revision).view).headline,
        )

    return listing_of(in_order(range(1, len(log.revisions) + 1), window), view)


@router.get("/instruments/{instrument_id}/results.csv", response_class=CsvResponse)
def get_results(instrument_id: str, actor: Caller, db: Transaction, database: Storage) -> Response:
    """One row a session: its result, the probability of each skill, and the outcome of each item."""
    return streamed(results.of_instrument(database, db, actor, instrument_id), "results", "csv", marked=False)
