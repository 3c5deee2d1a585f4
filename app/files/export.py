"""An instrument document as a workbook, in the tables that `app.files.sheets` reads."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from app.errors import InvalidError
from app.files import cells
from app.files.literals import JSON, data_cell, exact, line_cell, list_cell, prose_cell
from app.files.sheets import graded
from app.files.sheets.answer_keys import readings
from app.files.sheets.networks import OTHERS
from app.files.sheets.parts import MORE, is_total
from app.files.sheets.settings import AS_WRITTEN, DEFAULTS, NOTHING, SETTINGS
from app.files.workbook_writing import Cell, Rows, write_workbook
from app.questions.schema import QUESTION

Part = Mapping[str, Any]
Record = dict[str, Cell]

_QUESTION_COLUMNS = (
    "question",
    "type",
    *ascii_uppercase,
    "key",
    "tolerance",
    "simplest",
    "case_sensitive",
    "choice_ids",
)
_TERMS = ("cost", "repeatable", "pilot", "excludes")
_ITEM_ENDS = (*graded.COLUMNS, *_TERMS, *_QUESTION_COLUMNS)
_ELSEWHERE = ("id", "question", "response", "probabilities", "links", "factors", "distributions", "default")
"""The fields of parts that are written in other ways than in a column of their name."""
_TABLES = ("format", "items", "skills", "prior", "states", "conditions", "factors")


def as_workbook(document: dict[str, Any]) -> bytes:
    """An .xlsx file that imports back as the same document, which must be valid."""
    if document["kind"] == "pooling":
        raise InvalidError("A batch of specimens cannot be written as a workbook. Write it as a JSON document.")
    return write_workbook(as_sheets(document | {AS_WRITTEN: True}))


def as_sheets(document: Part) -> dict[str, Rows]:
    items = document.get("items", ())
    sheets = {"network": _network, "poset": _poset, "skills": _skills}[document["kind"]](document, items)
    images: list[Record] = [
        {"item": line_cell(item["id"].strip()), "image": prose_cell(name), "data": data}
        for item in items
        for name, data in (item.get("question") or {}).get("images", {}).items()
    ]
    others = {name: value for name, value in document.items() if name not in (*SETTINGS, "strategy", *_TABLES)}
    settings = [
        record
        for name in (*SETTINGS, "strategy")
        if document.get(name) is not None
        for record in _setting(name, document[name])
    ]
    settings += [{"setting": MORE, "value": data_cell(others)}] if others else []
    sheets |= {"Images": _rows(images, "item", "image", "data"), "Instrument": _rows(settings, "setting", "value")}
    return {name: rows for name, rows in sheets.items() if len(rows) > 1}


def _skills(document: Part, items: Sequence[Part]) -> dict[str, Rows]:
    records = _records(items, "item", "skills", "model", "guess", "slip", *_TERMS)
    for record, item in zip(records, items, strict=True):
        record |= {f"P({pattern})": chance for pattern, chance in (item.get("probabilities") or {}).items()}
    patterns = {heading for record in records for heading in record if heading.startswith("P(")}
    ordered = sorted(patterns, key=lambda heading: (len(heading), heading[::-1]))
    skills = _records(document["skills"], "skill", "name", "prerequisites", "prior", "description", "levels")
    profiles: list[Record] = [
        {"mastered": _cell("state", profile["state"]), "weight": profile["probability"]}
        for profile in document.get("prior") or ()
    ]
    return {
        "Items": _rows(records, "item", "skills", "guess", "slip", optional=("model", *ordered, *_ITEM_ENDS)),
        "Skills": _rows(skills, "skill", "name", "prerequisites", "prior", "description", optional=["levels"]),
        "Prior": _rows(profiles, "mastered", "weight"),
    }


def _poset(document: Part, items: Sequence[Part]) -> dict[str, Rows]:
    states = _records(document["states"], "state", "name", "covers", "prior", "description")
    records = _records(items, "item", "state", "guess", "slip", *_TERMS)
    return {
        "Items": _rows(records, "item", "state", "guess", "slip", optional=_ITEM_ENDS),
        "States": _rows(states, "state", "name", "covers", "prior", "description"),
    }


def _network(document: Part, items: Sequence[Part]) -> dict[str, Rows]:
    conditions = ("condition", "name", "prior", "cant_miss", "description")
    findings = ("finding", "name", "leak", "cost", "implies", "synonyms", "description")
    terms = ("values", *_TERMS[1:])
    factors = ("factor", "name", "group")
    links: list[Record] = [
        {"condition": _cell("id", condition), "finding": _cell("id", item["id"]), "probability": chance}
        for item in items
        for condition, chance in item.get("links", {}).items()
    ]
    links += (
        {"condition": condition, "finding": _cell("id", item["id"]), "value": line_cell(value), "probability": chance}
        for item in items
        for condition, chances in _distributions(item)
        for value, chance in chances.items()
    )
    risks: list[Record] = [
        {"condition": _cell("id", condition["id"]), "factor": _cell("id", factor), "relative_odds": odds}
        for condition in document["conditions"]
        for factor, odds in condition.get("factors", {}).items()
    ]
    described = _records(items, *findings, *terms)
    return {
        "Links": _rows(links, "condition", "finding", "probability", optional=["value"]),
        "Conditions": _rows(_records(document["conditions"], *conditions), *conditions),
        "Findings": _rows(described, *findings, optional=(*terms, *_QUESTION_COLUMNS)),
        "Factors": _rows(_records(document.get("factors", ()), *factors), *factors),
        "Risk factors": _rows(risks, "condition", "factor", "relative_odds"),
    }


def _rows(records: Sequence[Record], *headings: str, optional: Iterable[str] = ()) -> Rows:
    """An `optional` column appears only if it holds something."""
    used = {heading for record in records for heading, cell in record.items() if cell not in (None, "")}
    shown = [*headings, *(heading for heading in (*optional, MORE) if heading in used)]
    return [shown, *([record.get(heading) for heading in shown] for record in records)]


def _records(parts: Iterable[Part], noun: str, *fields: str) -> list[Record]:
    records, seen = [], set()
    for part in parts:
        name = part["id"].strip()
        mistakable = cells.key(name) in seen or is_total(name)
        seen.add(cells.key(name))
        record: Record = {noun: exact(name) if mistakable else line_cell(name)}
        record |= {field: _cell(field, part.get(field)) for field in fields} | _question(part) | _response(part)
        others = {field: value for field, value in part.items() if field not in (*fields, *_ELSEWHERE)}
        others |= {"distributions": part["distributions"]} if _has_an_empty_distribution(part) else {}
        records.append(record | {MORE: data_cell(others) if others else None})
    return records


def _cell(field: str, value: Any) -> Cell:
    match value:
        case None | "" | False:
            return None
        case True:
            return "yes"
        case "*":  # In a table of links, it would stand for all conditions.
            return exact(value)
        case str():
            return prose_cell(value) if field == "description" else line_cell(value.strip())
        case list() | tuple():
            entries = [entry.strip() for entry in value]
            repeats = len(set(entries)) < len(entries)
            return "; ".join(exact(entry, escaping=",;|") for entry in entries) if repeats else list_cell(entries)
        case _:
            return float(value)


def _has_an_empty_distribution(finding: Part) -> bool:
    """Which no row of links could state."""
    return not all(finding.get("distributions", {}).values())


def _distributions(finding: Part) -> Iterator[tuple[Cell, Mapping[str, float]]]:
    if not _has_an_empty_distribution(finding):
        yield from ((_cell("id", condition), own) for condition, own in finding.get("distributions", {}).items())
    yield OTHERS, finding.get("default", {})


def _response(item: Part) -> Record:
    if not (response := item.get("response")):
        return {}
    record = {word: _cell(word, response[word]) for word in graded.OF_A_SCORE if word in response}
    if response["type"] == "categories":
        record["categories"] = "; ".join(map(_category, response["values"]))
        record["category_labels"] = _cell("labels", response.get("labels"))
    sides = response.get("distributions") or {}
    normals = {f"{side}_{word}": own[word] for side, own in sides.items() if "mean" in own for word in own}
    if normals.keys() == set(graded.NORMALS):
        return record | normals
    return record | {"distributions": data_cell(sides) if sides else None}


def _category(value: float | str) -> str:
    if not isinstance(value, str):
        return f"{Decimal(repr(value)):f}"
    return list_cell([value]) if graded.category(value) == value else exact(value, escaping=",;|")


def _question(item: Part) -> Record:
    if not item.get("question"):
        return {}
    question = QUESTION.validate_python(item["question"]).model_dump()
    record: Record = {"question": prose_cell(question["text"]), "type": question["type"]}
    record |= {option: _cell(option, question.get(option)) for option in ("tolerance", "simplest", "case_sensitive")}
    key = question["key"]
    if "choices" not in question:
        return record | {"key": prose_cell(key) if isinstance(key, str) else list_cell(key)}
    ids = [choice["id"] for choice in question["choices"]]
    record |= {
        letter: prose_cell(choice["text"]) for letter, choice in zip(ascii_uppercase, question["choices"], strict=False)
    }
    record["key"] = "; ".join(ascii_uppercase[ids.index(right)] for right in ([key] if isinstance(key, str) else key))
    while "text" in readings(
        str(record["key"]), {place: str(record[ascii_uppercase[place]]) for place in range(len(ids))}
    ):
        record["key"] = f"option {record['key']}"  # Some choice has a letter for its text.
    return record | ({} if ids == list(ascii_lowercase[: len(ids)]) else {"choice_ids": list_cell(ids)})


def _setting(name: str, value: Any) -> Iterator[Record]:
    of_strategy = name.startswith("strategy")
    if of_strategy and isinstance(value, dict) and value and all(re.fullmatch("[a-z_]+", field) for field in value):
        for field, inner in value.items():
            yield from _setting(f"{name}.{field}", inner)
    elif of_strategy and (value is None or value == {}):
        yield {"setting": name, "value": NOTHING if value is None else DEFAULTS}
    elif isinstance(value, dict | list) or (of_strategy and isinstance(value, bool)):
        yield {"setting": name, "value": JSON + data_cell(value)}
    elif value in (NOTHING, DEFAULTS):
        yield {"setting": name, "value": exact(value)}
    else:
        yield {"setting": name, "value": "no" if value is False else _cell(name, value)}
