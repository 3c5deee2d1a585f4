"""The results of an instrument's sessions as a table."""

from collections import defaultdict
from collections.abc import Iterator

from app.accounts.actor import Actor
from app.database import Db
from app.files.writing import csv_text
from app.instruments import service as instruments
from app.instruments.outcomes import Outcome
from app.reports.summary import NOT_ENOUGH, Summary
from app.sessions import access
from app.sessions.log import Log

_COLUMNS = "session subject status started closed revision items reason result decision undetermined probability model"
# A column for each condition and finding could pass what a spreadsheet holds.
_CASE_COLUMNS = "exact differential not_ruled_out context present absent pending conclusion note"


def results_csv(db: Db, actor: Actor, instrument_id: str) -> str:
    """A row for each session that the actor may see, oldest first; its item columns are what `replay` reads."""
    instrument = instruments.load(db, instruments.find(db, actor, instrument_id).id)
    details = [*(f"P({feature})" for feature in instrument.names), *instrument.items]
    heading: list[object] = [*_COLUMNS.split(), *(_CASE_COLUMNS.split() if instrument.network else details)]
    rows = [list(_row(log)) for log in access.every(db, actor, instrument_id)]
    return csv_text([heading, *reversed(rows)])


def _row(log: Log) -> Iterator[object]:
    session, view = log.session, log.view
    times = session.created_at, log.closed_at
    yield from (session.id, session.subject, log.status)
    yield from (time and time.isoformat(timespec="seconds") for time in times)
    yield from (len(log.closings), len(log.responses), view.reason, Summary(log.instrument, view).headline)
    if view.decision.conclusive:
        yield from ("; ".join(view.decision.state), "; ".join(view.decision.undetermined))
        yield round(view.decision.probability, 6)
    else:
        yield from (NOT_ENOUGH.lower(), None, None)
    yield "calibrated" if view.calibrated else "uncalibrated"
    yield from _case(log) if log.instrument.network else _test(log)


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


def _test(log: Log) -> Iterator[object]:
    view = log.view
    yield from (round(probability, 6) for probability in view.marginals.values())
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for response in log.responses:
        outcomes[response.item].append("NA" if response.outcome is None else response.outcome)
    for own in (outcomes[item] for item in log.instrument.items):
        yield own[0] if len(own) == 1 else " ".join(map(str, own))
