"""Who is where, from a number of queries that does not depend on the size of the group."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, get_args

from sqlalchemy import select

from app.assignments import standings
from app.assignments.standings import Attempt, Standing
from app.assignments.tables import Assignment
from app.columns import now
from app.database import Db
from app.errors import NotFoundError
from app.groups import browsing
from app.reports.summary import Summary
from app.sessions.clock import clock_of
from app.sessions.log import read
from app.sessions.tables import Session

QUIET = timedelta(minutes=3)
"""Without an answer for so long, someone may be stuck or cut off."""

State = Literal["not_started", "working", "quiet", "paused", "done"]


class Row(NamedTuple):
    standing: Standing
    latest: Attempt | None
    state: State

    @property
    def seconds_left(self) -> float | None:
        if self.latest is None or self.state == "done":
            return None
        return clock_of(self.latest.deadline, self.latest.paused_at).seconds

    @property
    def quiet_minutes(self) -> int:
        return (now() - self.latest.active_at) // timedelta(minutes=1) if self.latest else 0


class Board(NamedTuple):
    counts: dict[State, int]
    """Of everyone, whatever the filter."""
    rows: list[Row]


def board(db: Db, assignment: Assignment, state: State | None = None, search: str = "") -> Board:
    moment, everyone = now(), standings.of_everyone(db, assignment, results=False)
    rows = [_row(standing, moment) for standing in everyone]
    counts = Counter(row.state for row in rows)
    wanted = {standing.seat_id for standing in browsing.matching(everyone, search)}
    kept = [row for row in rows if state in (None, row.state) and row.standing.seat_id in wanted]
    return Board({each: counts[each] for each in get_args(State)}, kept)


def row_of(db: Db, assignment: Assignment, seat_id: str) -> Row:
    for standing in standings.of_everyone(db, assignment, results=False, seat_id=seat_id):
        return _row(standing, now())
    raise NotFoundError("There is no such seat in this assignment.")


def results(db: Db, rows: Sequence[Row]) -> dict[str, str]:
    """By seat, that of the latest attempt in plain words, if it is closed."""
    seats = {row.latest.session_id: row.standing.seat_id for row in rows if row.latest and row.state == "done"}
    logs = read(db, db.scalars(select(Session).where(Session.id.in_(seats))).all())
    return {seats[log.session.id]: Summary(log.instrument, log.view).headline for log in logs if log.closings}


def _row(standing: Standing, moment: datetime) -> Row:
    if not standing.attempts:
        return Row(standing, None, "not_started")
    latest = standing.attempts[-1]
    if latest.status in ("done", "closed"):
        return Row(standing, latest, "done")
    clock = clock_of(latest.deadline, latest.paused_at)
    if clock.state != "running":
        return Row(standing, latest, "done" if clock.state == "over" else "paused")
    return Row(standing, latest, "quiet" if moment - latest.active_at >= QUIET else "working")
