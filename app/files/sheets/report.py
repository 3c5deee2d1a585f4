"""What is understood, assumed and left out while tables are read."""

from collections.abc import Collection
from dataclasses import dataclass, field

from app.errors import listing
from app.files import cells
from app.files.imported import LeftOut
from app.files.sheets.headings import Columns
from app.files.tables import Column, Table


@dataclass
class Report:
    as_written: bool = False
    understood: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def note_about(self, text: str, names: Collection[str]) -> None:
        if names:
            self.note(f"{text}: {listing(names)}.")

    def leave_out(self, name: str, why: str) -> None:
        self.left_out.append(LeftOut(name, why))

    def hidden(self, sheet: str) -> None:
        self.leave_out(sheet, "The sheet is hidden.")

    def leave_column(self, table: Table, column: Column, why: str) -> None:
        self.leave_out(f"{table.source}, {column.place}", why)

    def leave_rest(self, columns: Columns, why: str = "Nothing is read from a column of this name.") -> None:
        for column in columns.rest:
            if column.heading or not all(map(str.isdigit, column.cells)):  # Rows numbered by R or pandas hold nothing.
                self.leave_column(columns.table, column, why if any(column.cells) else "It is empty.")

    def chances(self, table: Table, column: Column, *, required: bool = False) -> list[float | None]:
        """A column of probabilities. See `cells.probability` for why they are kept off 0 and 1."""

        def chance(text: str) -> float | None:
            if cells.is_missing(text) and not required:
                return None
            value = cells.probability(text, as_written=self.as_written)
            if value in (cells.MARGIN, 1 - cells.MARGIN) and value != cells.probability(text, as_written=True):
                self.note(f"{table.source}: probabilities of exactly 0 and 1 were moved in by {cells.MARGIN}.")
            return value

        return table.read(column, chance)

    def weights(
        self, table: Table, column: Column, least: float = cells.MARGIN, *, counts: bool = True
    ) -> list[float | None]:
        """A column of counts, odds or probabilities in any of their spellings. A 0 becomes `least`."""

        def weight(text: str) -> float | None:
            if cells.is_missing(text):
                return None
            if set(text) & set("%/⁄"):
                value = cells.probability(text, as_written=True)
            elif (value := cells.number(text, decimal_commas=table.decimal_commas) or 0.0) < 0:
                raise cells.CellError(f"{cells.quoted(text)} is negative. Write a number from 0 up.")
            if value or self.as_written:
                return value
            self.note(f"{table.source}, {column.place}: 0 was raised to {least}.")
            return least

        if counts and not self.as_written:
            _refuse_thousands(table, column)
        return table.read(column, weight)


def _refuse_thousands(table: Table, column: Column) -> None:
    """A spreadsheet may write a count of 1200 as 1.200, which would pass for a weight."""
    marked = [text for text in column.cells if not text.isdigit() and not cells.is_missing(text)]
    if marked and all(map(cells.may_group_thousands, marked)):
        text = marked[0]
        cause = f"{cells.quoted(text)} could mean two numbers. Write {text[:-4]}{text[-3:]} or {text}0."
        raise table.fault(column, column.cells.index(text), cause)
