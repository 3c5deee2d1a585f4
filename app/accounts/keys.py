"""API keys. A person's key acts as that person; one made on the command line administers its workspace."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.orm import joinedload

from app.accounts import names, tokens
from app.accounts.actor import Actor, Role
from app.accounts.tables import Key, User
from app.database import Db
from app.errors import ForbiddenError, NotFoundError, UnauthenticatedError

# Lets people and secret scanners tell what a stray key is for.
PREFIX = "asc_"
_BY_HASH = (
    select(Key.workspace_id, Key.name, Key.scope, User).outerjoin(Key.user).where(Key.secret_hash == bindparam("hash"))
)

KeyScope = Literal["read", "write"]


def create(db: Db, actor: Actor, name: str, scope: KeyScope = "write") -> str:
    return issue(db, actor, name, scope)[1]


def issue(db: Db, actor: Actor, name: str, scope: KeyScope) -> tuple[Key, str]:
    """The new key and its secret, which cannot be read again."""
    secret = PREFIX + tokens.new()
    key = Key(
        workspace_id=actor.workspace_id,
        user_id=actor.user_id,
        name=names.name(name),
        scope=scope,
        ending=secret[-4:],
        secret_hash=tokens.digest(secret),
    )
    db.add(key)
    db.flush()
    return key, secret


def visible(db: Db, actor: Actor) -> Sequence[Key]:
    """The actor's keys, or for an administrator all of the workspace's: newest first, with their people."""
    query = select(Key).where(_managed_by(actor)).options(joinedload(Key.user))
    return db.scalars(query.order_by(Key.id.desc())).all()


def revoke(db: Db, actor: Actor, key_id: str) -> str:
    """Returns the name that the key had."""
    name: str | None = db.scalar(delete(Key).where(Key.id == key_id, _managed_by(actor)).returning(Key.name))
    if name is None:
        raise NotFoundError("There is no such key. It may have been revoked already.")
    return name


def revoke_all(db: Db, user_id: str) -> None:
    db.execute(delete(Key).where(Key.user_id == user_id))


def holder(db: Db, secret: str, *, writing: bool) -> Actor:
    actor = actor_of(db, secret)
    if actor is None:
        raise UnauthenticatedError("This API key is unknown or has been revoked.")
    if actor.reads_only and writing:
        raise ForbiddenError("This key can only read. Use one with the scope write.")
    return actor


def actor_of(db: Db, secret: str) -> Actor | None:
    row = db.execute(_BY_HASH, {"hash": tokens.digest(secret)}).first()
    if row is None:
        return None
    workspace_id, name, scope, user = row
    if user and not user.active:
        return None
    actor = user.as_actor() if user else Actor(workspace_id, None, name, Role.ADMINISTRATOR)
    return replace(actor, reads_only=scope != "write")


def _managed_by(actor: Actor) -> ColumnElement[bool]:
    in_workspace = Key.workspace_id == actor.workspace_id
    return in_workspace if actor.administers else in_workspace & (Key.user_id == actor.user_id)
