"""Workspaces, people and credentials. A secret is stored only as its hash; revoking it deletes its row."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Enum, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.accounts.actor import Actor, Role
from app.columns import Base, Record


class Purpose(StrEnum):
    FIRST_ADMINISTRATOR = "first_administrator"
    INVITATION = "invitation"
    RESET = "reset"


def _words(kind: type[StrEnum]) -> Enum:
    """Plain text in the database, so that a new member needs no migration."""
    return Enum(kind, native_enum=False, length=32, values_callable=lambda members: list(map(str, members)))


_InWorkspace = Annotated[str, mapped_column(ForeignKey("workspaces.id"), index=True)]
_SecretHash = Annotated[str, mapped_column(unique=True)]


class Workspace(Record):
    __tablename__ = "workspaces"

    name: Mapped[str]


class User(Record):
    """A person. They are deactivated, never deleted, so that their work keeps its author."""

    __tablename__ = "users"

    workspace_id: Mapped[_InWorkspace]
    name: Mapped[str]
    email: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role] = mapped_column(_words(Role))
    active: Mapped[bool] = mapped_column(default=True)
    password_hash: Mapped[str]
    signed_in_at: Mapped[datetime | None]

    def as_actor(self) -> Actor:
        return Actor(self.workspace_id, self.id, self.name, self.role)


class SignIn(Record):
    """One browser in which a person is signed in."""

    __tablename__ = "sign_ins"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), index=True)
    secret_hash: Mapped[_SecretHash]
    expires_at: Mapped[datetime]


class Link(Record):
    """A one-time link. A reset names its `user_id`; the others make a person with `role`."""

    __tablename__ = "links"

    workspace_id: Mapped[_InWorkspace]
    purpose: Mapped[Purpose] = mapped_column(_words(Purpose))
    role: Mapped[Role | None] = mapped_column(_words(Role))
    email: Mapped[str | None]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    issuer_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    secret_hash: Mapped[_SecretHash]
    expires_at: Mapped[datetime]

    workspace: Mapped[Workspace] = relationship(lazy="raise")


class Key(Record):
    """An API key. `ending` is its last few characters, to know it by."""

    __tablename__ = "api_keys"

    workspace_id: Mapped[_InWorkspace]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    ending: Mapped[str]
    scope: Mapped[str] = mapped_column(server_default="write")
    secret_hash: Mapped[_SecretHash]

    user: Mapped[User | None] = relationship(lazy="raise")


class KeptReply(Base):
    """The reply to a request with an `Idempotency-Key`. Only the API key that sent it can find it or open it."""

    __tablename__ = "kept_replies"

    id: Mapped[str] = mapped_column(primary_key=True)
    workspace_id: Mapped[str | None]
    request_hash: Mapped[str]
    status: Mapped[int]
    sealed: Mapped[bytes]
    """Empty once it has been erased."""
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Tally(Base):
    """Recent password attempts for an email from an address. An empty email or address stands for any."""

    __tablename__ = "password_tallies"

    email_hash: Mapped[str] = mapped_column(primary_key=True)
    address: Mapped[str] = mapped_column(primary_key=True)
    attempts: Mapped[int]
    expires_at: Mapped[datetime] = mapped_column(index=True)
