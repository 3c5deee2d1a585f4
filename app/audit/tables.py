"""The audit trail. It holds ids and our own words, and nothing that anybody typed."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record


class Act(Record):
    """`who` is the id of a person, of a key that belongs to nobody, or of a teacher in a learning platform.

    `operation` is a route with its placeholders, or a command. `part_id` is the seat or subject within the thing.
    Viewings that count as one have the same `once`.
    """

    __tablename__ = "audit_trail"
    __table_args__ = (Index(None, "workspace_id", "id"), Index(None, "who", "id"))

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"))
    who: Mapped[str | None]
    via: Mapped[str]
    action: Mapped[str]
    operation: Mapped[str]
    thing: Mapped[str]
    thing_id: Mapped[str | None] = mapped_column(index=True)
    part_id: Mapped[str | None] = mapped_column(index=True)
    once: Mapped[str | None] = mapped_column(unique=True)
