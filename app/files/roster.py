"""A class list, as a school's system exports it or a teacher types it. Only names, ids and extra time are read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from app.errors import InvalidError, listing
from app.files.cells import CellError, is_missing, key, label, number, quoted
from app.files.grid import Grid, as_list
from app.files.tables import Column, Table, read_grids, table_under
from app.wording import counted

LONGEST = 200
MAX_EXTRA_PERCENT = 500

_WHO = ("student", "pupil", "learner", "candidate", "participant", "subject", "child", "legal", "preferred", "")
_HEADINGS = {
    "first": ["first name", "given name", "given names", "forename", "first", "vorname", "prénom"],
    "last": ["last name", "family name", "surname", "last", "nachname", "familienname", "apellido", "apellidos"],
    "name": ["full name", "name", "names", "display name", "last first", "nom", "nombre", "naam"],
    "id": [
        *(f"{who} {what}" for who in _WHO[:5] for what in ("id", "number", "no", "#", "code", "id number")),
        *("sis user id", "sis id", "id number", "external id", "pseudonym", "upn", "admission number", "adno"),
        *("roll number", "roll no", "matrikelnummer", "id", "user id", "sourced id", "identifier", "username", "code"),
    ],
    "extra": ["extra time", "extra time percent", "extra percent"],
}
_BARE = ["student", "students", "pupil", "pupils", "learner", "candidate", "participant"]
_SUFFIX = re.compile(r"(.*?),?\s+((?:Jr|Sr)\.?|II|III|IV)")
_NO_PERSON = re.compile(
    r"(?i)(grand )?totals?\b|points possible$|student, test$|(generated|printed|exported|number of) |page \d|"
    r"(count|source|notes?|students|pupils)\s*:|\d+ (students|pupils|records|rows)\b|[#*]+ |[-=_: ]{3,}$"
)
_ID = re.compile(r"[^\s@]*\d[^\s@]*")
_BULLET = re.compile(r"^(\d{1,4}[.)]|[-*•])\s+")


class Listed(NamedTuple):
    name: str | None
    external_id: str | None
    extra_percent: int | None = None


class Roster(NamedTuple):
    people: list[Listed]
    understood: list[str]
    """Sentences on how it was read."""


def _plain(heading: str) -> str:
    return re.sub(r"[^\w#]", "", key(re.sub(r"\(.*?\)|['’]s\b", "", heading)))


def _ranks() -> Iterator[tuple[str, str]]:
    for role, headings in _HEADINGS.items():
        yield from ((_plain(f"{who} {heading}"), role) for heading in headings for who in ("", *_WHO))
    yield from ((heading, "name") for heading in _BARE)


_ROLES = dict(_ranks())
_RANKS = {heading: rank for rank, heading in enumerate(_ROLES)}


def read_roster(name: str, content: bytes, *, typed: bool = False) -> Roster:
    """Where a file has no header, every line must have the same form. What was `typed` may mix them."""
    grids = [*map(as_list, read_grids(name, content))]
    headers = [(grid, row, _roles(cells)) for grid in grids for row, cells in enumerate(grid.head, 1)]
    if not headers:
        raise InvalidError(f"{name}: the file is empty.")
    grid, row, roles = max(headers, key=lambda header: _merit(grids, *header))
    roster = _under(grid, row, roles) if roles.keys() - {"extra"} else _without_header(grids, typed)
    if not roster.people:
        raise InvalidError(f"{name}: nobody is listed.")
    if others := [quoted(other.sheet) for other in grids if other.sheet not in ("", grid.sheet)]:
        roster.understood.append(f"Only the sheet {quoted(grid.sheet)} was read, and not {listing(others, 4)}.")
    return roster


def _merit(grids: list[Grid], grid: Grid, row: int, roles: dict[str, list[int]]) -> tuple[int, ...]:
    """Of separators that leave a heading alone, the last splits least: under it, a comma is part of a name."""
    return len(roles), -row, *(() if grid.sheet else (len(grid.head[row - 1]), grids.index(grid)))


def _roles(cells: Sequence[str]) -> dict[str, list[int]]:
    """The columns that may play each role, likeliest first."""
    roles: dict[str, list[int]] = {}
    headings = [_plain(cell[:LONGEST]) for cell in cells[:LONGEST]]
    for _, place in sorted((_RANKS[text], place) for place, text in enumerate(headings) if text in _RANKS):
        roles.setdefault(_ROLES[headings[place]], []).append(place)
    return roles


def _under(grid: Grid, header_row: int, roles: dict[str, list[int]]) -> Roster:
    header = grid.head[header_row - 1]
    rows, skipped = [*grid.rows], []
    for place, cells in enumerate(rows[header_row:], header_row):
        if cells == header or _NO_PERSON.match(next(filter(None, cells), "")):
            skipped.append(place + 1)
            rows[place] = []
    filled = {place for cells in rows[header_row:] for place, text in enumerate(cells) if text}
    chosen = {role: usable[0] for role, places in roles.items() if (usable := [*filter(filled.__contains__, places)])}
    if not chosen.keys() - {"extra"}:
        raise InvalidError(f"{grid.source}, row {header_row}: there are no names or ids under the header.")
    # In a text file, a cell beyond the header means that a row is out of step, which the table then reports.
    kept = {*chosen.values(), *(place for place in filled if place >= len(header) and not grid.sheet)}
    narrowed = [[text if place in kept else "" for place, text in enumerate(cells)] for cells in rows]
    table = table_under(replace(grid, rows=narrowed), header_row)
    columns = {role: table.columns[key(header[place])] for role, place in chosen.items()}

    nothing = [None] * len(table.rows)
    ids = table.read(columns["id"], _id) if "id" in columns else nothing
    extras = table.read(columns["extra"], _percent) if "extra" in columns else nothing
    names, how = _names(table, columns)
    people = [person for person in map(Listed, names, ids, extras) if person.name or person.external_id]
    parts = {"id": "ids", "extra": "extra time"}
    how += [f"{what} from {quoted(columns[role].heading)}" for role, what in parts.items() if role in columns]
    understood = [f"Read {listing(how)}."]
    if ignored := [quoted(label(text)) for place, text in enumerate(header) if text and place not in kept]:
        understood.append(f"Not kept: {listing(ignored, 5)}.")
    if skipped:
        understood.append(f"Skipped {counted(len(skipped), 'row')} naming nobody: {listing(map(str, skipped), 5)}.")
    return Roster(people, understood)


def _names(table: Table, columns: dict[str, Column]) -> tuple[Sequence[str | None], list[str]]:
    parts = {role: table.read(columns[role], _text) for role in ("first", "name", "last") if role in columns}
    if not parts:
        return [None] * len(table.rows), []
    if len(parts) == 3:
        del parts["name"]
    elif len(parts) == 2 and "name" in parts:
        # Beside "Surname", a column "Name" may hold the whole name or the rest of it.
        [part] = parts.keys() - {"name"}
        if 2 * sum(map(str.__contains__, parts["name"], parts[part])) > len(table.rows):
            del parts[part]
    how = "names from " + " with ".join(quoted(columns[role].heading) for role in parts)
    if [*parts] != ["name"]:
        return [" ".join(filter(None, words))[:LONGEST] or None for words in zip(*parts.values(), strict=True)], [how]
    names = [_first_last(name) for name in parts["name"]]
    return [name or None for name in names], [how + ' (turned round from "Last, First")' * (names != parts["name"])]


def _without_header(grids: Sequence[Grid], typed: bool) -> Roster:
    grid = grids[0]
    if not grid.sheet:
        grid = next((one for one in reversed(grids) if any(len(cells) > 1 for cells in one.head)), grid)
    people, forms, turned = [], set(), False
    for row, cells in enumerate(grid.rows, 1):
        try:
            texts = [_text(_BULLET.sub("", cell)) for cell in cells if cell]
            ids, words = [*filter(_ID.fullmatch, texts)], [text for text in texts if text and not _ID.fullmatch(text)]
            name = (", " if grid is grids[0] and not grid.sheet else " ").join(words)
            if not (ids or words):
                continue
            forms.add((bool(ids), bool(words)))
            too_many = len(ids) > 1 or len(words) > 2 + bool(_SUFFIX.search(name)) or "@" in name
            if too_many or (len(forms) > 1 and not typed):
                raise CellError(
                    "it is not clear what is a name and what an id. Put one person on each line, "
                    'or add a header such as "First name, Last name, ID".'
                )
            people.append(Listed(_first_last(_text(name)) or None, _id(ids[0]) if ids else None))
            turned |= people[-1].name != (name or None)
        except CellError as error:
            raise InvalidError(f"{grid.source}, row {row}: {error}") from error
    understood = ["No header was found, so every line was read as one person."] * (not typed)
    return Roster(people, understood + ['Names were turned round from "Last, First".'] * turned)


def _first_last(name: str) -> str:
    """`Ruiz, Ana` is Ana Ruiz, and both `Cole, Jr., Ben` and `Cole, Ben, Jr.` are Ben Cole Jr."""
    if "," not in name:
        return name
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts if _SUFFIX.fullmatch(f"a {part}")]
    rest = [part for part in parts if part not in suffixes]
    return " ".join([*reversed(rest), *suffixes]) if len(rest) == 2 else name


def _text(cell: str) -> str:
    text = label(cell)
    if len(text) > LONGEST:
        raise CellError(f"{quoted(text)} is longer than {LONGEST} characters.")
    # "Na" and "Nan" are names, and "Null" is a surname.
    return "" if is_missing(text) and not (text.isalpha() and text.istitle()) else text


def _id(cell: str) -> str | None:
    """Without the marks that keep a spreadsheet from dropping leading zeros: ="007" and '007."""
    text = re.sub(r"""^="(.*)"$|^'(.*)|^(\d+)\.0$""", r"\1\2\3", _text(cell))
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise CellError(f"a spreadsheet has rounded this id to {text}. Export it again with the column as text.")
    return text or None


def _percent(cell: str) -> int | None:
    """A workbook holds 25% as 0.25, and 1.5 may be a factor, so small numbers need their sign."""
    try:
        value = number(cell.removesuffix("%").strip())
    except CellError:
        value = -1
    if value is None:
        return None
    if not cell.endswith("%") and 0 < value < 5:
        value = 100 * value if value < 1 else -1
    if not 0 <= value <= MAX_EXTRA_PERCENT:
        raise CellError(f"{quoted(cell)} is not clear as extra time. Write a percentage such as 25%.")
    return round(value)
