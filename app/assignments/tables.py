"""Assignments, each subject's seat in one, and the attempts made from a seat."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Base, Record


class Assignment(Record):
    """`strategy` is a `StrategyInForce`. `counting` says which finished attempt counts: `first`, `last` or `best`."""

    __tablename__ = "assignments"

    group_id: Mapped[str] = mapped_column(ForeignKey("groups.id"), index=True)
    instrument_id: Mapped[str] = mapped_column(ForeignKey("instruments.id"), index=True)
    title: Mapped[str]
    code: Mapped[str] = mapped_column(unique=True)
    strategy: Mapped[dict[str, Any]]
    time_zone: Mapped[str] = mapped_column(default="UTC")
    opens_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]
    minutes: Mapped[int | None]
    attempts: Mapped[int] = mapped_column(default=1)
    counting: Mapped[str] = mapped_column(default="last")
    shows_result: Mapped[bool] = mapped_column(default=False)
    shuffles: Mapped[bool] = mapped_column(default=True)
    paused_at: Mapped[datetime | None]
    amendments: Mapped[dict[str, Any] | None]
    """As in `Session`. Every new attempt starts with these."""


class Seat(Record):
    """`secret` is in the personal link, and `code` is typed after the assignment's."""

    __tablename__ = "seats"
    __table_args__ = (UniqueConstraint("assignment_id", "subject_id"), UniqueConstraint("assignment_id", "code"))

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"))
    subject_id: Mapped[str] = mapped_column(ForeignKey("subjects.id"), index=True)
    secret: Mapped[str] = mapped_column(unique=True)
    code: Mapped[str]
    extra_minutes: Mapped[int] = mapped_column(default=0)
    extra_attempts: Mapped[int] = mapped_column(default=0)


class Sitting(Base):
    """One attempt: the session that a seat started as its `number`th, from 1."""

    __tablename__ = "sittings"

    seat_id: Mapped[str] = mapped_column(ForeignKey("seats.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[str] = mapped_column(ForeignKey("sessions.id"), unique=True)
    ends_at: Mapped[datetime | None]
    """Stands in for the assignment's times, once staff have ended or reopened the attempt."""
    added_seconds: Mapped[int] = mapped_column(default=0)
    """By pauses and extensions."""
