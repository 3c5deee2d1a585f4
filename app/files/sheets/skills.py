"""An instrument of skills, or a poset, from its tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from app.errors import InvalidError, listing
from app.files import cells
from app.files.sheets.headings import Columns, mostly_flags
from app.files.sheets.items import read_images, read_items
from app.files.sheets.levels import Skills
from app.files.sheets.parts import Parts
from app.files.sheets.profiles import read_profiles, read_structure
from app.files.sheets.recognition import Role
from app.files.sheets.report import Report
from app.files.tables import Table

ONE_SKILL = "overall"

Tables = Mapping[Role, Sequence[Table]]


def read_skills(tables: Tables, bank: Mapping[str, Any], report: Report) -> dict[str, Any]:
    """The fields `skills`, `items` and `prior`. The tables add to the document of a `bank`, if that is not empty."""
    skills, items = Skills(), Parts("item", bank.get("items", ()))
    described = [_describe(Columns(table), skills, report) for table in tables[Role.SKILLS]]
    declared = set(skills.by_id)
    if len(priors := [*tables[Role.STRUCTURE], *tables[Role.PROFILES]]) > 1:
        raise InvalidError(f"{listing(table.source for table in priors)} each list the states. Give one of them.")

    fields: dict[str, Any] = {}
    if tables[Role.STRUCTURE]:
        fields["prior"] = _read_with_structure(tables, items, skills, report)
    else:
        read_items(tables[Role.ITEMS], items, skills, report)
    _keep_categories(bank, items, skills)
    if any(len(table.columns) > 2 for table in tables[Role.SKILLS]):  # A table of pairs need not have them all.
        report.note_about("Not in the table of skills", [skill for skill in skills.by_id if skill not in declared])
    for columns, ids in described:
        if column := columns.take("prerequisite", "before"):
            below = columns.table.read(column, lambda text: skills.several(text, skills.find))
            skills.extend("prerequisites", ids, below)
        report.leave_rest(columns)
    for table in tables[Role.PROFILES]:
        fields["prior"] = read_profiles(table, skills, report)
    for table in tables[Role.IMAGES]:
        read_images(table, items, report)

    if not skills.by_id and any("question" in item for item in items.listed):
        report.note(f'No table gives skills, so all questions test one, "{skills.add(ONE_SKILL)}".')
        for item in items.listed:
            item["skills"] = [ONE_SKILL]
    for item in items.listed:
        item.setdefault("skills", [])
    for parts, field in [
        (items.listed, "skills"),
        (skills.listed, "prerequisites"),
        (fields.get("prior", ()), "state"),
    ]:
        skills.lowest_where_unsaid(parts, field)
    if any("question" in item for item in items.listed):
        report.note_about("Items with no question", [item["id"] for item in items.listed if "question" not in item])
    report.note_about("Items with no skill", [item["id"] for item in items.listed if not item["skills"]])
    return {"skills": skills.listed, "items": items.listed} | fields


def read_poset(tables: Tables, report: Report) -> dict[str, Any]:
    """The fields `states` and `items`."""
    states, items = Parts("state"), Parts("item")
    for table in tables[Role.STATES]:
        columns = Columns(table)
        ids = table.read(columns.need("state"), states.add)
        states.describe(columns, ids)
        if column := columns.take("covers"):
            states.extend("covers", ids, table.read(column, lambda text: states.several(text, states.find)))
        if column := columns.take("weight"):
            states.fill("prior", table, column, ids, report.weights(table, column))
        report.leave_rest(columns)
    read_items(tables[Role.ITEMS], items, states, report)
    for table in tables[Role.IMAGES]:
        read_images(table, items, report)
    return {"states": states.listed, "items": items.listed}


def _describe(columns: Columns, skills: Skills, report: Report) -> tuple[Columns, list[str]]:
    """All but the prerequisites, which may name skills that only a Q-matrix has."""
    table, names = columns.table, columns.need("skill", "after", "id")
    if (
        len(columns.rest) > 1
        and all(mostly_flags(column.cells) for column in columns.rest)
        and not columns.find("prior")
        and not columns.find("name")
    ):
        raise InvalidError(
            f"{table.source}: it has a row of 1s and 0s for each skill. For a Q-matrix, swap the rows and columns. "
            "For prerequisites, list each skill's in a column headed prerequisites."
        )
    ids = table.read(names, skills.add)
    skills.describe(columns, ids)
    if column := columns.take("prior"):
        skills.fill("prior", table, column, ids, report.chances(table, column))
    skills.read_levels(columns, ids)
    return columns, ids


def _read_with_structure(tables: Tables, items: Parts, skills: Parts, report: Report) -> list[dict[str, Any]]:
    """Each column is an item with a skill of its own, unless a Q-matrix has the columns as its skills."""
    [table] = tables[Role.STRUCTURE]
    listed, prior = read_structure(table, skills, report)
    headings = {cells.key(skill) for skill in listed}
    of_skills = any(
        headings.intersection(other.columns)
        or any(headings.intersection(map(cells.key, column.cells)) for column in Columns(other).all("skill"))
        for other in tables[Role.ITEMS]
    )
    known = len(skills.by_id)
    if not of_skills:
        if not items.by_id:
            for skill in listed:
                items.add(skill)
        for item in items.listed:
            item["skills"] = list(filter(None, [skills.get(item["id"])]))
        report.note(f"{table.source}: each item is a skill of its own, and only the states listed are possible.")
    read_items(tables[Role.ITEMS], items, skills, report)
    if others := list(skills.by_id)[known:]:
        raise InvalidError(
            f"{table.source} lists the possible states, but has no column for the skills {listing(others, 4)} of "
            f"{listing(other.source for other in tables[Role.ITEMS])}. Give the structure or the Q-matrix."
        )
    return prior


def _keep_categories(bank: Mapping[str, Any], items: Parts, skills: Parts) -> None:
    """A bank's categories remain skills for the questions to which no Q-matrix has given others."""
    categories = {skill["id"]: skill for skill in bank.get("skills", ())}
    for item in items.listed:
        if kept := [skill for skill in item.get("skills", ()) if skill in categories and skill not in skills.by_id]:
            for skill in kept:
                name = skills.add(skill)
                skills.by_id[name] = categories[skill] | skills.by_id[name]
            item["skills"] = list(dict.fromkeys(map(skills.add, item["skills"])))
