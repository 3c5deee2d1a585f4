"""The specimens of a batch, from a lab's own table or a barcode scanner."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from app.errors import InvalidError, listing
from app.files.cells import CellError, is_missing, key, label, probability, quoted
from app.files.grid import MAX_LIST_ROWS
from app.files.tables import Column, NoHeaderError, Table, read_list
from app.files.workbooks import is_workbook

_NOUNS = ("specimen", "sample", "accession", "tube", "lab")
IDS = [
    *(f"{noun} {suffix}" for noun in _NOUNS for suffix in ("id", "barcode", "number", "no", "#")),
    *("barcode", "specimen", "sample", "accession", "id", "sample name", "tube code"),
]
_RISKS = [
    name + unit for name in ("risk", "prior", "probability", "pretest probability") for unit in ("", " %", " (%)")
]
_POSITIONS = ["source well", "source position", "position", "well", "well position", "tube position", "location"]
_RACKS = ["source plate", "source rack", "rack", "rack id", "plate", "plate id"]
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_LONGEST = 100


class Listed(NamedTuple):
    id: str
    risk: float | None = None
    position: str = ""


def column_of(table: Table, headings: Sequence[str]) -> Column | None:
    """That with the earliest of the headings."""
    return next((table.columns[name] for name in map(key, headings) if name in table.columns), None)


def read_specimens(name: str, content: bytes) -> list[Listed]:
    """An empty place in a rack is passed over."""
    try:
        table = read_list(name, content, expected=["specimen", "risk", "position", *IDS, *_RISKS, *_POSITIONS])
    except NoHeaderError:
        raise InvalidError(
            f"{name}: the list has no header. Add a first row that says Specimen above the ids, and Risk or Position "
            "above those, if it has them."
        ) from None
    column = column_of(table, IDS)
    if column is None:
        raise table.lacks("the specimen id")
    ids, risks = table.read(column, _id), _risks(table, is_workbook(content))
    places = [found.cells for found in (column_of(table, _RACKS), column_of(table, _POSITIONS)) if found]
    listed = []
    for index, (specimen, risk) in enumerate(zip(ids, risks, strict=True)):
        if specimen:
            listed.append(Listed(specimen, risk, label(" ".join(cells[index] for cells in places))))
        elif risk is not None:
            raise table.fault(column, index, "the row has a risk but no specimen id.")
    if doubles := _doubles(zip(ids, table.rows, strict=True), "rows"):
        raise InvalidError(f"{table.source}: listed more than once: {doubles}. Each specimen needs an id of its own.")
    return listed


def read_scanned(text: str) -> list[Listed]:
    """An id on each line."""
    ids, lines = [], text.splitlines()
    if len(lines) > MAX_LIST_ROWS:
        raise InvalidError(f"The list has more than {MAX_LIST_ROWS:,} lines. Split it.")
    for number, line in enumerate(lines, 1):
        try:
            if "\t" in line.strip():
                raise CellError("this is more than an id. Upload a table as a file.")
            ids.append((_id(line), number))
        except CellError as error:
            raise InvalidError(f"Line {number}: {error}") from None
    if doubles := _doubles(ids, "lines"):
        raise InvalidError(f"Scanned more than once: {doubles}. Keep one line for each specimen.")
    return [Listed(specimen) for specimen, _ in ids if specimen]


def _risk(text: str, *, percent: bool) -> float:
    """With `percent`, a bare number is a percentage."""
    risk = probability(f"{text}%" if percent and not {"%", "/"} & set(text) else text, as_written=True)
    if not 0 < risk < 1:
        raise CellError(f"a risk of {quoted(text)} leaves nothing to test. Give one above 0% and below 100%.")
    return risk


def _id(text: str) -> str:
    text = label(text)
    if _ROUNDED.fullmatch(text):
        raise CellError(f"{quoted(text)} is an id that a spreadsheet has rounded. Format the column as text.")
    if key(text) == "noread":
        raise CellError("the scanner could not read this tube. Scan it again, or type its id.")
    if key(text) in ("total", "totals", "sum", "grandtotal"):
        raise CellError(f"{quoted(text)} looks like a summary, not a specimen. Remove it.")
    if "," in text or len(text) > _LONGEST or not text.isprintable():
        raise CellError(f"{quoted(text)} is no id: one has at most {_LONGEST} printable characters, and no comma.")
    return "" if is_missing(text) or key(text) in ("notube", "empty") else text


def _risks(table: Table, in_workbook: bool) -> list[float | None]:
    column = column_of(table, _RISKS)
    if column is None:
        return [None] * len(table.rows)
    percent = "%" in column.heading
    risks = table.read(column, lambda text: None if is_missing(text) else _risk(text, percent=percent))
    bare = [(index, risk) for index, risk in enumerate(risks) if risk and "%" not in column.cells[index]]
    if percent and in_workbook and bare and all(risk < 0.01 for _, risk in bare):
        # A cell that shows 2% holds 0.02.
        cause = "it is unclear whether these are percentages or fractions. Head the column Risk, and write 2% or 0.02."
        raise table.fault(column, bare[0][0], cause)
    return risks


def _doubles(ids: Iterable[tuple[str, int]], places: str) -> str:
    seen = defaultdict(list)
    for specimen, number in ids:
        seen[specimen].append(str(number))
    return listing(f"{name} ({places} {listing(at)})" for name, at in seen.items() if name and len(at) > 1)
