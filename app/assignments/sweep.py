"""Closing the attempts that can go no further, whether or not their examinees come back.

Every server sweeps. A close is stored only if the session is as it was read, so it is stored once.
"""

import itertools
import random
import threading
from datetime import timedelta

from sqlalchemy import Select, select

from app.accounts.tables import User
from app.assignments.tables import Sitting
from app.columns import now
from app.database import Database
from app.logs import or_next_time
from app.sessions import service
from app.sessions.clock import GRACE
from app.sessions.log import read
from app.sessions.tables import Session

LEFT_DONE = timedelta(minutes=1)
"""Once staff have made an attempt done: for their next correction, or the answer on the examinee's screen."""

_POLL_SECONDS = 1
_THOROUGH_EVERY = 10
_HELD_UP = "Closing timed sessions is held up"


def keep_sweeping(database: Database, stopping: threading.Event) -> None:
    turns = itertools.count()
    while not stopping.wait(_POLL_SECONDS):
        with or_next_time(_HELD_UP):
            sweep(database, stopping, thorough=next(turns) % _THOROUGH_EVERY == 0)


def sweep(database: Database, stopping: threading.Event | None = None, *, thorough: bool = True) -> None:
    """Those out of time and, if `thorough`, those left done. Each has its own transaction, so nobody waits long."""
    queries = [_overdue(), *(_left_done() if thorough else ())]
    with database.transaction() as db:
        due = [session_id for query in queries for session_id in db.scalars(query)]
    random.shuffle(due)  # Several servers then share the work.
    for session_id in due:
        if stopping and stopping.is_set():
            return
        with or_next_time(_HELD_UP), database.transaction() as db:
            for log in read(db, db.scalars(select(Session).where(Session.id == session_id)).all()):
                service.close_if_over(db, log)


def _overdue() -> Select[str]:
    ticking = Session.paused_at.is_(None) | (Session.deadline <= Session.paused_at)
    return select(Session.id).where(Session.deadline <= now() - GRACE, ticking, Session.status != "closed")


def _left_done() -> list[Select[str]]:
    """Status is indexed only after the owner, so this names every owner in order not to read every session."""
    left = select(Session.id).join(Sitting).where(Session.status == "done", Session.active_at <= now() - LEFT_DONE)
    return [left.where(Session.owner_id.in_(select(User.id))), left.where(Session.owner_id.is_(None))]
