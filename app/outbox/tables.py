"""What has happened, and what is to be sent because of it."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record, now


class Event(Record):
    """Stored with the change that it tells of, and deleted when it has been turned into deliveries."""

    __tablename__ = "outbox_events"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"))
    type: Mapped[str]
    data: Mapped[dict[str, Any]]


class Delivery(Record):
    """`status` goes from waiting to delivered, skipped or failed, and `note` says why.

    Those of one `lane` go one at a time, in order. `target` is the id of the webhook or the platform. One with a
    `topic`, the id of an assignment or a group, brings the target up to date, so only the last of its lane is kept.
    A delivery belongs to the `attempt` that claimed it, for as long as that keeps renewing `lease_until`.
    """

    __tablename__ = "outbox_deliveries"
    __table_args__ = (Index(None, "status", "lane", "id"), Index(None, "workspace_id", "status", "id"))

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"))
    kind: Mapped[str]
    target: Mapped[str] = mapped_column(index=True)
    lane: Mapped[str] = mapped_column(index=True)
    topic: Mapped[str | None] = mapped_column(index=True)
    title: Mapped[str]
    payload: Mapped[dict[str, Any]]
    status: Mapped[str] = mapped_column(default="waiting")
    note: Mapped[str | None]
    attempt: Mapped[int] = mapped_column(default=0)
    queued_at: Mapped[datetime] = mapped_column(default=now)
    """Sending again moves it, and so starts the days of retrying anew."""
    due_at: Mapped[datetime] = mapped_column(default=now)
    tried_at: Mapped[datetime | None]
    lease_until: Mapped[datetime | None] = mapped_column(index=True)
