"""Skills that have ordered levels, which everything else names as `skill:level`."""

from collections.abc import Iterable, Sequence
from typing import Any

from app.files import cells, literals
from app.files.sheets.headings import Columns
from app.files.sheets.parts import Parts


class Skills(Parts):
    """Knows each level by its name too."""

    def __init__(self) -> None:
        super().__init__("skill")
        self._steps: dict[str, str] = {}
        self._loose_steps: dict[str, str] = {}

    def levels(self, skill: str) -> list[str]:
        return list(self.by_id[skill].get("levels", ()))

    def steps(self, skill: str) -> list[str]:
        return [f"{skill}:{level}" for level in self.levels(skill)]

    def set_levels(self, skill: str, levels: list[str]) -> None:
        self.by_id[skill]["levels"] = levels
        self._steps |= dict.fromkeys(self.steps(skill), skill)
        self._loose_steps |= {cells.key(step): step for step in self.steps(skill)}

    def read_levels(self, columns: Columns, ids: Sequence[str]) -> None:
        """A column headed level, with one word or number for each skill, says something else."""
        if not (column := columns.find("levels")):
            return
        listed = columns.table.read(column, literals.names)
        if any(len(levels) > 1 for levels in listed):
            self.fill("levels", columns.table, columns.use(column), ids, [levels or None for levels in listed])
            for skill in filter(self.levels, ids):
                self.set_levels(skill, self.levels(skill))

    def get(self, text: str) -> str | None:
        if (name := literals.line(text)) in self._steps:
            return name
        return super().get(text) or (None if literals.is_exact(text) else self._loose_steps.get(cells.key(name)))

    def add(self, text: str) -> str:
        if (name := self.get(text)) in self._steps:
            return name
        skill, colon, level = text.rpartition(":")
        if (
            colon
            and not name
            and not literals.is_exact(text)
            and self.by_id.get(super().get(skill) or "", {}).get("levels")
        ):
            raise cells.CellError(f"the skill {skill} has no level {cells.quoted(level.strip())}. Check its spelling.")
        return super().add(text)

    def lowest_where_unsaid(self, parts: Iterable[dict[str, Any]], field: str) -> None:
        """A skill that is named without a level is wanted at its lowest."""
        for part in parts:
            if field in part:
                names = (name if name in self._steps else (self.steps(name) or [name])[0] for name in part[field])
                part[field] = list(dict.fromkeys(names))
