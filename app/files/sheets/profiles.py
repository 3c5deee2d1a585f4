"""Tables with a row for each state that a learner can be in."""

from collections.abc import Sequence
from typing import Any

from app.errors import InvalidError
from app.files.sheets.headings import Columns, means, mostly_flags
from app.files.sheets.parts import Parts, refuse_totals
from app.files.sheets.q_matrix import ticks
from app.files.sheets.report import Report
from app.files.tables import Column, Table

MAX_ITEMS = 200


def read_structure(table: Table, skills: Parts, report: Report) -> tuple[list[str], list[dict[str, Any]]]:
    """The skills that a knowledge structure's columns stand for, and its states as a prior."""
    columns = Columns(table)
    weights = columns.take("weight")
    if names := columns.take("state", "id"):
        refuse_totals(table, names, "a state")
    ticked = [
        column
        for column in columns.rest
        if column.heading and (mostly_flags(column.cells) or not (any(column.cells) or means(column.heading, "remark")))
    ]
    if len(ticked) > MAX_ITEMS:
        raise InvalidError(f"{table.source}: a knowledge structure has at most {MAX_ITEMS} items, not {len(ticked):,}.")
    solved = {skills.add(column.heading): ticks(table, columns.use(column), "an item") for column in ticked}
    states = [[skill for skill in solved if solved[skill][row]] for row in range(len(table.rows))]
    report.leave_rest(columns, "It is not a column of 1s and 0s.")
    if not weights:
        report.note(f"{table.source}: there is no column of priors, so the states are equally likely.")
    return list(solved), _prior(table, states, weights, report)


def read_profiles(table: Table, skills: Parts, report: Report) -> list[dict[str, Any]]:
    columns = Columns(table)
    states = table.read(columns.need("mastered"), lambda text: skills.several(text, skills.find))
    prior = _prior(table, states, columns.need("weight"), report)
    report.leave_rest(columns)
    return prior


def _prior(table: Table, states: Sequence[list[str]], column: Column | None, report: Report) -> list[dict[str, Any]]:
    weights: list[float | None] = report.weights(table, column) if column else [1.0 for _ in states]
    if column and None in weights:
        raise table.fault(column, weights.index(None), "the prior is missing. Give one to every state.")
    first: dict[frozenset[str], int] = {}
    prior = []
    for row, state, weight in zip(table.rows, states, weights, strict=True):
        if (earlier := first.setdefault(frozenset(state), row)) == row:
            prior.append({"state": state, "probability": weight})
        elif column:
            raise InvalidError(f"{table.source}, row {row}: row {earlier} has the same state. Keep one of them.")
        else:
            report.leave_out(f"{table.source}, row {row}", f"Row {earlier} has the same state.")
    return prior
