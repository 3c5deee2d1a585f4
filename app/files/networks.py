"""A network from its tables: links, and optionally conditions, findings and risk factors."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from app.files import cells
from app.files.network_tables import optional_column, tables_by_role
from app.files.tables import Column, Table

CANT_MISS = 0.01
LEAST_ODDS = 0.01

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class _Parts:
    """The conditions, findings or factors of a document. The first spelling of a name becomes its id."""

    def __init__(self, heading: str) -> None:
        self.by_id: dict[str, dict[str, object]] = {}
        self._heading = heading
        self._ids: dict[str, str] = {}

    def add(self, table: Table) -> list[str]:
        """The id in each row, new or not."""
        return table.read(table.columns[self._heading], self._add)

    def find(self, table: Table) -> list[str]:
        """The id in each row, none of them new."""
        return table.read(table.columns[self._heading], self._find)

    def describe(self, table: Table, readers: Mapping[str, Callable[[str], object]]) -> None:
        """Copy the optional columns to the fields of the same names, except where a reader gives None."""
        ids = self.add(table)
        for field, reader in readers.items():
            if column := optional_column(table, field):
                for part, value in _once_each(table, column, ids, reader, self._heading).items():
                    self.by_id[part][field] = value

    def nest(self, field: str, values: Mapping[tuple[str, str], float]) -> None:
        """Give each part, as `field`, the values of the pairs that start with its id."""
        nested: dict[str, dict[str, float]] = {}
        for (part, other), value in values.items():
            nested.setdefault(part, {})[other] = value
        for part, own in nested.items():
            self.by_id[part][field] = own

    def _add(self, text: str) -> str:
        if not (key := cells.key(text)):
            raise cells.CellError(f"the {self._heading} has no name.")
        part = self._ids.setdefault(key, cells.label(text))
        self.by_id.setdefault(part, {"id": part})
        return part

    def _find(self, text: str) -> str:
        if text and cells.key(text) not in self._ids:
            raise cells.CellError(f"no other table has the {self._heading} {cells.quoted(text)}. Check its spelling.")
        return self._add(text)


def read_network(
    files: Mapping[str, bytes], title: str, *, exclusive: bool, as_written: bool = False
) -> dict[str, object]:
    """The instrument document of kind `network`, not yet validated.

    `files` are told apart by `network_tables.role_of`; a lone one holds the links, whatever its name. Unless
    `as_written`, nothing is ruled out for good: probabilities are kept off 0 and 1 (see `cells.probability`),
    and weights and relative odds off 0.
    """
    tables = tables_by_role(files, title)
    conditions, findings, factors = _Parts("condition"), _Parts("finding"), _Parts("factor")
    chance = partial(_chance, as_written=as_written)
    words = {"name": _name, "description": _description}

    if table := tables.get("conditions"):
        if exclusive:
            _check_counts(table)
        weight = partial(_weight, decimal_commas=table.decimal_commas, zero=0.0 if as_written else cells.MARGIN)
        conditions.describe(table, {**words, "prior": weight if exclusive else chance, "cant_miss": _threshold})
    if table := tables.get("findings"):
        cost = partial(cells.number, decimal_commas=table.decimal_commas)
        findings.describe(table, {**words, "leak": chance, "cost": cost})
        _add_synonyms(table, findings)

    table = tables["links"]
    pairs = list(zip(findings.add(table), conditions.add(table), strict=True))
    link = partial(cells.probability, as_written=as_written)
    findings.nest("links", _once_each(table, table.columns["probability"], pairs, link, "condition and finding"))

    if table := tables.get("risk_factors"):
        pairs = list(zip(conditions.find(table), factors.add(table), strict=True))
        odds = partial(_odds, decimal_commas=table.decimal_commas, zero=0.0 if as_written else LEAST_ODDS)
        column = table.columns[cells.key("relative_odds")]
        conditions.nest("factors", _once_each(table, column, pairs, odds, "condition and factor"))
        factors.describe(table, {"group": _name})
        _name_factors(factors)

    return {
        "format": 1,
        "kind": "network",
        "title": title,
        "exclusive": exclusive,
        "conditions": list(conditions.by_id.values()),
        "items": list(findings.by_id.values()),
        "factors": list(factors.by_id.values()),
    }


def _once_each(
    table: Table, column: Column, owners: Sequence[K], reader: Callable[[str], T | None], what: str
) -> dict[K, T]:
    """The value that the column gives to each row's owner. A row may repeat another, but not contradict it."""
    first: dict[K, tuple[int, T]] = {}
    for index, (owner, value) in enumerate(zip(owners, table.read(column, reader), strict=True)):
        if value is None:
            continue
        earlier, given = first.setdefault(owner, (index, value))
        if given != value:
            raise table.fault(
                column,
                index,
                f"{cells.quoted(column.cells[index])} contradicts {cells.quoted(column.cells[earlier])} in row "
                f"{table.rows[earlier]}, which has the same {what}. Keep one of them.",
            )
    return {owner: value for owner, (_, value) in first.items()}


