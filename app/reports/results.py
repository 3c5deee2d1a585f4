"""The results of an instrument's sessions as a table."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator

from app.accounts.actor import Actor
from app.database import Db
from app.instruments import service as instruments
from app.reports.summary import NOT_ENOUGH, Summary
from app.sessions import access
from app.sessions.log import Log

_COLUMNS = "session subject status started closed revision items reason result decision undetermined probability"


def results_csv(db: Db, actor: Actor, instrument_id: str) -> str:
    """A row for each session that the actor may see, oldest first; its item columns are what `replay` reads."""
    instrument = instruments.load(db, instruments.find(db, actor, instrument_id).id)
    heading: list[object] = [*_COLUMNS.split(), *(f"P({feature})" for feature in instrument.names), *instrument.items]
    rows = [list(_row(log)) for log in access.every(db, actor, instrument_id)]
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in [heading, *reversed(rows)])
    return text.getvalue()


def _row(log: Log) -> Iterator[object]:
    session, view = log.session, log.view
    times = session.created_at, log.closings[0].created_at if log.closings else None
    yield from (session.id, session.subject, log.status)
    yield from (time and time.isoformat(timespec="seconds") for time in times)
    yield from (len(log.closings), len(log.responses), view.reason, Summary(log.instrument, view).headline)
    if view.decision.conclusive:
        yield from ("; ".join(view.decision.state), "; ".join(view.decision.undetermined))
        yield round(view.decision.probability, 6)
    else:
        yield from (NOT_ENOUGH.lower(), None, None)
    yield from (round(probability, 6) for probability in view.marginals.values())
    outcomes = defaultdict(list)
    for response in log.responses:
        outcomes[response.item].append("NA" if response.outcome is None else str(response.outcome))
    yield from (" ".join(outcomes.get(item, ())) for item in log.instrument.items)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
