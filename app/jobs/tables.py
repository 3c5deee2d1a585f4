"""Jobs."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Record
from app.jobs.kinds import KINDS, Kind


class Job(Record):
    """`status` goes from queued to running, and then to finished, failed or cancelled.

    A running job belongs to the `attempt` that claimed it, for as long as that keeps renewing `lease_until`.
    `restarts` counts the attempts that a stopping server handed back. `request` and `attachment` are dropped when
    the job ends.
    """

    __tablename__ = "jobs"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    owner_name: Mapped[str]
    kind: Mapped[str]
    title: Mapped[str]
    status: Mapped[str] = mapped_column(default="queued", index=True)
    progress: Mapped[float] = mapped_column(default=0.0)
    attempt: Mapped[int] = mapped_column(default=0)
    restarts: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    error: Mapped[str | None]
    request: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    attachment: Mapped[bytes | None] = mapped_column(deferred=True)
    result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    output: Mapped[bytes | None] = mapped_column(deferred=True)

    @property
    def about(self) -> Kind:
        return KINDS[self.kind]

    @property
    def path(self) -> str:
        return f"{self.about.path}/{self.id}"
