"""The columns that say which skills each item needs."""

import re

from app.files import cells, literals
from app.files.sheets.headings import Columns, gist, means, mostly_flags
from app.files.sheets.parts import Parts, is_total
from app.files.tables import Column, Table


def read_needs(columns: Columns, skills: Parts) -> list[list[str]] | None:
    """Each row's skills, from columns that list them or from a 0/1 column for each. None if there are neither."""
    lists = [column for column in columns.rest if _lists_skills(column, skills)]
    ticked = [] if lists else [column for column in columns.rest if _is_skill(column)]
    if not lists and not ticked:
        lists = list(columns.all("topic"))[:1]
    table = columns.table
    if lists:
        read = [table.read(columns.use(column), lambda text: skills.several(text, skills.add)) for column in lists]
        return [list(dict.fromkeys(skill for entries in row for skill in entries)) for row in zip(*read, strict=True)]
    needs = {skills.add(column.heading): ticks(table, columns.use(column), "a skill") for column in ticked}
    return [[skill for skill in needs if needs[skill][row]] for row in range(len(table.rows))] if needs else None


def ticks(table: Table, column: Column, noun: str) -> list[bool]:
    def ticked(text: str) -> bool:
        try:
            return bool(cells.flag(text))
        except cells.CellError as error:
            raise cells.CellError(f"{error} If this column is not {noun}, remove it.") from error

    return table.read(column, ticked)


def _lists_skills(column: Column, skills: Parts) -> bool:
    """A column headed "skill" or "skill 2" may also be the 0/1 column of a skill that has no better name."""
    filled = set(column.cells) - {""}
    if means(column.heading, "skill"):
        return not filled or not filled <= {"0", "1"} or bool(skills.get(min(filled)))
    numbered = means(re.sub(r"\d+$", "", gist(column.heading)), "skill")
    return (
        numbered
        and any(not cells.is_flag(text) and not literals.line(text).isdigit() for text in filled)
        and not mostly_flags(column.cells)
    )


def _is_skill(column: Column) -> bool:
    if (
        not column.heading
        or is_total(column.heading)
        or (means(column.heading, "statistic") and "0" not in column.cells)
    ):
        return False
    if means(column.heading, "remark") or means(column.heading, "statistic"):  # In music, "notes" may be a skill.
        return all(map(cells.is_flag, column.cells)) and any(map(cells.is_ticked, column.cells))
    return mostly_flags(column.cells)
