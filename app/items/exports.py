"""An assignment's results and responses as tables, in the order of the roster."""

from collections.abc import Iterator
from typing import Literal

from sqlalchemy import select

from app.assignments import standings
from app.assignments.access import Assigned
from app.assignments.standings import Attempt, Standing
from app.assignments.tables import Assignment, Seat
from app.database import Database
from app.files import cells
from app.files.writing import Table
from app.instruments.outcomes import Outcome
from app.reports import results
from app.reports.summary import HOLDS, UNDETERMINED, verdicts_of
from app.sessions.digest import Digest

Subject = Literal["results", "responses"]

_VERDICTS: dict[int, object] = {HOLDS: 1, UNDETERMINED: "undetermined"}


def table(database: Database, assigned: Assigned, subject: Subject) -> Table:
    return (_results if subject == "results" else _responses)(database, assigned)


def _results(database: Database, assigned: Assigned) -> Iterator[list[object]]:
    """A row for each attempt, and for each student without one. Only a conclusive result has verdicts."""
    assignment, _, instrument = assigned
    outcome = [*results.result_heading(instrument), *instrument.names]
    heading: list[object] = ["id", "name", "attempt", "counts", "status", "session", "started", *outcome]
    yield heading
    for standing, attempts in _attempts(database, assignment):
        person, counted = [standing.external_id, standing.name], standings.counted(assignment, standing.attempts)
        if not attempts:
            yield [*person, None, "no", "not_started", *[None] * (len(heading) - 5)]
        for attempt, digest in attempts:
            row: list[object] = [*person, attempt.number, "yes" if attempt is counted else "no", attempt.status]
            row += [attempt.session_id, attempt.started_at.isoformat(timespec="seconds")]
            row += results.result_cells(instrument, digest)
            if digest["conclusive"]:
                [verdicts] = verdicts_of(instrument, [(digest["holds"], digest["undetermined"])]).tolist()
                row += [_VERDICTS.get(verdict, 0) for verdict in verdicts]
            yield row + [None] * (len(heading) - len(row))


def _responses(database: Database, assigned: Assigned) -> Iterator[list[object]]:
    """As `calibrate` reads them: a cell holds the first known outcome, and no column takes an item's name."""
    items = assigned.instrument.items
    taken = set(map(cells.key, items))
    yield [*(f"student {name}" if name in taken else name for name in ("id", "name", "attempt")), *items]
    for standing, attempts in _attempts(database, assigned.assignment):
        for attempt, digest in attempts:
            given = list(zip(digest["items"], digest["outcomes"], strict=True))
            firsts: dict[str, Outcome] = {item: outcome for item, outcome in reversed(given) if outcome is not None}
            yield [standing.external_id or standing.name, standing.name, attempt.number, *map(firsts.get, items)]


def _attempts(database: Database, assignment: Assignment) -> Iterator[tuple[Standing, list[tuple[Attempt, Digest]]]]:
    seats = select(Seat.id, Seat.subject_id).where(Seat.assignment_id == assignment.id).order_by(Seat.subject_id)
    last = ""
    while True:
        with database.transaction() as db:
            batch = db.execute(seats.where(Seat.subject_id > last).limit(results.AT_A_TIME)).all()
            if not batch:
                return
            everyone = standings.of_everyone(db, assignment, among=[seat for seat, _ in batch])
            unfinished = [one.session_id for standing in everyone for one in standing.attempts if not one.digest]
            running = results.digests_of(db, unfinished)
        last = batch[-1].subject_id
        for standing in everyone:
            yield standing, [(one, one.digest or running[one.session_id]) for one in standing.attempts]
