"""Groups and their subjects."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record


class Group(Record):
    __tablename__ = "groups"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"), index=True)
    name: Mapped[str]
    simulated: Mapped[bool] = mapped_column(default=False)
    archived: Mapped[bool] = mapped_column(default=False)
    """Left out of lists, with its assignments. Nothing else changes."""


class Subject(Record):
    """One person in one group, with a name, the owner's own id for them, or both.

    Someone who has left is not `active`: they can start no test, and their results stay.
    """

    __tablename__ = "subjects"
    __table_args__ = (UniqueConstraint("group_id", "external_id"),)

    group_id: Mapped[str] = mapped_column(ForeignKey("groups.id"))
    external_id: Mapped[str | None]
    name: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)
    extra_percent: Mapped[int] = mapped_column(default=0)
    """Of time, in every assignment."""

    @property
    def label(self) -> str:
        return label_of(self.name, self.external_id)


def label_of(name: str | None, external_id: str | None) -> str:
    """What a subject is called on a page."""
    return name or external_id or ""
