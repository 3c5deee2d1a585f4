"""The columns that hold questions, their choices and their keys."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from pydantic import ValidationError

from app.files import cells, literals
from app.files.sheets import answer_keys
from app.files.sheets.headings import Columns, gist
from app.files.sheets.report import Report
from app.files.tables import Column
from app.questions.numbers import parse_number
from app.questions.schema import MAX_CHOICES, QUESTION
from app.wording import counted, faults

_TYPE_SPELLINGS = {
    "choice": "choice, single, single choice, mc, mcq, multichoice, multiple choice",
    "multiple": "multiple, multiple answer, multiple response, multiple select, multi select, checkbox, ma, mr",
    "true/false": "true/false, true false, true or false, tf, t/f, boolean",
    "number": "number, numeric, numerical, num",
    "text": "text, short, short answer, short text, sa, fill in the blank, fib",
}
_TYPES = {gist(spelling): kind for kind, spellings in _TYPE_SPELLINGS.items() for spelling in spellings.split(",")}
_OPTIONS = {"tolerance": "number", "simplest": "number", "case_sensitive": "text"}
_CHOICE = re.compile(r"(?:choice|option|answer|alternative)?\(?([a-z])\)?|(?:choice|option|alternative|answer)(\d\d?)")
_WRONG = re.compile(r"(?:wrong|incorrect|distractor|distracter)(?:answer|choice|option)?\d{0,2}")
_ID = re.compile(r"[\w.-]{0,40}( \d+\w?)?")
_TRUTHS = {"t": "True", "true": "True", "1": "True", "f": "False", "false": "False", "0": "False"}
_NO_CHOICE = ("", "NA", "#N/A")


@dataclass(frozen=True)
class _Row:
    fields: Mapping[str, str]
    choices: Mapping[int, str]

    @property
    def readings(self) -> answer_keys.Readings:
        return answer_keys.readings(self.fields["key"], self.choices)


def read_questions(columns: Columns, report: Report) -> list[dict[str, Any] | cells.CellError | None] | None:
    """For each row its question, or what is wrong with it, or None. None if the table is not one of questions."""
    if not columns.find("key") or not (text := _text_column(columns)):
        return None
    fields = {"text": columns.use(text), "key": columns.need("key")}
    fields |= {word: column for word in ("type", "choice_ids", *_OPTIONS) if (column := columns.take(word))}
    choices, table = _choice_columns(columns), columns.table
    rows = [
        _Row(
            {word: column.cells[index] for word, column in fields.items()},
            {place: column.cells[index] for place, column in choices.items() if column.cells[index] not in _NO_CHOICE},
        )
        for index in range(len(table.rows))
    ]
    if not choices and (
        wrong := [columns.use(one) for one in [*columns.rest] if _WRONG.fullmatch(cells.key(one.heading))]
    ):
        rows = [_among(row, [column.cells[index] for column in wrong]) for index, row in enumerate(rows)]
    usual = answer_keys.habits(row.readings for row in rows)
    read: list[dict[str, Any] | cells.CellError | None] = []
    inferred: dict[str, int] = {}
    for row in rows:
        try:
            asked = row.fields["text"] or row.fields["key"] or row.choices
            read.append(question := _question(row, usual, table.decimal_commas) if asked else None)
        except cells.CellError as error:
            read.append(error)
            continue
        if question and cells.is_missing(row.fields.get("type", "")):
            inferred[question["type"]] = inferred.get(question["type"], 0) + 1
    kinds = [f"{counted(count, 'question')} of type {kind}" for kind, count in inferred.items()]
    report.note_about(f"{table.source}: types were inferred from choices and keys", kinds)
    dated = [
        f"row {at}"
        for at, row in zip(table.rows, rows, strict=True)
        if any(map(cells.is_date, [row.fields["key"], *row.choices.values()]))
    ]
    report.note_about(f"{table.source}: check for fractions that the spreadsheet has turned into dates", dated)
    return read


def _among(row: _Row, wrong: list[str]) -> _Row:
    """A right answer with wrong ones beside it. They are sorted, so that its place gives nothing away."""
    right = row.fields["key"]
    texts = sorted({right, *wrong}.difference(_NO_CHOICE), key=lambda text: (text.casefold(), text))[:MAX_CHOICES]
    if len(texts) < 2 or right not in texts:
        return row
    return _Row({**row.fields, "key": f"option {ascii_lowercase[texts.index(right)]}"}, dict(enumerate(texts)))


def _text_column(columns: Columns) -> Column | None:
    """A column headed "question" may hold ids, and one headed "item" the text."""

    def holds_ids(column: Column) -> bool:
        return all(_ID.fullmatch(cell) for cell in column.cells)

    texts = list(columns.all("question"))
    items = [] if texts else [column for column in columns.all("item") if gist(column.heading) == "item"]
    worded = (column for column in (*texts, *items) if not holds_ids(column))
    return next(worded, texts[-1] if texts else None)


def _choice_columns(columns: Columns) -> dict[int, Column]:
    """They run from A or 1 with no gap, so that a lone column X is not taken for one."""
    found: dict[int, Column] = {}
    for column in columns.rest:
        if match := _CHOICE.fullmatch(cells.key(column.heading).replace("-", "").rstrip(".:")):
            found.setdefault(ascii_lowercase.index(match[1]) if match[1] else int(match[2]) - 1, column)
    count = next((place for place in range(MAX_CHOICES) if place not in found), MAX_CHOICES)
    return {place: columns.use(found[place]) for place in range(count)}


def _question(row: _Row, usual: set[str], decimal_commas: bool) -> dict[str, Any]:
    text, key = row.fields["text"], row.fields["key"]
    if not text or not key:
        raise cells.CellError("It has no key." if text else "It has no text.")
    kind = _type(row)
    question: dict[str, Any] = {"type": kind, "text": literals.prose(text)}
    if kind == "true/false" and not row.choices:
        row = _Row({**row.fields, "key": _TRUTHS.get(key.casefold(), key)}, {0: "True", 1: "False"})
    if kind not in ("number", "text"):
        question |= _choices(row, kind, usual)
    elif row.choices:
        raise cells.CellError(f"It has choices, but its type is {kind}.")
    else:
        if kind == "number" and decimal_commas and re.fullmatch(r"\d+\.\d{3}", key):
            cells.number(key, decimal_commas=True)  # Refuses what may be thousands.
        question["key"] = literals.prose(key) if kind == "number" else literals.answers(key)
    for option, suited in _OPTIONS.items():
        written = row.fields.get(option, "")
        value = cells.number(written, decimal_commas=decimal_commas) if option == "tolerance" else cells.flag(written)
        if value and kind != suited:
            raise cells.CellError(f"Only a question of type {suited} can have {option}.")
        if value is not None and kind == suited:
            question[option] = value
    try:
        QUESTION.validate_python(question)
    except ValidationError as error:
        raise cells.CellError(faults(error.errors(), question)) from None
    return question


def _type(row: _Row) -> str:
    written, key = row.fields.get("type", ""), row.fields["key"]
    if not cells.is_missing(written):
        if gist(written) not in _TYPES:
            raise cells.CellError(f"The type {cells.quoted(written)} is not one of {', '.join(_TYPE_SPELLINGS)}.")
        return _TYPES[gist(written)]
    if row.choices:
        return "choice"
    if key.casefold() in ("true", "false"):
        return "true/false"
    try:
        parse_number(key)
    except ValueError:
        # Digits alone, as in 1,500, are meant as a number, and the fault in them should be named.
        return "number" if re.fullmatch(r"\d[\d,. ]*", key) else "text"
    return "number"


def _choices(row: _Row, kind: str, usual: set[str]) -> dict[str, Any]:
    if len(row.choices) < 2:
        raise cells.CellError("It needs at least two choices, in columns headed A, B, C and so on.")
    given = list(map(literals.prose, literals.entries(row.fields.get("choice_ids", ""))))
    if given and len(given) != len(row.choices):
        raise cells.CellError(f"It has {len(row.choices)} choices and {len(given)} choice ids. Empty the cell of ids.")
    ids = dict(zip(row.choices, given or ascii_lowercase, strict=False))
    right = [ids[place] for place in answer_keys.right_places(row.fields["key"], row.readings, usual)]
    several = kind == "multiple" or len(right) > 1
    if several and kind != "multiple" and not cells.is_missing(row.fields.get("type", "")):
        raise cells.CellError("Its key names several choices. Set its type to multiple, or keep one.")
    return {
        "type": "multiple" if several else "choice",
        "choices": [{"id": ids[place], "text": literals.prose(text)} for place, text in row.choices.items()],
        "key": right if several else right[0],
    }
