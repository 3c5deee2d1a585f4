"""Platforms, and what their courses and links stand for here.

A person is the subject of a course's group whose `external_id` is the platform's `sub`.
"""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.columns import Base, Record

_Expiry = Annotated[datetime, mapped_column(index=True)]
_SecretHash = Annotated[str, mapped_column(unique=True)]


class SigningKey(Record):
    """One of the server's private keys. Its id is the `kid`."""

    __tablename__ = "lms_keys"

    jwk: Mapped[dict[str, Any]]
    retired_at: Mapped[datetime | None]


class Registration(Record):
    """Our place in one platform. `audience` is that of a request for a token, where it is not `token_url`."""

    __tablename__ = "lms_registrations"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"), index=True)
    name: Mapped[str]
    issuer: Mapped[str]
    client_id: Mapped[str]
    deployments: Mapped[list[str]]
    auth_url: Mapped[str]
    token_url: Mapped[str]
    jwks_url: Mapped[str]
    audience: Mapped[str | None]
    origins: Mapped[list[str]] = mapped_column(default=list)
    """That may frame us, besides those of the issuer and `auth_url`."""
    active: Mapped[bool] = mapped_column(default=True)


class Invitation(Record):
    """An administrator's leave for one Dynamic Registration."""

    __tablename__ = "lms_invitations"

    workspace_id: Mapped[str] = mapped_column(ForeignKey("workspaces.id"))
    secret_hash: Mapped[_SecretHash]
    expires_at: Mapped[_Expiry]


class Login(Record):
    """A launch that has begun. `asked` is what the platform sent, and `proof_hash` is of what the browser keeps."""

    __tablename__ = "lms_logins"

    registration_id: Mapped[str] = mapped_column(ForeignKey("lms_registrations.id"))
    state: Mapped[str] = mapped_column(unique=True)
    nonce: Mapped[str]
    proof_hash: Mapped[str]
    asked: Mapped[dict[str, Any]]
    expires_at: Mapped[_Expiry]


class Course(Base):
    __tablename__ = "lms_courses"
    __table_args__ = (UniqueConstraint("registration_id", "deployment_id", "context_id"),)

    group_id: Mapped[str] = mapped_column(ForeignKey("groups.id", ondelete="CASCADE"), primary_key=True)
    registration_id: Mapped[str] = mapped_column(ForeignKey("lms_registrations.id"))
    deployment_id: Mapped[str]
    context_id: Mapped[str]
    roster_url: Mapped[str | None]
    synced_at: Mapped[datetime | None]


class Activity(Base):
    """A resource link. `grading` is `completion`, `mastery` or `none`, and `choices` is what the link last asked for.

    When the link is pointed at another instrument, it gets a new row, and this one loses `link_id` and its URLs.
    """

    __tablename__ = "lms_activities"
    __table_args__ = (UniqueConstraint("group_id", "link_id"),)

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id", ondelete="CASCADE"), primary_key=True)
    group_id: Mapped[str] = mapped_column(ForeignKey("lms_courses.group_id"))
    link_id: Mapped[str | None]
    grading: Mapped[str] = mapped_column(default="completion")
    choices: Mapped[dict[str, Any]] = mapped_column(default=dict)
    line_item_url: Mapped[str | None]
    line_items_url: Mapped[str | None]
    scopes: Mapped[list[str]] = mapped_column(default=list)


class Grade(Base):
    """The last score sent for a seat, from 0 to 1, and the timestamp that it bore."""

    __tablename__ = "lms_grades"

    seat_id: Mapped[str] = mapped_column(ForeignKey("seats.id", ondelete="CASCADE"), primary_key=True)
    score: Mapped[float]
    stamped_at: Mapped[datetime]


class Pass(Record):
    """What a launch lets someone do for a while. `details` depends on the `purpose`."""

    __tablename__ = "lms_passes"

    registration_id: Mapped[str] = mapped_column(ForeignKey("lms_registrations.id"))
    purpose: Mapped[str]
    details: Mapped[dict[str, Any]]
    secret_hash: Mapped[_SecretHash]
    expires_at: Mapped[_Expiry]
