"""A table of items, the skills that each needs, and its guess and slip."""

from functools import partial
from pathlib import PureWindowsPath

from app.errors import InvalidError
from app.files import cells
from app.files.tables import Column, read_table

_REQUIRED = ("item", "guess", "slip")
_NOT_SKILLS = (*_REQUIRED, "cost", "")
_REMARKS = ("note", "remark", "comment", "description", "question", "text")


def read_skills(name: str, content: bytes, *, as_written: bool = False) -> dict[str, object]:
    """The instrument document of kind `skills`, not yet validated.

    Every named column other than `item`, `guess`, `slip` and `cost` is a skill, except for remarks under a
    heading such as `notes`. See `cells.probability` for `as_written`.
    """
    table = read_table(name, content, required=["item"], expected=_REQUIRED)
    skills = [column for key, column in table.columns.items() if _is_skill(key, column)]
    if not skills:
        raise InvalidError(f"{table.source}: there is no skill. Add a column of 1s and 0s for each skill.")

    probability = partial(cells.probability, as_written=as_written)
    ids = table.read(table.columns["item"], _item_id)
    needs = {column.heading: table.read(column, _needs_skill) for column in skills}
    items: list[dict[str, object]] = [
        {
            "id": item,
            "skills": [skill for skill, needed in needs.items() if needed[index]],
        }
        for index, item in enumerate(ids)
    ]
    for field in ("guess", "slip"):
        if field in table.columns:
            chances = table.read(
                table.columns[field], lambda text: None if cells.is_missing(text) else probability(text)
            )
            for item, chance in zip(items, chances, strict=True):
                if chance is not None:
                    item[field] = chance
    if "cost" in table.columns:
        for item, cost in zip(items, table.numbers(table.columns["cost"]), strict=True):
            if cost is not None:
                item["cost"] = cost
    return {
        "format": 1,
        "kind": "skills",
        "title": PureWindowsPath(name).stem,  # Knows both kinds of slash.
        "skills": [{"id": skill} for skill in needs],
        "items": items,
    }


def _is_skill(key: str, column: Column) -> bool:
    if key.removesuffix("s") in _REMARKS:  # In a music test, "notes" may be a skill all the same.
        return any(map(cells.is_ticked, column.cells))
    return key not in _NOT_SKILLS


def _item_id(text: str) -> str:
    if item := cells.label(text):
        return item
    raise cells.CellError("the item has no name.")


def _needs_skill(text: str) -> bool:
    try:
        return bool(cells.flag(text))
    except cells.CellError as error:
        raise cells.CellError(f"{error} If this column is not a skill, remove it.") from error
