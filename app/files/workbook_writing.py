"""Sheets of text and numbers as an .xlsx file."""

import io
from collections.abc import Iterator, Mapping, Sequence
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from app.errors import InvalidError
from app.files.grid import check_extent
from app.files.literals import LONG, LONG_SHEET
from app.files.writing import Table

Cell = str | float | None
Rows = Sequence[Sequence[Cell]]

_LONGEST = 16_000
"""A cell holds 32,767 UTF-16 units, and a character may take two."""
_WIDE = {"id": 12, "name": 26, "status": 12, "started": 25, "closed": 25, "result": 28}
_HEADER = {"bold": True, "bottom": 1, "bg_color": "#EEF1F4"}
_TEXT_HEADINGS = {
    "categories",
    "item",
    "key",
    "question",
    "skill",
    "skills",
    "state",
    "condition",
    "finding",
    *"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
}


def write_workbook(sheets: Mapping[str, Rows]) -> bytes:
    """The first row of each sheet is its header. Text stays text, whatever it looks like."""
    import xlsxwriter  # type: ignore[import-untyped]  # Here, so that commands that write no workbook start sooner.

    file = io.BytesIO()
    pieces: list[list[Cell]] = []
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            _write_sheet(book, name, [[_stored(cell, pieces) for cell in row] for row in rows])
        if pieces:
            _write_sheet(book, LONG_SHEET, [["cell", "text"], *pieces])
    return file.getvalue()


def workbook_pieces(rows: Table) -> Iterator[bytes]:
    """One sheet of any length, built on disk a row at a time. The first row is its header."""
    import xlsxwriter

    with TemporaryDirectory() as folder, TemporaryFile(dir=folder) as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet, header, text = book.add_worksheet(), book.add_format(_HEADER), book.add_format({"num_format": "@"})
            sheet.freeze_panes(1, 2)
            for place, row in enumerate(rows):
                for index, cell in enumerate(row):
                    if isinstance(cell, str) and cell:
                        _write_text(sheet, place, index, cell, text if place else header)
                        if not place:
                            sheet.set_column(index, index, _WIDE.get(cell) or min(len(cell) + 4, 40))
                    elif isinstance(cell, int | float):
                        sheet.write_number(place, index, cell)
        file.seek(0)
        while piece := file.read(1 << 16):
            yield piece


def _write_text(sheet: Any, place: int, index: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
        sheet.write_rich_string(place, index, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(place, index, text, style)


def _stored(cell: Cell, pieces: list[list[Cell]]) -> Cell:
    if isinstance(cell, str) and len(cell) > _LONGEST:
        mark = f"{LONG}{len(pieces) + 1}"
        pieces += ([mark, f"[{cell[start : start + _LONGEST]}]"] for start in range(0, len(cell), _LONGEST))
        return mark
    if isinstance(cell, float) and (float(f"{cell:.15g}") != cell or not (cell == 0 or 1e-300 < abs(cell) < 1e15)):
        return repr(cell)  # Spreadsheets keep 15 digits.
    return cell


def _write_sheet(book: Any, name: str, rows: Rows) -> None:
    try:
        check_extent(name, len(rows), len(rows[0]))
    except InvalidError:
        raise InvalidError(
            f"The sheet {name} would be too large to read back. Export the instrument as JSON."
        ) from None
    sheet = book.add_worksheet(name)
    header = book.add_format(_HEADER)
    number = book.add_format({"valign": "top"})
    # In a cell formatted as text, a spreadsheet leaves a typed 3/4 as it is, and makes no date of it.
    text = book.add_format({"valign": "top", "num_format": "@", "text_wrap": name != LONG_SHEET})
    sheet.freeze_panes(1, int(len(rows[0]) > 2))
    for index, heading in enumerate(rows[0]):
        longest = max(len(str(row[index] or "")) for row in rows[:200])
        width = min(max(longest + 2, 9), 60 if len(rows[0]) > 1 else 110)
        sheet.set_column(index, index, width, text if heading in _TEXT_HEADINGS else number)
    for place, row in enumerate(rows):
        for index, cell in enumerate(row):
            if isinstance(cell, str) and cell:
                _write_text(sheet, place, index, cell, text if place else header)
            elif isinstance(cell, int | float):
                sheet.write_number(place, index, cell, number)
