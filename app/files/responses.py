"""A table of recorded responses: a row a subject, a column an item."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidError, listing
from app.files import cells
from app.files.grid import check_extent
from app.files.tables import Column, Table, read_table

PEOPLE = (
    "subject",
    "student",
    "pupil",
    "examinee",
    "candidate",
    "participant",
    "respondent",
    "person",
    "user",
)
# Best first: an identifier tells people apart where a name may not. The last is an unnamed first column.
_SUBJECT_KEYS = (
    "id",
    *(person + suffix for suffix in ("id", "number", "", "name") for person in PEOPLE),
    "name",
    "fullname",
    "email",
    "",
)


@dataclass(frozen=True)
class Recorded:
    """`outcomes` is [subjects, items]: 1, 0, a category's place, a score, or NaN for not given or unknown.

    `presenting`, of the same shape, marks what is told before any question is asked. `truth` holds each
    subject's conditions, where the file gives them.
    """

    subjects: list[str]
    outcomes: NDArray[np.float64]
    presenting: NDArray[np.bool_]
    warnings: list[str]
    truth: list[tuple[str, ...]] | None = None


class Coding(NamedTuple):
    """How to read the outcomes of an item that is not just right or wrong."""

    code: Callable[[str | float], float | None]
    """Raises `InvalidError` for an impossible one."""
    of_numbers: bool
    """Whether it takes a number rather than the cell's text."""


def read_responses(
    name: str, content: bytes, items: Sequence[str], codings: Mapping[str, Coding] | None = None
) -> Recorded:
    """The responses to `items`, in that order, from the columns that bear their names.

    Subjects with no response are left out. Where no column names the subjects they are numbered by data
    row, and those left out keep their numbers, so that the rest still line up with the user's own lists.
    """
    table = read_table(name, content, expected=items)
    check_extent(table.source, len(table.rows), len(items))
    others = dict(table.columns)
    matched: dict[str, Column] = {}
    # Of two items whose names differ only in case or spacing, the one spelled like the heading comes first.
    headings = {column.heading for column in others.values()}
    for item in sorted(items, key=lambda item: item not in headings):
        if column := others.pop(cells.key(item), None):
            matched[item] = column
    names = next((others.pop(key) for key in _SUBJECT_KEYS if key in others), None)

    outcomes = np.full((len(table.rows), len(items)), np.nan)
    for index, item in enumerate(items):
        if item in matched:
            coding = (codings or {}).get(item)
            outcomes[:, index] = table.read(matched[item], partial(_coded, table, coding) if coding else _outcome)
    answered = ~np.isnan(outcomes).all(axis=1)
    if not answered.any():
        raise InvalidError(f"{table.source}: the items' columns hold no response.")
    subjects = list(compress(_subjects(table, names), answered))

    warnings = []
    if dropped := len(table.rows) - len(subjects) + (0 if names else len(table.blank_rows)):
        warnings.append(f"Left out {dropped:,} {'row' if dropped == 1 else 'rows'} with no response.")
    for cause, affected in {
        "Items with no column, taken as not administered": [item for item in items if item not in matched],
        "Columns that match no item, ignored": [column.heading for column in others.values() if column.heading],
        "Subjects with several rows, each kept": [who for who, rows in Counter(subjects).items() if rows > 1],
    }.items():
        if affected:
            warnings.append(f"{cause}: {listing(affected)}.")
    return Recorded(subjects, outcomes[answered], np.zeros((len(subjects), len(items)), bool), warnings)


def _subjects(table: Table, names: Column | None) -> list[str]:
    if names:
        return [cells.label(text) or f"row {row}" for text, row in zip(names.cells, table.rows, strict=True)]
    blanks_above = np.searchsorted(table.blank_rows, table.rows).tolist()
    return [str(number + blanks) for number, blanks in enumerate(blanks_above, 1)]


def _coded(table: Table, coding: Coding, text: str) -> float:
    """A category may be called NA or -, which otherwise stand for no outcome."""
    try:
        if coding.of_numbers:
            number = cells.number(text, decimal_commas=table.decimal_commas)
            code = None if number is None else coding.code(number)
        else:
            code = coding.code(cells.label(text))
    except InvalidError as error:
        if cells.is_missing(text):
            return math.nan
        raise cells.CellError(f"{error} Leave the cell empty if the item was not given.") from error
    return math.nan if code is None else code


def _outcome(text: str) -> float:
    if text.casefold() == "x":
        raise cells.CellError(f'"{text}" could mean right or wrong. Write 1 for right and 0 for wrong.')
    try:
        right = cells.flag(text)
    except cells.CellError as error:
        raise cells.CellError(
            f"{error} Write 1 for right, 0 for wrong, and nothing if the item was not given. If it has "
            "categories or a score, say so in the table of items, with a column categories, or columns min and max."
        ) from error
    return math.nan if right is None else float(right)
