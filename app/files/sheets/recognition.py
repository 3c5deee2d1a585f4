"""Which row of a file or sheet is the header, and what kind of table it heads. Only the first rows are looked at."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest
from pathlib import PureWindowsPath
from statistics import median_low

from app.files import cells
from app.files.grid import Grid
from app.files.sheets.headings import gist, gists_of, means, mostly_flags
from app.files.tables import Table, table_under
from core.lazy import cached_property

_MOST_UNNAMED_SKILLS = 20
_RESPONSES = "response|answer|result|score"
_DESCRIPTIVE = ("prior", "cant_miss", "leak", "cost", "name", "description", "synonyms", "code", "implies")


class Role(StrEnum):
    SETTINGS = "settings"
    ITEMS = "items"
    IMAGES = "images"
    SKILLS = "skills"
    PROFILES = "a prior over profiles"
    STRUCTURE = "a knowledge structure"
    STATES = "the states of a poset"
    LINKS = "links"
    MATRIX = "a matrix of links"
    CONDITIONS = "conditions"
    FINDINGS = "findings"
    FACTORS = "factors"
    RISKS = "risk factors"


NETWORK_ROLES = (Role.LINKS, Role.MATRIX, Role.CONDITIONS, Role.FINDINGS, Role.FACTORS, Role.RISKS)

# The first that fits decides. Later rows are vaguer, and leave it to a reader to name the missing column.
_SIGNS = (
    (Role.SETTINGS, ("setting", "value")),
    (Role.IMAGES, ("item", "image", "data")),
    (Role.ITEMS, ("guess", "slip")),
    (Role.LINKS, ("condition", "finding", "probability")),
    (Role.ITEMS, ("item",)),
    (Role.RISKS, ("condition", "factor")),
    (Role.LINKS, ("condition", "finding")),
    (Role.FINDINGS, ("finding",)),
    (Role.ITEMS, ("question", "key")),
    (Role.CONDITIONS, ("condition",)),
    (Role.STATES, ("state", "covers")),
    (Role.PROFILES, ("mastered", "weight")),
    (Role.SKILLS, ("prerequisite",)),
    (Role.ITEMS, ("question",)),
    (Role.SKILLS, ("skill",)),
    (Role.SKILLS, ("before", "after")),
    (Role.STRUCTURE, ("state",)),
    (Role.FACTORS, ("factor",)),
)


@dataclass
class Sheet:
    """A text file or a sheet of a workbook, with the number of its header's row."""

    file: str
    grid: Grid
    row: int
    role: Role | None

    @property
    def source(self) -> str:
        return self.grid.source

    @property
    def headings(self) -> list[str]:
        return self.grid.head[self.row - 1]

    @cached_property
    def sample(self) -> list[tuple[str, Sequence[str]]]:
        """The heading and the first cells of each column that holds anything."""
        columns = zip_longest(*self.grid.head[self.row - 1 :], fillvalue="")
        return [(column[0], column[1:]) for column in columns if any(column)]

    @cached_property
    def table(self) -> Table:
        return table_under(self.grid, self.row)

    @property
    def is_binary(self) -> bool:
        return 2 * sum(mostly_flags(texts) for _, texts in self.sample) >= len(self.sample) > 1

    @property
    def is_long_responses(self) -> bool:
        """A row for each subject and item."""
        return all(map(self.has, ("person", "item", "outcome"))) and not self.has("question")

    def has(self, word: str) -> bool:
        return any(means(heading, word) for heading in self.headings if heading)

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, gist(self.grid.sheet or PureWindowsPath(self.file).stem)))

    def is_headed_by(self, ids: Collection[str]) -> bool:
        """Whether half of its headings are among the ids, or half of the ids among its headings."""
        headings, wanted = (set(map(cells.key, names)) - {""} for names in (self.headings, ids))
        return 2 * len(headings & wanted) >= max(min(len(headings), len(wanted)), 1)


def recognise(file: str, readings: Iterable[Grid]) -> Sheet | None:
    """`readings` are the ways of splitting one text, or one sheet. None if there is nothing in it."""
    found = [_header(file, grid) for grid in readings if any(map(any, grid.head))]
    return max(found, key=lambda sheet: (sheet.role is not None, sum(map(bool, sheet.headings))), default=None)


