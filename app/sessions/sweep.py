"""Closing the sessions whose time is out, whether or not their examinees come back.

Every server sweeps. A close is stored only if the session is as it was read, so it is stored once.
"""

import logging
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select

from app.columns import now
from app.database import Database
from app.logs import kind_of
from app.sessions import service
from app.sessions.clock import GRACE
from app.sessions.log import read
from app.sessions.tables import Session

_POLL_SECONDS = 1


def keep_sweeping(database: Database, stopping: threading.Event) -> None:
    while not stopping.wait(_POLL_SECONDS):
        with _or_next_time():
            sweep(database, stopping)


def sweep(database: Database, stopping: threading.Event | None = None) -> None:
    """Each in a transaction of its own, so that those who are still answering do not wait."""
    ticking = Session.paused_at.is_(None) | (Session.deadline <= Session.paused_at)
    overdue = select(Session.id).where(Session.deadline <= now() - GRACE, ticking, Session.status != "closed")
    with database.transaction() as db:
        due = list(db.scalars(overdue))
    random.shuffle(due)  # Several servers then share the work.
    for session_id in due:
        if stopping and stopping.is_set():
            return
        with _or_next_time(), database.transaction() as db:
            for log in read(db, db.scalars(select(Session).where(Session.id == session_id)).all()):
                service.close_if_over(db, log)


@contextmanager
def _or_next_time() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logging.getLogger(__name__).warning("Closing timed sessions is held up: %s", kind_of(error))
