"""The table of what holds for a whole instrument: a row a setting."""

import re
from collections.abc import Callable
from typing import Any

from app.errors import InvalidError
from app.files import cells, literals
from app.files.sheets.headings import Columns, gist
from app.files.sheets.parts import MORE
from app.files.sheets.report import Report
from app.files.tables import Table

AS_WRITTEN = "as_written"
NOTHING = "none"
"""A part of the strategy that is given as null, which for a stopping rule is not the same as leaving it out."""
DEFAULTS = "defaults"
"""A part of the strategy that is given, and empty."""

_READERS: dict[str, Callable[[str], object]] = {
    "kind": str.casefold,
    "title": literals.line,
    "description": literals.prose,
    "uncalibrated": cells.flag,
    "loss": cells.number,
    "exclusive": cells.flag,
    "unlisted": lambda text: cells.probability(text, as_written=True),
    AS_WRITTEN: cells.flag,
    MORE: literals.data,
}
SETTINGS = tuple(_READERS)


def read_settings(table: Table, report: Report) -> dict[str, Any]:
    """Fields of the document, and `AS_WRITTEN`. The strategy's have paths as names: `strategy.stop.max_items`."""
    columns = Columns(table)
    names, values = columns.need("setting"), columns.need("value")
    known = {gist(name): name for name in _READERS}
    settings: dict[str, Any] = {}
    for index, (name, text) in enumerate(zip(names.cells, values.cells, strict=True)):
        path = [known[gist(name)]] if gist(name) in known else name.casefold().replace(" ", "_").split(".")
        if path[0] not in (*_READERS, "strategy") or (len(path) > 1 and path[0] != "strategy"):
            report.leave_out(f"{table.source}, row {table.rows[index]} ({name})", "There is no such setting.")
        elif text:
            try:
                _put(settings, path, _value(path, text))
            except cells.CellError as error:
                raise table.fault(values, index, str(error)) from error
    report.leave_rest(columns)
    if not isinstance(more := settings.pop(MORE, {}), dict):
        raise InvalidError(f'{table.source}: the setting {MORE} should hold fields, such as {{"loss": 2}}.')
    return more | settings


def _value(path: list[str], text: str) -> object:
    if text.startswith(literals.JSON):
        return literals.data(text)
    if path[0] in _READERS:
        return _READERS[path[0]](text)
    if text in (NOTHING, DEFAULTS):
        return None if text == NOTHING else {}
    if path[1:2] == ["stop"] or (len(path) > 2 and re.fullmatch(r"[\d.,]+", text)):
        return cells.number(text)
    return literals.line(text)


def _put(fields: dict[str, Any], path: list[str], value: object) -> None:
    if len(path) > 1 and isinstance(inner := fields.setdefault(path[0], {}), dict):
        _put(inner, path[1:], value)
    elif fields.setdefault(path[0], value) != value:
        raise cells.CellError("an earlier row gives this setting another value. Keep one of them.")
