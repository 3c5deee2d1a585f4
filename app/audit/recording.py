"""Writing the trail.

A change or an export is recorded in its own transaction, so neither happens without its record. A viewing waits in
memory for a background thread, so that it never waits for the database's write lock.
"""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from cachetools import LRUCache
from sqlalchemy import Connection, event, insert, select
from sqlalchemy.orm import ORMExecuteState

from app.accounts import workspaces
from app.accounts.tables import Workspace
from app.audit.routes import Meaning
from app.audit.tables import Act
from app.columns import Record, new_id, now
from app.database import Database, Db, upsert
from app.logs import or_next_time

Via = Literal["page", "api", "lms", "command", "retention"]

ONE_VIEWING = timedelta(minutes=10)
_MOST_WAITING = 100_000
_AT_A_TIME = 500
_POLL_SECONDS = 0.5
_ABOUT, _DETAIL = "audit.about", "audit.detail"
_MADE = {"api_keys", "assignments", "drafts", "groups", "instruments", "jobs", "links", "sessions", "webhooks"}
"""The tables whose new row is the thing, when a request names none."""


class Agent(NamedTuple):
    workspace_id: str
    who: str | None
    via: Via


class Viewings:
    """Those that are still to be written, at most one for a person and a thing in each `ONE_VIEWING`."""

    def __init__(self) -> None:
        self._waiting = deque[dict[str, Any]]()
        self._seen = LRUCache[str, bool](_MOST_WAITING)
        self._noting, self._writing = threading.Lock(), threading.Lock()

    def note(self, agent: Agent, meaning: Meaning) -> None:
        period = now().timestamp() // ONE_VIEWING.total_seconds()
        same = agent, meaning.thing, meaning.thing_id or meaning.operation, meaning.part_id, period
        once = hashlib.sha256(repr(same).encode()).hexdigest()[:32]
        with self._noting:
            if once not in self._seen and len(self._waiting) < _MOST_WAITING:
                self._seen[once] = True
                self._waiting.append(_row(agent, meaning) | {"once": once})

    def write(self, database: Database) -> None:
        """What cannot be written goes on waiting. Another server may have written the same viewing."""
        with self._writing:
            while rows := [self._waiting[place] for place in range(min(len(self._waiting), _AT_A_TIME))]:
                with database.transaction() as db:
                    db.execute(upsert(db, Act).values(sorted(rows, key=_once)).on_conflict_do_nothing())
                for _ in rows:
                    self._waiting.popleft()

    def keep_writing(self, database: Database, stopping: threading.Event) -> None:
        is_last = False
        while not is_last:
            is_last = stopping.wait(_POLL_SECONDS)
            with or_next_time("The audit trail is held up"):
                self.write(database)


def record(db: Db | Connection, agent: Agent, meaning: Meaning) -> None:
    db.execute(insert(Act).values(_row(agent, meaning)))


def record_everywhere(connection: Connection, meaning: Meaning) -> None:
    """For a command that takes or replaces the data of every workspace."""
    for workspace_id in connection.scalars(select(Workspace.id)).all():
        record(connection, Agent(workspace_id, None, "command"), meaning)


def about(db: Db, things: Sequence[tuple[str, str]]) -> None:
    """Name the things, each with its id, of a request whose path does not."""
    db.info[_ABOUT] = things


def in_detail(db: Db, action: str, part_id: str | None) -> None:
    """Say which of a route's several actions a request took, and on which part of its thing."""
    db.info[_DETAIL] = action, part_id


def watch(db: Db, agent: Agent, meaning: Meaning, viewings: Viewings) -> None:
    """Record a request if it commits. One that was to change something and wrote nothing has only viewed it."""
    writes = None if meaning.action in ("viewed", "exported") else _Writes(db)

    def committing() -> None:
        done = meaning
        if writes:
            done = writes.named(meaning) if writes.happened(db) else meaning._replace(action="viewed")
        if detail := db.info.get(_DETAIL):
            operation = f"{done.operation.removesuffix('/{action}')}/{detail[0]}"
            done = done._replace(operation=operation, part_id=detail[1])
        for thing, thing_id in db.info.get(_ABOUT) or [(done.thing, done.thing_id)]:
            one = done._replace(thing=thing, thing_id=thing_id)
            if one.action == "viewed":
                viewings.note(agent, one)
            else:
                record(db, agent, one)

    _before_commit(db, committing)


def watch_command(db: Db, meaning: Meaning) -> None:
    """Record a command if it changes something, or is said to view or export."""
    writes = _Writes(db)

    def committing() -> None:
        if writes.happened(db) or meaning.action in ("viewed", "exported"):
            agent = Agent(workspaces.first(db).id, None, "command")
            for thing, thing_id in db.info.get(_ABOUT) or [(meaning.thing, writes.named(meaning).thing_id)]:
                record(db, agent, meaning._replace(thing=thing, thing_id=thing_id))

    _before_commit(db, committing)


class _Writes:
    """Whether a transaction has written, and the first thing of each table that it made."""

    def __init__(self, db: Db) -> None:
        self._wrote = False
        self._made: dict[str, str] = {}
        event.listen(db, "do_orm_execute", self._executing)
        event.listen(db, "after_flush", self._flushed)
        event.listen(db, "after_soft_rollback", self._rolled_back)

    def happened(self, db: Db) -> bool:
        db.flush()
        return self._wrote

    def named(self, meaning: Meaning) -> Meaning:
        """A thing of the kind that the request is about comes first, as when a class is made for its assignment."""
        made = self._made.get(f"{meaning.thing}s") or next(iter(self._made.values()), None)
        return meaning._replace(thing_id=meaning.thing_id or (None if meaning.thing == "workspace" else made))

    def _executing(self, statement: ORMExecuteState) -> None:
        self._wrote |= statement.is_insert or statement.is_update or statement.is_delete

    def _flushed(self, db: Db, _: object) -> None:
        self._wrote = True
        for row in db.new:
            if isinstance(row, Record) and row.__tablename__ in _MADE:
                self._made.setdefault(row.__tablename__, row.id)

    def _rolled_back(self, db: Db, _: object) -> None:
        if not db.in_transaction():
            self._wrote, self._made = False, {}


def _before_commit(db: Db, work: Callable[[], None]) -> None:
    @event.listens_for(db, "before_commit")
    def committing(db: Db) -> None:
        if not db.in_nested_transaction():
            work()


def _row(agent: Agent, meaning: Meaning) -> dict[str, Any]:
    return {"id": new_id(), "created_at": now(), **agent._asdict(), **meaning._asdict()}


def _once(row: dict[str, Any]) -> str:
    """Servers that insert in one order cannot deadlock."""
    return str(row["once"])
