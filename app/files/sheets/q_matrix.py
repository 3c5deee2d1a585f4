"""The columns that say which skills each item needs."""

import re

from app.files import cells, literals
from app.files.sheets.headings import Columns, gist, means, mostly_flags
from app.files.sheets.levels import Skills
from app.files.sheets.parts import Parts, is_total
from app.files.sheets.report import Report
from app.files.tables import Column, Table


def read_needs(columns: Columns, skills: Skills, report: Report) -> list[list[str]] | None:
    """Each row's skills, from columns that list them or from a column of 0, 1 and higher levels for each; or None."""
    lists = [column for column in columns.rest if _lists_skills(column, skills)]
    ticked = [] if lists else [column for column in columns.rest if _is_skill(column) or _has_levels(column, skills)]
    if not lists and not ticked:
        lists = list(columns.all("topic"))[:1]
    table = columns.table
    if lists:
        read = [table.read(columns.use(column), lambda text: skills.several(text, skills.add)) for column in lists]
        return [list(dict.fromkeys(skill for entries in row for skill in entries)) for row in zip(*read, strict=True)]
    # One 2 in a whole matrix of 0 and 1 is more likely a slip than a level.
    graded = sum(_level(text) > 1 for column in ticked for text in column.cells) > 1
    wanted = [_wanted(table, columns.use(column), skills, report, graded) for column in ticked]
    return [list(dict.fromkeys(filter(None, row))) for row in zip(*wanted, strict=True)] if wanted else None


def _wanted(table: Table, column: Column, skills: Skills, report: Report, graded: bool) -> list[str | None]:
    """For each row, the column's skill or one of its levels, if the item needs it."""
    skill = skills.add(column.heading)
    if graded and skill in skills.by_id and not skills.levels(skill) and (count := _numbered_levels(column)):
        skills.set_levels(skill, [str(level + 1) for level in range(count)])
        report.note(f"{table.source}, {column.place}: the numbers 1 to {count} were taken as levels of this skill.")
    if skill not in skills.by_id or not (steps := skills.steps(skill)):
        return [skill if tick else None for tick in ticks(table, column, "a skill")]
    named = {cells.key(level): step for level, step in zip(skills.levels(skill), steps, strict=True)}

    def step(text: str) -> str | None:
        if cells.key(text) in named:
            return named[cells.key(text)]
        if cells.is_flag(text):
            return steps[0] if cells.flag(text) else None
        if not 0 < (level := _level(text)) <= len(steps):
            raise cells.CellError(f"{cells.quoted(text)} is not 0 or a level of this skill, from 1 to {len(steps)}.")
        return steps[level - 1]

    return table.read(column, step)


def _level(text: str) -> int:
    """0 for anything but a number from 1 to 9."""
    return int(text[0]) if re.fullmatch(r"[1-9]([.,]0+)?", text) else 0


def _numbered_levels(column: Column) -> int:
    """How many levels the entries 1, 2, … stand for. With a gap, as before a stray 9, they stand for none."""
    levels = {1 if cells.is_ticked(text) else _level(text) for text in set(column.cells)} - {0}
    return len(levels) if len(levels) > 1 and max(levels) == len(levels) else 0


def _has_levels(column: Column, skills: Skills) -> bool:
    if (skill := skills.get(column.heading)) and skill in skills.by_id and skills.levels(skill):
        return True
    named = column.heading and not (is_total(column.heading) or means(column.heading, "statistic"))
    texts = set(column.cells)
    return bool(
        named
        and _numbered_levels(column)
        and any(cells.is_flag(text) and not cells.flag(text) for text in texts)
        and all(cells.is_flag(text) or _level(text) for text in texts)
    )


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
