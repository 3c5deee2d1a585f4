"""The columns that hold the numbers of items."""

import re
from collections.abc import Sequence

from app.files import cells
from app.files.sheets.headings import Columns, gist, mostly_flags
from app.files.sheets.parts import MORE, Parts
from app.files.sheets.report import Report
from app.files.tables import Column, Table

_PATTERN = re.compile(r"p\(([01]*)\)")
_OF_ANY_ITEM = ("cost", "repeatable", "pilot", "excludes", MORE)
_MODELS = ("dina", "dino", "gdina")


def take_parameters(columns: Columns, *words: str) -> dict[str, Column]:
    """The table's columns for `words` and for what any item may have. With `model` come the G-DINA patterns."""
    taken = {}
    for word in dict.fromkeys([*words, *_OF_ANY_ITEM]):
        if (column := columns.find(word)) and not (word == "model" and mostly_flags(column.cells)):
            taken[word] = columns.use(column)
    if "model" in words:
        patterns = [column for column in columns.rest if _PATTERN.fullmatch(cells.key(column.heading))]
        taken |= {cells.key(column.heading): columns.use(column) for column in patterns}
    return taken


def fill_parameters(
    items: Parts, table: Table, taken: dict[str, Column], ids: Sequence[str | None], report: Report
) -> None:
    for word, column in taken.items():
        if pattern := _PATTERN.fullmatch(word):
            chances = [item and chance for item, chance in zip(ids, report.chances(table, column), strict=True)]
            items.nest("probabilities", table, column, [(item or "", pattern[1]) for item in ids], chances)
        elif word == "cost":
            items.fill(word, table, column, ids, table.numbers(column))
        elif word == MORE:
            items.fill_more(table, column, ids)
        elif word == "excludes":
            others = table.read(column, lambda text: items.several(text, items.spelling))
            items.fill(word, table, column, ids, [list(names) or None for names in others])
        elif word in ("model", "repeatable", "pilot"):
            items.fill(word, table, column, ids, table.read(column, _model if word == "model" else cells.flag))
        else:
            items.fill(word, table, column, ids, report.chances(table, column))
    for item in filter(None, ids):
        if "probabilities" in items.by_id[item]:
            items.by_id[item].setdefault("model", "gdina")


def _model(text: str) -> str | None:
    if cells.is_missing(text):
        return None
    if gist(text) not in _MODELS:
        raise cells.CellError(f"{cells.quoted(text)} is not DINA, DINO or G-DINA.")
    return gist(text)
