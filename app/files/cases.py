"""Recorded cases as JSON Lines: the findings of each, and what it turned out to be."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from types import NoneType

import numpy as np

from app.errors import InvalidError, listing
from app.files import cells
from app.files.grid import MAX_ROWS
from app.files.responses import Coding, Recorded
from app.files.text import parse_json, read_lines
from core.lazy import cached_property

MAX_OUTCOMES = 50_000_000

_EXAMPLE = '{"present": ["fever"], "absent": ["cough"]}'
_VALUES = '"values": {"site": "left"}'


class _Names:
    """Finds the id that a name stands for, and remembers the names that stand for none."""

    def __init__(self, ids: Sequence[str], aliases: Mapping[str, str]) -> None:
        self.unknown: dict[str, None] = {}
        self._ids = set(ids)
        self._aliases = {alias: meant for alias, meant in aliases.items() if meant in self._ids}

    def find(self, name: str) -> str | None:
        if name in self._ids:
            return name
        key = cells.key(name)
        found = self._loose_ids.get(key) or self._aliases.get(name) or self._loose_aliases.get(key)
        if found is None:
            self.unknown[cells.label(name)] = None
        return found

    @cached_property
    def _loose_ids(self) -> dict[str, str | None]:
        return _by_key((each, each) for each in self._ids)

    @cached_property
    def _loose_aliases(self) -> dict[str, str | None]:
        return _by_key(self._aliases.items())


@dataclass(frozen=True)
class _Case:
    subject: str
    present: set[str]
    absent: set[str]
    values: dict[str, float]
    presenting: set[str]
    truth: tuple[str, ...] | None


def read_cases(
    name: str,
    content: bytes,
    items: Sequence[str],
    aliases: Mapping[str, str],
    conditions: Sequence[str],
    *,
    missing_absent: bool,
    codings: Mapping[str, Coding] | None = None,
) -> Recorded:
    """The outcomes of `items`, in that order. `aliases` maps other names of findings to their ids.

    A line has the lists `present`, `absent`, `presenting` (by default all that are listed), `context` (factors,
    which are present and presenting) and `conditions`, and an `id`; each is optional. There is a `truth` only if
    every line has `conditions`, since an empty list says something else: that the subject has none.
    `values` maps the findings that have `codings` to their values. Left out, one is unknown and never absent.
    """
    most = min(MAX_ROWS, MAX_OUTCOMES // max(len(items), 1))
    lines = dict(islice(read_lines(name, content), most + 1))
    if len(lines) > most:
        raise InvalidError(
            f"{name}: there are more cases than the limit of {most:,} for {len(items):,} findings. Split the file."
        )
    findings, diagnoses = _Names(items, aliases), _Names(conditions, {})
    valued = codings or {}
    cases = [
        _case(f"{name}, line {line}", parse_json(name, text, first_line=line), findings, diagnoses, valued)
        for line, text in lines.items()
    ]
    if not any(case.present or case.absent or case.values for case in cases):
        if findings.unknown:
            raise InvalidError(f"{name}: the instrument has none of the findings, {_shown(findings.unknown)}.")
        raise InvalidError(f"{name}: no case lists a finding. Write each like {_EXAMPLE}.")

    place = {item: index for index, item in enumerate(items)}
    outcomes = np.full((len(cases), len(items)), 0.0 if missing_absent else np.nan)
    outcomes[:, [place[item] for item in valued]] = np.nan
    presenting = np.zeros(outcomes.shape, bool)
    for row, case in enumerate(cases):
        outcomes[row, [place[item] for item in case.present]] = 1
        outcomes[row, [place[item] for item in case.absent]] = 0
        outcomes[row, [place[item] for item in case.values]] = list(case.values.values())
        presenting[row, [place[item] for item in case.presenting]] = True

    warnings = [
        f"{cause} ({len(unknown):,}): {_shown(unknown)}."
        for cause, unknown in {
            "Findings that the instrument lacks, ignored": findings.unknown,
            "True conditions that the instrument lacks": diagnoses.unknown,
        }.items()
        if unknown
    ]
    truth = [case.truth for case in cases if case.truth is not None]
    unlabelled = [f"line {line}" for line, case in zip(lines, cases, strict=True) if case.truth is None]
    if truth and unlabelled:
        warnings.append(f'The true conditions are not used, as "conditions" is missing from {listing(unlabelled)}.')
    subjects = [case.subject or str(number) for number, case in enumerate(cases, 1)]
    return Recorded(subjects, outcomes, presenting, warnings, None if unlabelled else truth)


def _case(place: str, record: object, findings: _Names, diagnoses: _Names, valued: Mapping[str, Coding]) -> _Case:
    if not isinstance(record, dict):
        raise InvalidError(f"{place}: a line should hold one case, like {_EXAMPLE}.")
    fields = {cells.key(field): value for field, value in record.items() if value is not None}
    present, absent, presenting, context = (
        set(filter(None, map(findings.find, _names(place, fields, field))))
        for field in ("present", "absent", "presenting", "context")
    )
    values = _values(place, fields.get("values", {}), findings, valued)
    present |= context | (presenting - absent - values.keys())
    if without := sorted((present | absent) & valued.keys()):
        raise InvalidError(f"{place}: {_shown(without[:1])} has several values. Give one, like {_VALUES}.")
    if both := present & absent:
        raise InvalidError(f"{place}: {_shown(sorted(both))} cannot be both present and absent.")
    truth = dict.fromkeys(diagnoses.find(written) or written for written in _names(place, fields, "conditions"))
    return _Case(
        cells.label(str(fields.get("id", ""))),
        present,
        absent,
        values,
        presenting | context if "presenting" in fields else present | absent | values.keys(),
        tuple(truth) if "conditions" in fields else None,
    )


def _values(place: str, given: object, findings: _Names, valued: Mapping[str, Coding]) -> dict[str, float]:
    if not isinstance(given, dict) or not all(type(value) in (str, int, float, NoneType) for value in given.values()):
        raise InvalidError(f"{place}: give one value for each finding, like {_VALUES}.")
    values: dict[str, float] = {}
    for name, value in given.items():
        if value is None or not (item := findings.find(name)):
            continue
        if item not in valued:
            raise InvalidError(f'{place}: {_shown([item])} has no values. List it under "present" or "absent".')
        try:
            code = valued[item].code(str(value))
        except InvalidError as error:
            raise InvalidError(f"{place}: {error}") from None
        if code is not None and values.setdefault(item, code) != code:
            raise InvalidError(f"{place}: {_shown([item])} is given two values.")
    return values


def _names(place: str, fields: Mapping[str, object], field: str) -> list[str]:
    """A lone name stands for a list of one, and a whole number for its digits."""
    value = fields.get(field, [])
    names = value if isinstance(value, list) else [value]
    if not all(type(name) in (str, int) for name in names):
        raise InvalidError(f'{place}: "{field}" should be a list of names, each between quotation marks.')
    return [name for name in map(str, names) if name.strip()]


def _by_key(meanings: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """A key that could stand for two ids stands for neither."""
    ids: dict[str, str | None] = {}
    for name, meant in meanings:
        key = cells.key(name)
        if ids.setdefault(key, meant) != meant:
            ids[key] = None
    return ids


def _shown(names: Iterable[str]) -> str:
    return listing(map(cells.quoted, names))
