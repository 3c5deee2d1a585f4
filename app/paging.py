"""Lists, a page at a time, newest first."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Generic, NamedTuple, Self, TypeVar

from sqlalchemy import ColumnElement, Select, SQLColumnExpression

from app.columns import Record
from app.database import Db
from app.errors import InvalidError

R = TypeVar("R", bound=Record)
V = TypeVar("V")

_id_of = attrgetter("id")


class Window(NamedTuple):
    cursor: str | None = None
    limit: int = 50
    filters: tuple[ColumnElement[bool], ...] = ()

    def where(self, condition: ColumnElement[bool]) -> Self:
        return self._replace(filters=(*self.filters, condition))

    def having(self, column: SQLColumnExpression[V], value: V | None) -> Self:
        """None filters nothing out."""
        return self if value is None else self.where(column == value)

    def since(self, column: SQLColumnExpression[datetime], moment: datetime | None) -> Self:
        return self if moment is None else self.where(column >= moment)


class Batch(NamedTuple, Generic[V]):
    rows: Sequence[V]
    next_cursor: str | None


def newest(db: Db, table: type[R], query: Select[R], window: Window) -> Batch[R]:
    if window.cursor:
        query = query.where(table.id < window.cursor)
    query = query.where(*window.filters).order_by(table.id.desc())
    return _first(db.scalars(query.limit(window.limit + 1)).all(), window)


def newest_of(rows: Iterable[V], window: Window) -> Batch[V]:
    """The same for rows that are already in memory."""
    older = (row for row in rows if not window.cursor or _id_of(row) < window.cursor)
    return _first(sorted(older, key=_id_of, reverse=True), window)


def _first(rows: Sequence[V], window: Window) -> Batch[V]:
    return Batch(rows[: window.limit], _id_of(rows[window.limit - 1]) if len(rows) > window.limit else None)


def in_order(rows: Sequence[V], window: Window) -> tuple[Sequence[V], str | None]:
    """A page of rows that keep their places, with the cursor of the next."""
    first = number_in(window.cursor, 0)
    end = first + window.limit
    return rows[first:end], str(end) if end < len(rows) else None


def number_in(cursor: str | None, default: int) -> int:
    if cursor and not (cursor.isdecimal() and len(cursor) < 10):
        raise InvalidError("This cursor is not one of this list. Send the `next_cursor` of the page before.")
    return int(cursor or default)
