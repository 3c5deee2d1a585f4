"""Webhooks."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record


class Webhook(Record):
    """The secret is kept as it is, because signing needs it."""

    __tablename__ = "webhooks"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    url: Mapped[str]
    events: Mapped[list[str]]
    secret: Mapped[str]
    active: Mapped[bool] = mapped_column(default=True)
