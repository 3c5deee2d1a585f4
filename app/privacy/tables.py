"""Retention periods."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Base


class Retention(Base):
    """A workspace without one keeps everything."""

    __tablename__ = "retention_periods"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), primary_key=True)
    days: Mapped[int]
