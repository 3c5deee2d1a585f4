"""Storing a changed log, provided that it is still as it was read."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import bindparam, update

from app.database import Db
from app.errors import NotFoundError
from app.outbox.tables import Event
from app.sessions import digest
from app.sessions.log import Log, read
from app.sessions.tables import Entry, Session

Change = Callable[[Log], Log]
"""Gives back the very same log if there is nothing to store."""

_SESSIONS = Session.metadata.tables[Session.__tablename__]
_AS_READ = ("id", "length", "deadline", "paused_at")
_CLAIM = update(_SESSIONS).where(
    _SESSIONS.c.id == bindparam("was_id"),
    *(_SESSIONS.c[name].is_not_distinct_from(bindparam(f"was_{name}")) for name in _AS_READ[1:]),
)


def store(db: Db, log: Log, change: Change) -> Log:
    """Whoever loses the race reads the log again and starts over, and so finds a repeat or a conflict."""
    while (changed := change(log)) is not log:
        if store_all(db, [(log, changed)]):
            return changed
        db.flush()
        if db.get(Session, log.session.id, populate_existing=True) is None:
            raise NotFoundError("This session has just been erased, so nothing was recorded.")
        [log] = read(db, [log.session])
    return log


def store_all(db: Db, changes: Sequence[tuple[Log, Log]]) -> bool:
    """Each log as it was read and as it is now. If any had moved on, this is False, and several must be rolled back."""
    claims = sorted((_claim(before, after) for before, after in changes), key=lambda claim: claim["was_id"])
    if getattr(db.execute(_CLAIM, claims), "rowcount", 0) != len(claims):
        return False
    db.add_all(row for before, after in changes for row in rows_between(before, after))
    return True


def _claim(before: Log, after: Log) -> dict[str, Any]:
    was = {name: getattr(before.session, name) for name in _AS_READ}
    clock = {"deadline": was["deadline"], "paused_at": was["paused_at"]}
    was["length"] = len(before.entries)
    return {f"was_{name}": value for name, value in was.items()} | clock | digest.columns_of(after)


def rows_between(before: Log, after: Log) -> list[Entry | Event]:
    """What a change stores besides the session's own row: its entries, and an event if it closed or revised."""
    added, session = after.entries[len(before.entries) :], after.session
    if not any(entry.kind == "close" for entry in added):
        return [*added]
    data = {"session": session.id, "instrument": session.instrument_id, "revision": len(after.closings)}
    return [*added, Event(workspace_id=session.workspace_id, type="session.closed", data=data)]
