"""The columns that give an item categories or a score, in place of right and wrong."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from app.files import cells, literals
from app.files.sheets.headings import Columns, gist, mostly_flags
from app.files.sheets.parts import Parts
from app.files.sheets.report import Report
from app.files.tables import Column, Table

NORMALS = tuple(f"{side}_{figure}" for side in ("lacks", "has") for figure in ("mean", "sd"))
OF_CATEGORIES = ("categories", "category_labels")
OF_A_SCORE = ("min", "max", "better", "norms", "unit", "whole", *NORMALS)
COLUMNS = (*OF_CATEGORIES, *OF_A_SCORE, "distributions")

_RANGE = re.compile(r"(-?\d{1,3}) *(?:to|[-–]|\.\.+) *(-?\d{1,3})", re.IGNORECASE)
_BETTER = {"higher": "higher", "high": "higher", "lower": "lower", "low": "lower"}
_NORMS = {"raw": "raw", "age": "age", "education": "education", "ageandeducation": "age_and_education"}
_EXAMPLES = "List them from worst to best, like 0; 1; 2 or wrong; partly; right, or write 1 to 5."


class _RowError(ValueError):
    """With the word for the column at fault, and the cause."""


def take_graded(columns: Columns) -> dict[str, Column]:
    """A column of 1s and 0s headed max or unit is a skill, and one of single words headed categories holds topics."""
    found = {word: column for word in COLUMNS if (column := columns.find(word))}
    words: list[str] = []
    if "categories" in found and any(map(_lists_outcomes, found["categories"].cells)):
        words += [*OF_CATEGORIES, "better", "distributions"]
    ends = [text for word in ("min", "max") if word in found for text in found[word].cells]
    worded = "better" in found and any(found["better"].cells) and not mostly_flags(found["better"].cells)
    if (worded and ends) or ({"min", "max"} <= found.keys() and not all(map(cells.is_flag, ends))):
        words += [*OF_A_SCORE, "distributions"]
    return {word: columns.use(column) for word, column in found.items() if word in words}


def fill_graded(
    items: Parts, table: Table, taken: dict[str, Column], ids: Sequence[str | None], report: Report
) -> None:
    readers: dict[str, Callable[[str], object]] = {
        "categories": _categories,
        "category_labels": lambda text: list(map(literals.line, literals.entries(text))),
        "better": partial(_one_of, _BETTER, "higher or lower"),
        "norms": partial(_one_of, _NORMS, "raw, age, education, or age and education"),
        "unit": literals.line,
        "whole": cells.flag,
        "distributions": literals.data,
    }
    read = {}
    for word, column in taken.items():
        number = partial(cells.number, decimal_commas=table.decimal_commas)
        read[word] = table.read(column, partial(_unless_missing, readers.get(word, number)))
    responses = []
    for index in range(len(ids)):
        given = {word: values[index] for word, values in read.items() if values[index] is not None}
        try:
            responses.append(_of_categories(given) if "categories" in given else _of_a_score(given))
        except _RowError as error:
            word, cause = error.args
            raise table.fault(taken.get(word) or next(iter(taken.values())), index, cause) from None
    items.fill("response", table, next(iter(taken.values())), ids, responses)
    scores = [(item, own) for item, own in zip(ids, responses, strict=True) if item and own and own["type"] == "score"]
    report.note_about("Scores with no norms stated, taken as raw", [item for item, own in scores if "norms" not in own])
    for _, own in scores:
        own.setdefault("norms", "raw")


def _of_categories(given: dict[str, Any]) -> dict[str, Any]:
    values, labels = given["categories"], given.get("category_labels")
    for word in (word for word in OF_A_SCORE if word != "better" and given.get(word, False) is not False):
        raise _RowError(word, "an item has categories or a score, not both. Empty this cell, or the categories.")
    if labels and len(labels) != len(values):
        raise _RowError(
            "category_labels", f"give a label for each of the {len(values)} categories, with semicolons between."
        )
    order = list(range(len(values)))
    if "better" in given and not any(isinstance(value, str) for value in values):
        order.sort(key=values.__getitem__, reverse=given["better"] == "lower")
    elif given.get("better") == "lower":
        raise _RowError("better", "categories in words are listed from worst to best. Do that, and empty this cell.")
    response = {"type": "categories", "values": [values[place] for place in order]}
    if "distributions" in given:
        if order != sorted(order):
            raise _RowError("categories", "beside distributions, list the categories from worst to best.")
        response["distributions"] = given["distributions"]
    return response | ({"labels": [labels[place] for place in order]} if labels else {})


def _of_a_score(given: dict[str, Any]) -> dict[str, Any] | None:
    """A row that says no more than 0 to 1 is of an item that is right or wrong."""
    if "category_labels" in given:
        raise _RowError("categories", f"the categories of these labels are missing. {_EXAMPLES}")
    said = {word for word, value in given.items() if value is not False}
    if said <= {"min", "max"} and (given.get("min", 0), given.get("max", 1)) == (0, 1):
        return None
    for word in (word for word in ("min", "max", "better") if word not in given):
        raise _RowError(word, f"a score needs its min, its max and better (higher or lower), and {word} is missing.")
    if given["min"] >= given["max"]:
        raise _RowError("max", "the max must be above the min. For a score that falls, write lower under better.")
    response = {"type": "score"} | {word: value for word, value in given.items() if word not in NORMALS}
    if said & set(NORMALS):
        if not said >= set(NORMALS) or "distributions" in said:
            raise _RowError(min(said & set(NORMALS)), "give a mean and an sd for both lacks and has, or none of them.")
        response["distributions"] = {
            side: {figure: given[f"{side}_{figure}"] for figure in ("mean", "sd")} for side in ("lacks", "has")
        }
    return response


def _lists_outcomes(text: str) -> bool:
    return len(literals.entries(text, commas=True)) > 1 or (bool(re.match(r"-?\d", text)) and text not in ("0", "1"))


def _categories(text: str) -> list[float | str]:
    if ends := _RANGE.fullmatch(text):
        first, last = map(int, ends.groups())
        return list(range(first, last + 1) if first < last else range(first, last - 1, -1))
    if len(entries := literals.entries(text, commas=True)) < 2:
        cause = "is a date, perhaps made from 1-5" if cells.is_date(text) else "does not say which the categories are"
        raise cells.CellError(f"{cells.quoted(text)} {cause}. {_EXAMPLES}")
    return list(map(category, entries))


def category(text: str) -> float | str:
    """A number if it is plainly written as one."""
    if not re.fullmatch(r"-?(0|[1-9][0-9]{0,308})([.,][0-9]+)?", text):
        return literals.line(text)
    return int(text) if text.lstrip("-").isdigit() else float(text.replace(",", "."))


def _one_of(known: dict[str, str], worded: str, text: str) -> str:
    if (word := gist(re.sub(r"(?i) is better$", "", text).replace("&", "and").replace("+", "and"))) not in known:
        raise cells.CellError(f"{cells.quoted(text)} is not {worded}.")
    return known[word]


def _unless_missing(reader: Callable[[str], object], text: str) -> Any:
    return None if cells.is_missing(text) else reader(text)
