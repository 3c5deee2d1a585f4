"""Drafts."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record, now


class Draft(Record):
    """An instrument that can still change. Publishing or discarding deletes the row, so nothing may refer to it.

    `revision` counts the saves: whoever raises it has the right to replace the document. `editors` holds, for the
    name of each person or key that has saved, the last revision that they made. `previous_id` is the instrument
    whose next version this will be.
    """

    __tablename__ = "drafts"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    author_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    previous_id: Mapped[str | None] = mapped_column(ForeignKey("instruments.id"))
    title: Mapped[str]
    kind: Mapped[str]
    revision: Mapped[int]
    editors: Mapped[dict[str, Any]]
    changed_at: Mapped[datetime] = mapped_column(default=now)
    document: Mapped[dict[str, Any]] = mapped_column(deferred=True, deferred_raiseload=True)

    @property
    def changed_by(self) -> str:
        return max(self.editors, key=self.editors.__getitem__)

    def editors_since(self, revision: int) -> list[str]:
        return [name for name, last in self.editors.items() if last > revision] or [self.changed_by]
