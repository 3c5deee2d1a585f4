"""Storing a changed log, provided that it is still as it was read."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import bindparam, select, update

from app.columns import table_of
from app.database import Db, insert_all
from app.errors import NotFoundError
from app.outbox.tables import Event
from app.sessions import digest
from app.sessions.log import Log, read
from app.sessions.tables import Session

Change = Callable[[Log], Log]
"""Gives back the very same log if there is nothing to store."""

_SESSIONS = table_of(Session)
_AS_READ = ("id", "length", "deadline", "paused_at")
_CLAIM = update(_SESSIONS).where(
    _SESSIONS.c.id == bindparam("was_id"),
    *(_SESSIONS.c[name].is_not_distinct_from(bindparam(f"was_{name}")) for name in _AS_READ[1:]),
)
_OWN = _SESSIONS.alias()
_FREE = select(_OWN.c.id).where(_OWN.c.id == bindparam("was_id")).with_for_update(key_share=True, skip_locked=True)
_CLAIM_IF_FREE = _CLAIM.where(_FREE.exists())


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


def store_all(db: Db, changes: Sequence[tuple[Log, Log]], *, waiting: bool = True) -> bool:
    """Each log as it was read and as it is now. If any had moved on, this is False, and several must be rolled back.

    Unless `waiting`, a session that someone has locked counts as moved on, so that no deadlock with them can arise.
    """
    claims = [_claim(before, after) for before, after in changes]
    if getattr(db.execute(_CLAIM if waiting else _CLAIM_IF_FREE, claims), "rowcount", 0) != len(claims):
        return False
    added = [(after, after.entries[len(before.entries) :]) for before, after in changes]
    insert_all(db, [entry for _, entries in added for entry in entries])
    db.add_all(_closing(log) for log, entries in added if any(entry.kind == "close" for entry in entries))
    return True


def _claim(before: Log, after: Log) -> dict[str, Any]:
    """An amendment is no activity of the examinee's."""
    was = {name: getattr(before.session, name) for name in _AS_READ}
    columns = {"deadline": was["deadline"], "paused_at": was["paused_at"]} | digest.columns_of(after)
    was["length"] = len(before.entries)
    if after.entries[len(before.entries)].kind == "amendment":
        columns |= {"active_at": before.session.active_at, "amendments": after.amendments or None}
    return {f"was_{name}": value for name, value in was.items()} | columns


def _closing(log: Log) -> Event:
    data = {"session": log.session.id, "instrument": log.session.instrument_id, "revision": len(log.closings)}
    return Event(workspace_id=log.session.workspace_id, type="session.closed", data=data)
