"""The items, skills or conditions of a document, as several tables tell of them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import deepcopy
from typing import Any

from app.files import cells, literals
from app.files.sheets.headings import Columns
from app.files.tables import Column, Table

MORE = "more_fields"
"""The heading under which a JSON object holds a part's fields that have no column of their own."""

_TOTALS = ("total", "totals", "grandtotal", "sum")


class Parts:
    """The first spelling of a name becomes its id. A row may repeat what another says, but not contradict it."""

    def __init__(self, noun: str, known: Iterable[dict[str, Any]] = ()) -> None:
        self.noun = noun
        self.by_id = {part["id"]: dict(part) for part in known}
        self._ids = {cells.key(part): part for part in reversed(self.by_id)}
        self._said: dict[Hashable, tuple[object, Table, Column, int]] = {}

    @property
    def listed(self) -> list[dict[str, Any]]:
        return list(self.by_id.values())

    def get(self, text: str) -> str | None:
        if (name := literals.line(text)) in self.by_id:
            return name
        return None if literals.is_exact(text) else self._ids.get(cells.key(name))

    def add(self, text: str) -> str:
        """The id that a cell names, new or not."""
        if not (name := self.spelling(text)):
            raise cells.CellError(f"the {self.noun} has no name.")
        self._ids.setdefault(cells.key(name), name)
        self.by_id.setdefault(name, {"id": name})
        return name

    def spelling(self, text: str) -> str:
        """The id that a cell names, which a later table may define."""
        return self.get(text) or literals.line(text)

    def find(self, text: str) -> str:
        if text and not self.get(text):
            raise cells.CellError(f"no table defines the {self.noun} {cells.quoted(text)}. Check its spelling.")
        return self.add(text)

    def several(self, text: str, each: Callable[[str], str]) -> list[str]:
        """The ids in a cell that lists them, by `add` or by `find`."""
        entries = literals.entries(text, commas=True)
        if len(entries) == 1 and not self.get(entries[0]) and all(map(self.get, text.split())):
            entries = text.split()
        elif len(entries) > 1 and entries != literals.entries(text) and self.get(text):
            entries = [text]
        named = (
            entry for entry in entries if self.get(entry) or not (cells.is_missing(entry) or entry.casefold() == "none")
        )
        return list(dict.fromkeys(map(each, named)))

    def fill(
        self, field: str, table: Table, column: Column, ids: Sequence[str | None], values: Iterable[object]
    ) -> None:
        """Give each row's part its value, unless either is None."""
        for index, (part, value) in enumerate(zip(ids, values, strict=True)):
            if part is not None and value is not None:
                self._agree((part, field), value, table, column, index, self.noun)
                self.by_id[part][field] = value

    def nest(
        self, field: str, table: Table, column: Column, pairs: Iterable[tuple[str, str]], values: Iterable[object]
    ) -> None:
        """As `fill`, for a field that maps the second of each pair to a value."""
        for index, ((part, other), value) in enumerate(zip(pairs, values, strict=True)):
            if value is not None:
                self._agree((part, field, other), value, table, column, index, "pair")
                self.by_id[part].setdefault(field, {})[other] = value

    def extend(self, field: str, ids: Sequence[str], lists: Iterable[list[str]]) -> None:
        """Add to each row's part the entries that earlier rows have not given it."""
        for part, entries in zip(ids, lists, strict=True):
            if entries:
                own = self.by_id[part].get(field, [])
                self.by_id[part][field] = own + [entry for entry in entries if entry not in own]

    def describe(self, columns: Columns, ids: Sequence[str]) -> None:
        for field, reader in (("name", literals.optional_line), ("description", literals.optional_prose)):
            if column := columns.take(field):
                self.fill(field, columns.table, column, ids, columns.table.read(column, reader))
        if column := columns.take(MORE):
            self.fill_more(columns.table, column, ids)

    def fill_more(self, table: Table, column: Column, ids: Sequence[str | None]) -> None:
        objects = table.read(column, _fields)
        for field in dict.fromkeys(field for fields in objects for field in fields):
            self.fill(field, table, column, ids, [deepcopy(fields.get(field)) for fields in objects])

    def _agree(self, about: Hashable, value: object, table: Table, column: Column, index: int, noun: str) -> None:
        given, first, first_column, earlier = self._said.setdefault(about, (value, table, column, index))
        if given != value:
            where = f"row {first.rows[earlier]}" + ("" if first is table else f" of {first.source}")
            raise table.fault(
                column,
                index,
                f"{cells.quoted(column.cells[index])} contradicts {cells.quoted(first_column.cells[earlier])} in "
                f"{where}, which has the same {noun}. Keep one of them.",
            )


def _fields(text: str) -> dict[str, object]:
    fields = {} if cells.is_missing(text) else literals.data(text)
    if not isinstance(fields, dict) or "id" in fields:
        raise cells.CellError(f'{cells.quoted(text)} should hold fields other than the id, such as {{"cost": 2}}.')
    return fields


def refuse_totals(table: Table, names: Column, noun: str) -> None:
    if len(names.cells) > 1 and is_total(names.cells[-1]):
        raise table.fault(names, -1, f"{cells.quoted(names.cells[-1])} is not {noun}. Remove the row.")


def is_total(text: str) -> bool:
    return cells.key(text).removesuffix(":") in _TOTALS
