"""The table in a text file or a workbook: its header found, its cells addressed as the user sees them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from typing import TypeVar

from app.errors import InvalidError, listing
from app.files.cells import CellError, has_decimal_comma, key, label, number, quoted
from app.files.grid import HEAD_ROWS, Grid, as_list, column_letters, split_text
from app.files.text import decode
from app.files.workbooks import is_workbook, read_sheets
from core.lazy import cached_property

T = TypeVar("T")


class NoHeaderError(InvalidError):
    """For a reader that can give better advice."""


@dataclass(frozen=True)
class Column:
    letters: str
    heading: str
    cells: Sequence[str]

    @property
    def place(self) -> str:
        return f"column {self.letters}" + (f" ({self.heading})" if self.heading else "")

    def without(self, dropped: Iterable[bool]) -> "Column":
        """With those cells emptied."""
        return replace(self, cells=["" if drop else text for text, drop in zip(self.cells, dropped, strict=True)])


@dataclass(frozen=True)
class Table:
    """The filled rows under a header.

    `columns` is in the file's order and keyed by `cells.key` of the heading. Only the first may be unnamed,
    with the key "". `rows` holds the spreadsheet's number for each entry of a column, and `blank_rows` the
    numbers of the rows left out because all their cells are empty (an empty line is no such row).
    """

    source: str
    columns: dict[str, Column]
    rows: list[int]
    blank_rows: list[int]

    def read(self, column: Column, reader: Callable[[str], T]) -> list[T]:
        """The column's values. `reader` sees each distinct text once, and may raise `CellError`."""
        values: dict[str, T] = {}
        for text in dict.fromkeys(column.cells):
            try:
                values[text] = reader(text)
            except CellError as error:
                raise self.fault(column, column.cells.index(text), str(error)) from error
        return list(map(values.__getitem__, column.cells))

    @cached_property
    def decimal_commas(self) -> bool:
        return any(map(has_decimal_comma, {text for column in self.columns.values() for text in column.cells}))

    def numbers(self, column: Column) -> list[float | None]:
        """The column read by `cells.number`, in the light of the decimal mark that the whole table uses."""
        return self.read(column, partial(number, decimal_commas=self.decimal_commas))

    def fault(self, column: Column, index: int, cause: str) -> InvalidError:
        """The error to raise about `column.cells[index]`."""
        return InvalidError(f"{self.source}, row {self.rows[index]}, {column.place}: {cause}")

    def lacks(self, heading: str) -> InvalidError:
        headings = listing(quoted(column.heading) for column in self.columns.values())
        return InvalidError(f"{self.source}: the header has no column for {heading}. It has {headings}.")


@dataclass(frozen=True)
class _Header:
    grid: Grid
    row: int
    found: set[str]


def read_grids(name: str, content: bytes) -> Iterator[Grid]:
    return read_sheets(name, content) if is_workbook(content) else split_text(name, decode(name, content))


def read_table(name: str, content: bytes, *, required: Sequence[str] = (), expected: Sequence[str] = ()) -> Table:
    return find_table(name, read_grids(name, content), required=required, expected=expected)


def read_list(name: str, content: bytes, expected: Sequence[str]) -> Table:
    return find_table(name, map(as_list, read_grids(name, content)), required=(), expected=expected)


def find_table(name: str, grids: Iterable[Grid], *, required: Sequence[str], expected: Sequence[str]) -> Table:
    """The table whose header has all the `required` headings, and as many as may be of the `expected` ones.

    Rows above the header are ignored. The first sheet or separator that yields such a header wins, except
    that one heading alone counts only if nothing better follows: it may be a mere mention.
    """
    wanted = {key(heading) for heading in (*required, *expected)} - {""}
    needed = {key(heading) for heading in required}

    def merit(header: _Header) -> tuple[int, int]:
        return len(header.found & needed), len(header.found)

    best = _Header(Grid(name, [], []), 0, set())
    for grid in grids:
        headers = (_Header(grid, row, wanted & set(map(key, set(cells)))) for row, cells in enumerate(grid.head, 1))
        best = max([best, *headers], key=merit)
        if needed <= best.found and len(best.found) >= min(2, len(wanted)):
            break

    if not best.found:
        raise NoHeaderError(
            f"{name}: no header was found in the first {HEAD_ROWS} rows. It should name the columns "
            f"{listing(required or expected)}."
        )
    if len(best.found) == 1 and len(wanted & {key(row[0]) for row in best.grid.head if row}) > 2:
        raise InvalidError(
            f"{best.grid.source}, column A: the headings run down this column, and should run across a row. "
            "Swap the rows and columns."
        )
    if missing := [heading for heading in required if key(heading) not in best.found]:
        raise InvalidError(
            f"{best.grid.source}, row {best.row}: the header has no column for {listing(missing)}. "
            f"It has {listing(map(quoted, filter(None, best.grid.head[best.row - 1])))}."
        )
    return table_under(best.grid, best.row)


def table_under(grid: Grid, header_row: int) -> Table:
    source, rows = grid.source, islice(grid.rows, header_row - 1, None)
    table = Table(source, {}, [], [])
    filled = []
    for row_number, row in enumerate(rows, header_row):
        if any(row):
            filled.append(row)
            table.rows.append(row_number)
        elif len(row) > 1:
            table.blank_rows.append(row_number)
    del table.rows[0]
    if not table.rows:
        raise InvalidError(f"{source}, row {header_row}: there is nothing under the header.")

    for index, cells in enumerate(zip_longest(*filled, fillvalue="")):
        column = Column(column_letters(index), label(cells[0]), cells[1:])
        if not column.heading and not any(column.cells):
            continue
        if not column.heading and table.columns:
            stray = next(position for position, text in enumerate(column.cells) if text)
            raise table.fault(
                column,
                stray,
                f"{quoted(column.cells[stray])} is in a column with no heading. Name the column or empty it, "
                "and check that no comma has split a cell of this row in two.",
            )
        if (twin := table.columns.setdefault(key(column.heading), column)) is not column:
            raise InvalidError(
                f"{source}, row {header_row}: columns {twin.letters} and {column.letters} are both headed "
                f"{quoted(column.heading)}. Rename or remove one."
            )
    return table
