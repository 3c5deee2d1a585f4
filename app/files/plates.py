"""Wells of 96-well plates, and the results of a round as a reader or a technician wrote them down."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Literal, NamedTuple

from app.errors import InvalidError
from app.files.cells import CellError, key, label, quoted
from app.files.specimens import IDS, column_of
from app.files.tables import Column, Table, read_list

ROWS, COLUMNS = "ABCDEFGH", range(1, 13)
CONTROLS = ("G12", "H12")
"""No pool is put in these."""
FILLED = len(ROWS) * len(COLUMNS) - len(CONTROLS)

Reading = Literal["positive", "negative", "invalid"]

_SPELLINGS: dict[Reading, str] = {
    "positive": "positive, pos, p, detected, reactive, present, 1, 1.0, +",
    "negative": "negative, neg, n, not detected, undetected, non-reactive, nonreactive, not reactive, absent, 0, 0.0",
    "invalid": "invalid, inv, failed, fail, error, inconclusive, indeterminate, equivocal, no result",
}
_READINGS = {key(word): reading for reading, words in _SPELLINGS.items() for word in words.split(", ")}
_MINUS = ("-", "–", "−")
_LABELS = ["pool", "pool id", "pool label", "label", "sample name", *IDS, "name"]
_WELLS = ["well position", "well", "position", "destination well"]
_RESULTS = ["result", "call", "interpretation", "interpretive result", "outcome", "qualitative result"]
_WELL = re.compile(r"([A-H])[ :-]?0?(1[0-2]|[1-9])")
_CONTROL = re.compile(
    r"(?<![a-z])(control|ctrl|ntc|ptc|pc|nc|qc|blank|water)(?![a-z])|^(pos|neg)(itive|ative|ctrl|control)?\d*$", re.I
)


class Well(NamedTuple):
    plate: int
    name: str

    @classmethod
    def numbered(cls, number: int) -> "Well":
        """From 1, down each column in turn, as a multichannel pipette goes."""
        plate, place = divmod(number - 1, FILLED)
        column, row = divmod(place, len(ROWS))
        return cls(plate + 1, f"{ROWS[row]}{column + 1}")

    def __str__(self) -> str:
        return self.name if self.plate == 1 else f"{self.name} of plate {self.plate}"


class Readings(NamedTuple):
    results: dict[str, Reading]
    """By the pool's label."""
    controls: list[str]
    by_well: bool
    """Whether some row had no label, so that nothing shows which batch and round it is of."""


def read_results(name: str, content: bytes, wells: Mapping[str, Well], round_name: str) -> Readings:
    """`wells` holds the round's pools by label. A pool with an empty result is left for later."""
    table = read_list(name, content, expected=["pool", "well", "result", *_LABELS, *_WELLS, *_RESULTS])
    labels, places, results = (column_of(table, headings) for headings in (_LABELS, _WELLS, _RESULTS))
    if results is None or not (naming := labels or places):
        raise table.lacks("the pool or its well" if results else "the result")
    names = list(map(label, labels.cells)) if labels else [""] * len(table.rows)
    known, by_well = {key(pool): pool for pool in wells}, {well: pool for pool, well in wells.items()}
    rows: dict[str, int] = {}
    controls = {}
    for index, (text, well) in enumerate(zip(names, _wells(table, places, wells, names), strict=True)):
        pool, there = known.get(key(text)), by_well.get(well) if well else None
        if not pool and _CONTROL.search(text):
            if there:
                raise table.fault(naming, index, f"{quoted(text)} is a control, but {well} holds the pool {there}.")
            controls[index] = f"{text}{f' in {well}' if well else ''}: {label(results.cells[index]) or 'no result'}"
            continue
        if text and not pool:
            cause = f"{quoted(text)} is no pool of {round_name}. Is the file from another round or batch?"
            raise table.fault(naming, index, cause)
        if pool and places and well and pool != there:
            cause = f"{pool} belongs in {wells[pool]}, not {well}. If it was moved on purpose, remove this column."
            raise table.fault(places, index, cause)
        if pool := pool or there:
            if rows.setdefault(pool, index) != index:
                cause = f"{pool} in {wells[pool]} is in row {table.rows[rows[pool]]} too. Keep one result for each."
                raise table.fault(labels if labels and text else places or naming, index, cause)
        elif results.cells[index]:
            if not well or well.name not in CONTROLS:
                cause = f"{well} holds no pool of {round_name}." if well else "the result has no pool or well."
                raise table.fault(places or naming, index, cause)
            controls[index] = f"{well}: {label(results.cells[index])}"
    own = results.without(index in controls for index in range(len(names)))
    worded = any(len(text) > 1 and _READINGS.get(key(text)) in ("positive", "negative") for text in own.cells)
    readings = table.read(own, partial(_reading, worded=worded))
    found = {pool: reading for pool, index in rows.items() if (reading := readings[index])}
    if not found:
        raise InvalidError(f"{table.source}, {results.place}: no pool has a result.")
    return Readings(found, list(controls.values()), any(not names[rows[pool]] for pool in found))


def _wells(table: Table, places: Column | None, wells: Mapping[str, Well], names: list[str]) -> list[Well | None]:
    """Where plates are not numbered, a pool's label says which it is on."""
    if places is None:
        return [None] * len(table.rows)
    plates = [wells[name].plate if name in wells else 1 for name in names]
    if any(well.plate > 1 for well in wells.values()):
        if column := column_of(table, ["plate", "destination plate"]):
            plates = table.read(column, _plate)
        elif not any(names):
            raise table.lacks("the plate, which a round on several plates needs")
    return [Well(plate, name) if name else None for plate, name in zip(plates, table.read(places, _well), strict=True)]


def _plate(text: str) -> int:
    if not (match := re.fullmatch(r"(?:plate ?)?(\d{1,3})", text, re.I)):
        raise CellError(f"{quoted(text)} is not a plate's number, such as 1.")
    return int(match[1])


def _well(text: str) -> str:
    if match := _WELL.fullmatch(label(text).upper()):
        return match[1] + match[2]
    if text:
        raise CellError(f"{quoted(text)} is not a well from A1 to H12.")
    return ""


def _reading(text: str, *, worded: bool) -> Reading | None:
    """Among results in words, a dash may as well mean that there is none."""
    text = label(text).removeprefix("'")
    if text in _MINUS and not worded:
        return "negative"
    if text and key(text) not in _READINGS:
        raise CellError(
            f"{quoted(text)} is not a clear result. Write positive, negative or invalid, or leave it empty."
        )
    return _READINGS.get(key(text))