def settle_roles(sheets: Sequence[Sheet], items: Collection[str]) -> None:
    """Decide what headings alone cannot, by cells, names and the other tables. `items` are known from elsewhere."""
    for sheet in sheets:
        if sheet.role and _holds_responses(sheet, sheets):
            sheet.role = None
        elif sheet.role in (Role.CONDITIONS, Role.FINDINGS) and _holds_links(sheet, alone=len(sheets) == 1):
            sheet.role = Role.LINKS if sheet.has("probability") and len(sheet.sample) <= 3 else Role.MATRIX
        elif sheet.role is Role.SKILLS and _lists_the_skills_of_items(sheet, sheets):
            sheet.role = Role.ITEMS
        elif sheet.role is Role.STRUCTURE and not sheet.is_binary:
            sheet.role = Role.STATES if sheet.is_called("^state$") else None
    for sheet in sheets:
        if sheet.role is None and sheet.sample:
            sheet.role = _role_by_name(sheet) or (Role.ITEMS if _is_q_matrix(sheet, sheets, items) else None)


def _header(file: str, grid: Grid) -> Sheet:
    """The first row with telling headings that is no narrower than the rows below it; a title is narrower."""
    widths = {
        row: max(at for at, text in enumerate(texts, 1) if text) for row, texts in enumerate(grid.head, 1) if any(texts)
    }
    narrow = None
    for row, width in widths.items():
        texts = grid.head[row - 1]
        role, several = _role(texts), sum(map(bool, texts)) > 1
        spans = width >= median_low([below for other, below in widths.items() if other > row] or [0])
        if role and spans and (several or max(widths.values()) == width):
            return Sheet(file, grid, row, role)
        if role and several:
            narrow = narrow or Sheet(file, grid, row, role)
    return narrow or Sheet(
        file, grid, max(widths, key=lambda row: (widths[row] >= median_low(widths.values()), -row)), None
    )


def _role(texts: Sequence[str]) -> Role | None:
    gists = {gist(text) for text in set(texts) if 0 < len(text) < 40}
    return next((role for role, words in _SIGNS if all(gists.intersection(gists_of(word)) for word in words)), None)


def _holds_responses(sheet: Sheet, sheets: Sequence[Sheet]) -> bool:
    """A column about the subjects, such as their state or their experimental condition, may look telling."""
    if sheet.is_long_responses:
        return True
    if sheet.role in (Role.ITEMS, Role.LINKS, Role.SETTINGS):
        return False
    if sheet.is_binary and (sheet.has("person") or sheet.is_called(_RESPONSES)):
        return True
    items = [text for other in sheets if other.role is Role.ITEMS for text in other.sample[0][1]]
    return sheet.role is Role.CONDITIONS and sheet.is_headed_by(items)


def _lists_the_skills_of_items(sheet: Sheet, sheets: Sequence[Sheet]) -> bool:
    """Under `id` and `skill` may stand items and what they need, or skills and their names."""
    if not {"id", "no", "nr", "number", "#"} & set(map(gist, sheet.headings)) or sheet.is_called("^skill$"):
        return False
    has_q_matrix = any(other.role is Role.ITEMS and other.is_binary for other in sheets)
    return not (has_q_matrix or any(map(sheet.has, ("prerequisite", "before", "prior", "description"))))


def _holds_links(sheet: Sheet, *, alone: bool) -> bool:
    if not alone and sheet.is_called("^(condition|finding)$"):
        return False
    others = [
        texts
        for heading, texts in sheet.sample
        if heading and any(texts) and not any(means(heading, word) for word in ("condition", "finding", *_DESCRIPTIVE))
    ]
    return 2 * sum(map(_mostly_probabilities, others)) >= len(others) > 0


def _mostly_probabilities(texts: Sequence[str]) -> bool:
    filled, read = [text for text in texts if not cells.is_missing(text)], []
    for text in filled:
        with suppress(cells.CellError):
            read.append(cells.probability(text))
    return 2 * len(read) >= len(filled)


def _role_by_name(sheet: Sheet) -> Role | None:
    if sheet.is_binary:
        return Role.STRUCTURE if sheet.is_called("structure|^(knowledge)?(state|space)$") else None
    named = {"^skill$": Role.SKILLS, "^condition$": Role.CONDITIONS, "^finding$": Role.FINDINGS}
    return next((role for name, role in named.items() if sheet.is_called(name) and sheet.has("id")), None)


def _is_q_matrix(sheet: Sheet, sheets: Sequence[Sheet], items: Collection[str]) -> bool:
    """With rows headed `id` or not at all, 1s and 0s may as well be responses."""
    if not sheet.is_binary or sheet.has("person") or sheet.is_called(_RESPONSES):
        return False
    others = [other for other in sheets if other is not sheet and other.sample]
    if any(map(sheet.is_headed_by, [items, *(other.sample[0][1] for other in others)])):
        return False
    if sheet.is_called("qmat|^q$"):
        return True
    return (
        means(sheet.sample[0][0], "id")
        and len(sheet.sample) <= _MOST_UNNAMED_SKILLS + 1
        and not re.fullmatch(r"(q|i|item|question)?\d+", gist(sheet.sample[-1][0]))
        and not any(other.role in (Role.STRUCTURE, *NETWORK_ROLES) for other in others)
    )
