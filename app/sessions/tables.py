"""Sessions, their logs, and who they are shared with."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Base, Record, now


class Entry(Base):
    """One line of a log. Entries are only ever added.

    | kind | holds |
    |---|---|
    | start | `offer` |
    | response | `item`, `outcome`, `offer`; from an examinee also the raw `answer`, empty for "I don't know" |
    | correction | `target`, `outcome`, `offer` |
    | undo | `target`, `offer` |
    | close | `result`; each close after the first is a revision of the report |
    | amendment | in `details`, all the `amendments` now in force, and `why` if a revision follows; perhaps `offer` |
    | reoffer | `offer`, after an amendment overturned the one that stood, or the rest of a round was dropped |
    | reopen | nothing; the session goes on from its last offer |

    Of the results of a batch that were recorded together, only the last has an `offer`.

    `author` is the name of the person or key, and is null for the examinee. `step` is the session's step before
    the entry, and `target` the step of an earlier response. `details` holds the `Remarks` on a response or a
    correction, and the `Conclusion` of a close.
    """

    __tablename__ = "entries"

    session_id: Mapped[str] = mapped_column(ForeignKey("sessions.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    step: Mapped[int]
    author: Mapped[str | None]
    author_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    item: Mapped[str | None]
    outcome: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)
    answer: Mapped[list[str] | None]
    target: Mapped[int | None]
    details: Mapped[dict[str, Any] | None]
    offer: Mapped[dict[str, Any] | None]
    result: Mapped[dict[str, Any] | None]


class Session(Record):
    """`length` counts the entries. Whoever raises it has the right to add the next ones.

    `status`, `answered`, `active_at` and `digest` repeat what the log says, and are written with it.
    """

    __tablename__ = "sessions"
    __table_args__ = (
        Index(None, "owner_id", "status"),
        Index(None, "workspace_id", "id"),
        Index(None, "instrument_id", "id"),
    )

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"))
    instrument_id: Mapped[str] = mapped_column(ForeignKey("instruments.id"))
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"), index=True)
    subject: Mapped[str | None]
    external_id: Mapped[str | None] = mapped_column(index=True)
    return_url: Mapped[str | None]
    strategy: Mapped[dict[str, Any]]
    seed: Mapped[int] = mapped_column(BigInteger)
    secret: Mapped[str] = mapped_column(unique=True)
    length: Mapped[int]
    status: Mapped[str]
    answered: Mapped[int]
    active_at: Mapped[datetime]
    digest: Mapped[dict[str, Any] | None]
    deadline: Mapped[datetime | None] = mapped_column(index=True)
    """When an open session's time runs out."""
    paused_at: Mapped[datetime | None]
    shuffled: Mapped[bool] = mapped_column(default=False)
    amendments: Mapped[dict[str, Any] | None]
    """For each item found faulty, its new key, or null if it is void. The log says the same."""


class Share(Base):
    __tablename__ = "shares"

    session_id: Mapped[str] = mapped_column(ForeignKey("sessions.id"), primary_key=True)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
