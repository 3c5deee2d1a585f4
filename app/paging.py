"""Lists, a page at a time, newest first."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Select

from app.columns import Record
from app.database import Db

R = TypeVar("R", bound=Record)


class Window(NamedTuple):
    cursor: str | None = None
    limit: int = 50


class Batch(NamedTuple, Generic[R]):
    rows: Sequence[R]
    next_cursor: str | None


def newest(db: Db, table: type[R], query: Select[R], window: Window) -> Batch[R]:
    if window.cursor:
        query = query.where(table.id < window.cursor)
    rows = db.scalars(query.order_by(table.id.desc()).limit(window.limit + 1)).all()
    return Batch(rows[: window.limit], rows[window.limit - 1].id if len(rows) > window.limit else None)
