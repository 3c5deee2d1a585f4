"""All the tables in some files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from app.errors import InvalidError
from app.files.grid import Grid
from app.files.literals import LONG, LONG_SHEET
from app.files.sheets.recognition import Sheet, recognise
from app.files.sheets.report import Report
from app.files.tables import read_grids
from app.files.text import MAX_BYTES
from app.files.workbooks import is_workbook, read_sheets

INSTRUCTIONS = "Instructions"


def survey(files: Mapping[str, bytes], report: Report) -> list[Sheet]:
    sheets: list[Sheet] = []
    for name, content in files.items():
        if len(files) > 1 and not content.strip():
            report.leave_out(name, "The file is empty.")
        elif is_workbook(content):
            sheets += filter(None, (recognise(name, [grid]) for grid in _sheets(name, content, report)))
        elif sheet := recognise(name, read_grids(name, content)):
            sheets.append(sheet)
        else:
            report.leave_out(name, "Its first rows hold no table.")
    return sheets


def _sheets(name: str, content: bytes, report: Report) -> Iterator[Grid]:
    grids = {grid.sheet: grid for grid in read_sheets(name, content, on_hidden=report.hidden)}
    if INSTRUCTIONS in grids and all(sum(map(bool, row)) <= 1 for row in grids[INSTRUCTIONS].head):
        report.understood.append(f"{grids.pop(INSTRUCTIONS).source}: instructions.")
    pieces: dict[str, list[str]] = {}
    if LONG_SHEET in grids:
        for row in grids.pop(LONG_SHEET).rows:
            pieces.setdefault(row[0], []).append(row[-1][1:-1])
    texts = {mark: "".join(parts) for mark, parts in pieces.items()}
    for grid in grids.values():
        yield replace(grid, rows=_with_long_cells(grid, texts))


def _with_long_cells(grid: Grid, texts: Mapping[str, str]) -> Iterator[list[str]]:
    room = MAX_BYTES
    for number, row in enumerate(grid.rows, 1):
        for index, text in enumerate(row):
            if text.startswith(LONG) and re.fullmatch(rf"{LONG}\d+", text):
                if text not in texts:
                    raise InvalidError(f'{grid.source}, row {number}: the sheet "{LONG_SHEET}" lacks {text}.')
                row[index] = texts[text]
                if (room := room - len(texts[text])) < 0:
                    raise InvalidError(f"{grid.source}: its long cells hold more than {MAX_BYTES:,} characters.")
        yield row
