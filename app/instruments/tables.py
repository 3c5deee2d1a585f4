"""Published instruments."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record


class Published(Record):
    """Never changes. The columns beside `document` are taken from it, so that a list needs to load none.

    A version follows the one that its draft was made from. That one is then superseded, but can still be given.
    """

    __tablename__ = "instruments"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    author_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    previous_id: Mapped[str | None] = mapped_column(ForeignKey("instruments.id"), unique=True)
    version: Mapped[int]
    title: Mapped[str]
    kind: Mapped[str]
    digest: Mapped[str]
    check: Mapped[dict[str, Any]]
    document: Mapped[dict[str, Any]] = mapped_column(deferred=True, deferred_raiseload=True)
