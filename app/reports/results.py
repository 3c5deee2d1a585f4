"""The results of sessions as rows of a table. Those of closed tests come from their digests."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import cast

from sqlalchemy import Select, select

from app.accounts.actor import Actor
from app.database import Database, Db
from app.files.writing import Table
from app.instruments import service as instruments
from app.instruments.instrument import Instrument
from app.reports.summary import NOT_ENOUGH, Summary, headline_of
from app.sessions import access
from app.sessions.digest import Digest, digest_of
from app.sessions.log import Log, read
from app.sessions.tables import Session
from app.sessions.views import Decision

AT_A_TIME = 500
"""Each batch of an export has a transaction of its own, which ends before its rows are sent."""

_RESULT_COLUMNS = "closed revision items reason result decision undetermined probability model"
# A column for each condition and finding could pass what a spreadsheet holds.
_CASE_COLUMNS = "exact differential not_ruled_out context present absent pending conclusion note"


def of_instrument(database: Database, db: Db, actor: Actor, instrument_id: str) -> Table:
    """A row for each session that the actor may see, oldest first; its item columns are what `replay` reads."""
    instrument = instruments.load_for(db, actor, instrument_id)
    details = _CASE_COLUMNS.split() if instrument.network else list(instrument.items)
    if instrument.pooling:
        details = [f"call({specimen})" for specimen in instrument.names]
    heading = ["session", "subject", "external_id", "status", "started", *result_heading(instrument), *details]
    return chain([heading], _rows(database, instrument, access.visible(actor, instrument_id)))


def result_heading(instrument: Instrument) -> list[str]:
    return [*_RESULT_COLUMNS.split(), *(f"P({feature})" for feature in instrument.names if not instrument.network)]


def result_cells(instrument: Instrument, digest: Digest, headline: str = "") -> list[object]:
    decision: list[object] = [NOT_ENOUGH.lower(), None, None]
    if digest["conclusive"] or instrument.pooling:
        decision = ["; ".join(digest["state"]), "; ".join(digest["undetermined"]), round(digest["probability"], 6)]
    return [
        *(digest["closed"], digest["revision"], len(digest["items"]), digest["reason"]),
        headline or _headline(instrument, digest),
        *decision,
        "calibrated" if instrument.calibrated else "uncalibrated",
        *digest["marginals"],
    ]


def digests_of(db: Db, session_ids: Sequence[str]) -> dict[str, Digest]:
    """From the logs, for sessions that are still open."""
    return {log.session.id: digest_of(log) for log in _logs(db, session_ids)}


def headlines_of(db: Db, sessions: Sequence[Session]) -> dict[str, str]:
    """Of the closed ones. A case's cautions are in its log only."""
    closed = [(session, instruments.load(db, session.instrument_id)) for session in sessions if session.digest]
    cases = _logs(db, [session.id for session, instrument in closed if instrument.network])
    return {log.session.id: Summary(log.instrument, log.view).headline for log in cases} | {
        session.id: _headline(instrument, cast(Digest, session.digest))
        for session, instrument in closed
        if not instrument.network
    }


def _logs(db: Db, session_ids: Sequence[str]) -> list[Log]:
    return read(db, db.scalars(select(Session).where(Session.id.in_(session_ids))).all()) if session_ids else []


def _headline(instrument: Instrument, digest: Digest) -> str:
    return headline_of(instrument, Decision.model_validate(digest))


def _rows(database: Database, instrument: Instrument, visible: Select[Session]) -> Iterator[list[object]]:
    columns = Session.id, Session.subject, Session.external_id, Session.status, Session.created_at, Session.digest
    query, last = visible.with_only_columns(*columns).order_by(Session.id).limit(AT_A_TIME), ""
    while True:
        with database.transaction() as db:
            batch = db.execute(query.where(Session.id > last)).all()
            unread = [row.id for row in batch if instrument.network or not row.digest]
            logs = {log.session.id: log for log in _logs(db, unread)}
        if not batch:
            return
        for last, subject, external_id, status, started, stored in batch:
            log = logs.get(last)
            row: list[object] = [last, subject, external_id, log.status if log else status]
            row.append(started.isoformat(timespec="seconds"))
            digest = digest_of(log) if log else cast(Digest, stored)
            if log and instrument.network:
                yield [*row, *result_cells(instrument, digest, Summary(instrument, log.view).headline), *_case(log)]
            else:
                details = _calls if instrument.pooling else _outcomes
                yield [*row, *result_cells(instrument, digest), *details(instrument, digest)]


def _case(log: Log) -> Iterator[object]:
    summary = Summary(log.instrument, log.view)
    yield log.view.exact
    yield "; ".join(f"{condition} {probability:.4f}" for condition, probability in summary.leading(10))
    yield "; ".join(summary.not_ruled_out)
    yield "; ".join(given.item for given in log.responses if given.outcome and given.item in log.instrument.factors)
    findings = [given for given in log.responses if given.item in log.instrument.items]
    for result in [(1, None), (0, None), (None, "pending")]:
        named = [given.item for given in findings if (given.outcome, given.status) == result]
        if result[0]:
            named += [f"{given.item}={given.outcome}" for given in findings if isinstance(given.outcome, str)]
        yield "; ".join(named)
    yield from (log.conclusion.conclusion, log.conclusion.note)


def _calls(instrument: Instrument, digest: Digest) -> Iterator[object]:
    calls = dict.fromkeys(digest["state"], "positive") | dict.fromkeys(digest["undetermined"], "unresolved")
    return (calls.get(specimen, "negative") for specimen in instrument.names)


def _outcomes(instrument: Instrument, digest: Digest) -> Iterator[object]:
    cells: dict[str, object] = {}
    for item, outcome in zip(digest["items"], digest["outcomes"], strict=True):
        shown = "NA" if outcome is None else outcome
        cells[item] = f"{cells[item]} {shown}" if item in cells else shown
    return map(cells.get, instrument.items)
