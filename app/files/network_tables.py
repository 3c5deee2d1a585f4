"""Which file or sheet is which table of a network."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath

from app.errors import InvalidError, listing
from app.files.cells import key
from app.files.tables import Column, Table, find_table, read_grids, read_table
from app.files.workbooks import is_workbook, read_sheets

_REQUIRED = {
    "links": ("condition", "finding", "probability"),
    "conditions": ("condition",),
    "findings": ("finding",),
    "risk_factors": ("condition", "factor", "relative_odds"),
}
_OPTIONAL = ("prior", "cant_miss", "leak", "cost", "name", "description", "synonyms", "code")
_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def role_of(name: str) -> str | None:
    """`links`, `conditions`, `findings` or `risk_factors`, or None for a file that is not worth reading."""
    path = PureWindowsPath(name)  # Knows both kinds of slash.
    if path.suffix.casefold() not in _SUFFIXES:
        return None
    return next((role for role in _REQUIRED if _gist(role) == _gist(path.stem)), None)


def is_links_table(name: str, content: bytes) -> bool:
    """Whether a lone table holds links rather than skills, going by its first rows.

    Two of the three headings are enough, so that the reader of links gets to name the missing one. A table
    with `guess` is one of skills, even if "probability" and "condition" are among them.
    """
    headers = (set(map(key, row)) for grid in read_grids(name, content) for row in grid.head)
    return any(len(header.intersection(_REQUIRED["links"])) >= 2 and "guess" not in header for header in headers)


def tables_by_role(files: Mapping[str, bytes], title: str) -> dict[str, Table]:
    """A role that no file has is looked for among the names of the sheets in the workbook of links."""
    names = {"links": next(iter(files))} if len(files) == 1 else _names_by_role(files, title)
    tables = {}
    for role, required in _REQUIRED.items():
        name = names.get(role, names["links"])
        sheets = list(read_sheets(name, files[name], called=role)) if is_workbook(files[name]) else []
        if sheets:
            tables[role] = find_table(sheets[0].source, sheets, required=required, expected=_OPTIONAL)
        elif role in names:
            tables[role] = read_table(name, files[name], required=required, expected=_OPTIONAL)
    return tables


def optional_column(table: Table, heading: str) -> Column | None:
    """Matched loosely, as "Can't miss" or "Priors" would otherwise be ignored without a word."""
    alike = (column for column in table.columns.values() if _gist(column.heading) == _gist(heading))
    return table.columns.get(key(heading)) or next(alike, None)


def _gist(text: str) -> str:
    return re.sub("['’-]", "", key(text)).removesuffix("s")


def _names_by_role(files: Mapping[str, bytes], title: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for name in files:
        if (role := role_of(name)) and names.setdefault(role, name) != name:
            raise InvalidError(f"{names[role]} and {name} are both the table of {role}. Remove or rename one.")
    if "links" not in names:
        raise InvalidError(
            f"{title}: there is no table of links. Add links.csv, with the columns {listing(_REQUIRED['links'])}."
        )
    return names
