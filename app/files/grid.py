"""Rows of text as a spreadsheet would show them, before anything is known of their meaning."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from app.errors import InvalidError

MAX_CELLS = 10_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384
MAX_LIST_ROWS = 20_000
"""Of a list of people, specimens or results, whose every row takes some work."""
HEAD_ROWS = 50

_FENCED = re.compile(r"\s*+```\w*+(.*)```\s*", re.DOTALL)
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(\r\n?|\n)', re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """One sheet, or one way of splitting a text file.

    `source` names it in messages. `head` is the first `HEAD_ROWS` rows, where a header is looked for.
    `rows` starts again at row 1, column A, and can be read once.
    """

    source: str
    head: list[list[str]]
    rows: Iterable[list[str]]
    sheet: str = ""


def check_extent(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InvalidError(
            f"{source}: the table is larger than the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
            f"{MAX_CELLS:,} cells, empty ones included. Split it, or delete stray cells far from the rest."
        )


def as_list(grid: Grid) -> Grid:
    """It is refused as soon as more than `MAX_LIST_ROWS` filled rows have been read."""

    def rows() -> Iterator[list[str]]:
        filled = 0
        for row in grid.rows:
            if (filled := filled + any(row)) > MAX_LIST_ROWS:
                raise InvalidError(f"{grid.source}: the list has more than {MAX_LIST_ROWS:,} rows. Split it.")
            yield row

    return Grid(grid.source, grid.head, rows(), grid.sheet)


def column_letters(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def split_text(name: str, text: str) -> Iterator[Grid]:
    """The text split at each separator that it may have. A `sep=` line settles which, and is not a row."""
    if not text.strip():
        raise InvalidError(f"{name}: the file is empty.")
    if fenced := _FENCED.fullmatch(text):  # As pasted from a chat or a wiki.
        text = fenced[1]
    separators = ",;\t|"
    if declared := _SEP_LINE.match(text):
        separators, text = declared[1], text[declared.end() :]
    for separator in separators:
        head: list[list[str]] = []
        with suppress(InvalidError):  # Raised again by `rows`, should this separator prove the right one.
            head.extend(islice(_rows(name, text, separator, strict=False), HEAD_ROWS))
        yield Grid(name, head, _rows(name, text, separator, strict=True))


def _rows(name: str, text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    """Only a strict reading notices that an open quotation mark has swallowed the rows after it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    number = width = 0
    try:
        for number, row in enumerate(reader, 1):
            width = max(width, len(row))
            check_extent(name, number, width)
            yield list(map(str.strip, row))
    except csv.Error as error:
        raise InvalidError(
            f"{name}, row {number + 1}: a cell has unmatched quotation marks, or is far too long."
        ) from error
