"""Template workbooks: small examples to overwrite, each with a sheet of instructions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from app.files.export import as_sheets
from app.files.sheets.survey import INSTRUCTIONS
from app.files.workbook_writing import Rows, write_workbook

_SUMS = [
    {"id": "add", "name": "Add without carrying"},
    {"id": "carry", "name": "Carry a ten", "prerequisites": ["add"]},
    {"id": "subtract", "name": "Subtract without borrowing"},
]
_PARAMETERS = (
    "guess is the chance of a right answer without the skills, and slip the chance of a wrong one with them. "
    "Leave them empty if you do not know them: defaults apply until you calibrate on responses."
)
_SKILLS = (
    "Skills is optional. It gives each skill a name for reports, and lists its prerequisites, separated by semicolons."
)


def _skills() -> dict[str, Rows]:
    items: Rows = [
        ["item", "add", "carry", "subtract", "guess", "slip"],
        ["q1", 1, 0, 0, 0.1, 0.1],
        ["q2", 1, 1, 0, 0.05, 0.15],
        ["q3", 0, 0, 1, None, None],
        ["q4", 1, 1, 1, None, None],
    ]
    return {"Items": items} | as_sheets({"kind": "skills", "title": "Sums", "skills": _SUMS})


def _questions() -> dict[str, Rows]:
    def choices(*texts: str) -> list[dict[str, str]]:
        return [{"id": letter, "text": text} for letter, text in zip("abcd", texts, strict=False)]

    asked: list[tuple[list[str], dict[str, Any]]] = [
        (["add"], {"type": "number", "text": "What is $12 + 5$?", "key": "17"}),
        (
            ["add", "carry"],
            {"type": "choice", "text": "What is $27 + 15$?", "choices": choices("32", "42", "312", "41"), "key": "b"},
        ),
        (
            ["subtract"],
            {
                "type": "multiple",
                "text": "Which of these equal 12?",
                "choices": choices("$15 - 3$", "$18 - 5$", "$26 - 14$"),
                "key": ["a", "c"],
            },
        ),
        (["subtract"], {"type": "text", "text": "Write $19 - 8$ as a word.", "key": ["eleven"]}),
    ]
    items = [
        {"id": f"q{number}", "skills": skills, "question": question}
        for number, (skills, question) in enumerate(asked, 1)
    ]
    return as_sheets({"kind": "skills", "title": "Sums", "skills": _SUMS, "items": items})


def _network() -> dict[str, Rows]:
    conditions = [
        {"id": "flat battery", "prior": 0.3, "factors": {"winter": 2}},
        {"id": "empty tank", "prior": 0.1},
        {"id": "fuel leak", "prior": 0.02, "cant_miss": 0.005},
    ]
    findings = [
        {"id": "dim lights", "leak": 0.02, "links": {"flat battery": 0.9}},
        {"id": "low fuel gauge", "leak": 0.05, "links": {"empty tank": 0.95, "fuel leak": 0.6}},
        {"id": "smell of fuel", "cost": 2, "links": {"fuel leak": 0.9}, "synonyms": ["fumes", "smell of petrol"]},
    ]
    factors = [{"id": "winter", "name": "Winter", "group": "Season"}]
    head = {"kind": "network", "title": "The car will not start", "exclusive": False}
    return as_sheets(head | {"conditions": conditions, "items": findings, "factors": factors})


def _structure() -> dict[str, Rows]:
    states: Rows = [
        ["state", "count", "add", "subtract", "prior"],
        ["beginner", 0, 0, 0, 2],
        ["counts", 1, 0, 0, 3],
        ["adds", 1, 1, 0, 2],
        ["subtracts", 1, 0, 1, 1],
        ["all", 1, 1, 1, 2],
    ]
    items: Rows = [["item", "guess", "slip"], ["count", 0.1, 0.05], ["add", 0.05, 0.1], ["subtract", None, None]]
    return {"Structure": states, "Items": items, "Instrument": [["setting", "value"], ["title", "Early number"]]}


def _template(sheets: Callable[[], dict[str, Rows]], instructions: Sequence[str]) -> bytes:
    lines = [
        "How to fill in this workbook",
        "The other sheets hold a small example. Overwrite it, keep the headings, and import the file.",
        *instructions,
        "Instrument holds the title. Before anything is stored, a preview shows what was understood and what was left"
        " out.",
    ]
    return write_workbook({INSTRUCTIONS: [[line] for line in lines]} | sheets())


TEMPLATES: Mapping[str, Callable[[], bytes]] = {
    "skills": partial(
        _template,
        _skills,
        [
            "Items has a row for each item and a column for each skill: 1 if the item needs the skill, else 0.",
            _PARAMETERS,
            _SKILLS,
        ],
    ),
    "questions": partial(
        _template,
        _questions,
        [
            "Items has a row for each question. List the skills that it needs, separated by semicolons.",
            "type is choice, multiple, true/false, number or text. If it is empty, it is inferred from the choices "
            "and the key.",
            "Choices go in the columns A, B, C and so on; add more as needed. The key is the letter of the right one,"
            " or several letters.",
            "For a number, the key is the value, and a column headed tolerance may say how far off an answer can be. "
            "For text, the key lists the accepted answers, separated by semicolons.",
            "Questions and choices are Markdown, with LaTeX formulas between dollar signs.",
            _PARAMETERS,
            _SKILLS,
        ],
    ),
    "network": partial(
        _template,
        _network,
        [
            "Links has a row for each condition and finding, with the chance that the condition causes the finding. "
            "The other sheets are optional.",
            "In Conditions, prior is the chance before any finding is known. Stopping is not advised until a "
            "condition is less likely than its cant_miss.",
            "In Findings, leak is the chance of the finding with no listed cause, and implies lists broader findings.",
            "Factors are context, such as age. Risk factors says what each multiplies a condition's odds by.",
            "In Instrument, set exclusive to yes if there is always exactly one condition.",
        ],
    ),
    "structure": partial(
        _template,
        _structure,
        [
            "Structure has a row for each state that a learner can be in and a column for each item: 1 if the item "
            "can be solved in that state, else 0.",
            "prior is optional, and says how common each state is. Counts and percentages both serve.",
            f"Items is optional. {_PARAMETERS}",
        ],
    ),
}
