"""Reading the trail, which only administrators may."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, or_, select, update

from app.accounts.actor import Actor
from app.accounts.tables import Key, User
from app.audit.tables import Act
from app.database import Database, Db
from app.files.writing import Table
from app.paging import Batch, Window, newest

_AT_A_TIME = 1000
_COLUMNS = "who", "via", "action", "thing", "thing_id", "part_id", "operation"


class Filters(NamedTuple):
    """`thing` is a kind, such as `session`, or an id."""

    who: str | None = None
    thing: str | None = None
    action: str | None = None
    since: datetime | None = None


def listed(db: Db, actor: Actor, filters: Filters, window: Window) -> Batch[Act]:
    return newest(db, Act, _matching(actor, filters), window)


def names(db: Db, actor: Actor) -> dict[str, str]:
    """Of the people and keys that `who` may stand for, as they are called now."""
    actor.must_administer()
    people = db.execute(select(User.id, User.name).where(User.workspace_id == actor.workspace_id).order_by(User.name))
    keys = db.execute(select(Key.id, Key.name).where(Key.workspace_id == actor.workspace_id, Key.user_id.is_(None)))
    return dict(people.all()) | {own: f"Key: {name}" for own, name in keys}


def table(database: Database, db: Db, actor: Actor, filters: Filters) -> Table:
    return _rows(database, _matching(actor, filters), names(db, actor))


def concerning(db: Db, ids: Collection[str]) -> list[Act]:
    return [*db.scalars(select(Act).where(or_(Act.thing_id.in_(ids), Act.part_id.in_(ids))).order_by(Act.id))]


def forget(db: Db, ids: Collection[str]) -> None:
    """The acts stay, and no longer say which things they were about."""
    for column in Act.thing_id, Act.part_id:
        unnamed: dict[Any, None] = {column: None, Act.once: None}
        db.execute(update(Act).where(column.in_(ids)).values(unnamed), execution_options={"synchronize_session": False})


def _matching(actor: Actor, filters: Filters) -> Select[Act]:
    actor.must_administer()
    query = select(Act).where(Act.workspace_id == actor.workspace_id)
    if filters.who:
        query = query.where(Act.who == filters.who)
    if thing := (filters.thing or "").strip().lower():
        query = query.where(or_(Act.thing == thing, Act.thing_id == thing, Act.part_id == thing))
    if filters.action:
        query = query.where(Act.action == filters.action)
    return query.where(Act.created_at >= filters.since) if filters.since else query


def _rows(database: Database, query: Select[Act], called: dict[str, str]) -> Iterator[list[object]]:
    yield ["time", "name", *_COLUMNS]
    cursor: str | None = ""
    while cursor is not None:
        with database.transaction() as db:
            acts, cursor = newest(db, Act, query, Window(cursor, _AT_A_TIME))
        for act in acts:
            time = act.created_at.isoformat(timespec="seconds")
            yield [time, called.get(act.who or ""), *(getattr(act, column) for column in _COLUMNS)]
