"""`phenotype.hpoa`: how often each disease shows each term of the Human Phenotype Ontology."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from operator import itemgetter

from app.errors import InvalidError, listing
from app.files import cells
from app.files.text import read_lines

_HEADINGS = ("database_id", "disease_name", "qualifier", "hpo_id", "frequency", "aspect")
_COUNT = re.compile(r"(\d{1,9})/(\d{1,9})")
_BAND_MIDPOINTS = {
    "HP:0040280": 1.0,
    "HP:0040281": 0.9,
    "HP:0040282": 0.55,
    "HP:0040283": 0.17,
    "HP:0040284": 0.025,
    "HP:0040285": 0.0,
}
_UNSTATED = 0.5
_LEAST, _MOST = 0.0001, 0.99

_Report = tuple[int, int] | float | None
"""So many patients of so many, or a share of them, or no frequency."""


@dataclass(frozen=True)
class Disease:
    name: str
    frequencies: dict[str, float]


def read_diseases(name: str, content: bytes, terms: Mapping[str, str | None]) -> dict[str, Disease]:
    """The OMIM diseases, by id, with the phenotypic abnormalities (aspect P) that they are said to have.

    `terms` maps every id of the ontology to the one to use for it, or to None for a term to leave out.
    """
    read_report = cache(_report)
    names: dict[str, str] = {}
    reports: dict[str, dict[str, tuple[_Report, ...]]] = {}
    for line, (disease, disease_name, qualifier, term_id, frequency, aspect) in _rows(name, content):
        if aspect != "P" or qualifier == "NOT" or not disease.startswith("OMIM:"):
            continue
        if term_id not in terms:
            raise InvalidError(
                f"{name}, line {line}: the ontology has no term {cells.quoted(term_id)}. "
                "Take both files from the same release."
            )
        try:
            report = read_report(frequency)
        except cells.CellError as error:
            raise InvalidError(f"{name}, line {line}, column frequency: {error}") from error
        if term := terms[term_id]:
            names.setdefault(disease, disease_name)
            own = reports.setdefault(disease, {})
            own[term] = (*own.get(term, ()), report)
    if not reports:
        raise InvalidError(f"{name}: no line gives a phenotypic abnormality (aspect P) of a disease with an OMIM id.")
    pooled = cache(_pooled)
    return {
        disease: Disease(cells.label(names[disease]), {term: pooled(each) for term, each in own.items()})
        for disease, own in reports.items()
    }


def _rows(name: str, content: bytes) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The cells under `_HEADINGS`. The file is a machine's, and too long to go through a `Table` in good time."""
    lines = ((number, line) for number, line in read_lines(name, content) if not line.startswith("#"))
    number, line = next(lines, (1, ""))
    header = list(map(cells.key, line.split("\t")))
    if missing := [heading for heading in _HEADINGS if cells.key(heading) not in header]:
        raise InvalidError(
            f"{name}, line {number}: the header has no column for {listing(missing)}. "
            "Use phenotype.hpoa of a recent release, as it was downloaded."
        )
    pick = itemgetter(*(header.index(cells.key(heading)) for heading in _HEADINGS))
    for number, line in lines:
        row = line.split("\t")
        if len(row) != len(header):
            raise InvalidError(
                f"{name}, line {number}: the line has {len(row)} cells and the header {len(header)}. "
                "The file may be cut short; download it again."
            )
        yield number, pick(row)


def _report(text: str) -> _Report:
    if not text:
        return None
    if text in _BAND_MIDPOINTS:
        return _BAND_MIDPOINTS[text]
    if (count := _COUNT.fullmatch(text)) and int(count[1]) <= int(count[2]):
        return int(count[1]), int(count[2])
    return cells.probability(text, as_written=True)


def _pooled(reports: tuple[_Report, ...]) -> float:
    """Counts n/m give (sum of n + 1) / (sum of m + 2). Only without any are the shares averaged."""
    if counts := [report for report in reports if isinstance(report, tuple)]:
        frequency = (sum(seen for seen, _ in counts) + 1) / (sum(examined for _, examined in counts) + 2)
    elif shares := [report for report in reports if isinstance(report, float)]:
        frequency = sum(shares) / len(shares)
    else:
        frequency = _UNSTATED
    return min(max(frequency, _LEAST), _MOST)