def _check_counts(table: Table) -> None:
    """Refuse what a spreadsheet does to counts and would pass for weights: a row of totals, and 1.200 for 1200."""
    if not (priors := optional_column(table, "prior")):
        return
    names = table.columns["condition"]
    if cells.key(names.cells[-1]).removesuffix(":") in ("total", "totals", "grandtotal", "sum"):
        raise table.fault(names, -1, f"{cells.quoted(names.cells[-1])} is not a condition. Remove the row.")
    marked = [text for text in priors.cells if not text.isdigit() and not cells.is_missing(text)]
    if marked and all(map(cells.may_group_thousands, marked)):
        text = marked[0]
        cause = f"{cells.quoted(text)} could mean two numbers. Write {re.sub('[.,]', '', text)} or {text}0."
        raise table.fault(priors, priors.cells.index(text), cause)


def _add_synonyms(table: Table, findings: _Parts) -> None:
    ids = findings.add(table)
    synonyms: dict[str, list[str]] = {}
    for column in filter(None, (optional_column(table, heading) for heading in ("synonyms", "code"))):
        for finding, text in zip(ids, column.cells, strict=True):
            synonyms.setdefault(finding, []).extend(filter(None, map(_name, re.split(r"[;|\n]", text))))
    for finding, names in synonyms.items():
        if names:
            findings.by_id[finding]["synonyms"] = list(dict.fromkeys(names))


def _name_factors(factors: _Parts) -> None:
    """`age-1-4-years` is "1-4 years" in the group "age". Groups, too, keep their first spelling."""
    groups: dict[str, str] = {}
    for factor, fields in factors.by_id.items():
        prefix, _, rest = factor.partition("-")
        group = str(fields.get("group", prefix.strip() if rest else ""))
        words = rest if rest and cells.key(prefix) == cells.key(group) else factor
        fields["name"] = cells.label(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", words))
        fields["group"] = groups.setdefault(cells.key(group), group)


def _name(text: str) -> str | None:
    name = cells.label(text)
    return None if cells.is_missing(name) else name


def _description(text: str) -> str | None:
    return None if cells.is_missing(text) else text


def _chance(text: str, *, as_written: bool) -> float | None:
    return None if cells.is_missing(text) else cells.probability(text, as_written=as_written)


def _threshold(text: str) -> float | None:
    try:
        return CANT_MISS if cells.flag(text) else None
    except cells.CellError:
        pass
    try:
        return cells.probability(text, as_written=True) or None
    except cells.CellError as error:
        raise cells.CellError(f"{error} Write a threshold, yes or no.") from error


def _weight(text: str, *, decimal_commas: bool, zero: float) -> float | None:
    """A count, or a probability in any of its spellings."""
    if cells.is_missing(text):
        return None
    if re.search("[%/⁄]", text):
        return cells.probability(text, as_written=True) or zero
    return _amount(text, decimal_commas) or zero


def _odds(text: str, *, decimal_commas: bool, zero: float) -> float:
    if cells.is_missing(text):
        raise cells.CellError("the relative odds are missing. Write 1 if the factor makes no difference.")
    return _amount(text, decimal_commas) or zero


def _amount(text: str, decimal_commas: bool) -> float | None:
    amount = cells.number(text, decimal_commas=decimal_commas)
    if amount and amount < 0:
        raise cells.CellError(f"{cells.quoted(text)} is negative. Write a number from 0 up.")
    return amount
