"""Issuing and revoking one-time links. Each issuing function returns a path, which cannot be read again."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from app.accounts import names, tokens, workspaces
from app.accounts.actor import Actor, Role
from app.accounts.expiry import clear_expired
from app.accounts.tables import Link, Purpose, User, Workspace
from app.columns import now
from app.database import Db
from app.errors import InvalidError, NotFoundError

LIFETIMES = {
    Purpose.FIRST_ADMINISTRATOR: timedelta(days=7),
    Purpose.INVITATION: timedelta(days=7),
    Purpose.RESET: timedelta(days=1),
}


def first_administrator(db: Db, workspace: Workspace | None = None) -> str | None:
    """A fresh link for the administrator of a workspace (by default the first), unless it has one."""
    workspace = workspace or workspaces.first(db)
    if workspaces.has_administrator(db, workspace.id):
        return None
    link = Link(workspace_id=workspace.id, purpose=Purpose.FIRST_ADMINISTRATOR, role=Role.ADMINISTRATOR)
    return _issue(db, link)


def invite(db: Db, actor: Actor, email: str, role: Role) -> str:
    """Replaces any earlier invitation of that email to the workspace."""
    actor.must_administer()
    email = unused_email(db, email)
    db.execute(delete(Link).where(Link.workspace_id == actor.workspace_id, Link.email == email))
    link = Link(workspace_id=actor.workspace_id, purpose=Purpose.INVITATION, email=email, role=role)
    return _issue(db, link, actor.user_id)


def reset(db: Db, user: User, issuer_id: str | None) -> str:
    """Replaces any earlier reset link of that person. The caller has checked the right to issue it."""
    revoke_resets(db, user.id)
    link = Link(workspace_id=user.workspace_id, purpose=Purpose.RESET, email=user.email, user_id=user.id)
    return _issue(db, link, issuer_id)


def unused_email(db: Db, typed: str) -> str:
    """The email as it is stored, if it is well formed and nobody has it."""
    email = names.email(typed)
    if db.scalar(select(User.id).where(User.email == email)):
        raise InvalidError("Someone already has an account with this email.", "email")
    return email


def pending_invitations(db: Db, actor: Actor) -> Sequence[Link]:
    actor.must_administer()
    query = select(Link).filter_by(workspace_id=actor.workspace_id, purpose=Purpose.INVITATION)
    return db.scalars(query.where(Link.expires_at > now()).order_by(Link.id.desc())).all()


def revoke(db: Db, actor: Actor, link_id: str) -> None:
    actor.must_administer()
    if not db.scalar(delete(Link).filter_by(id=link_id, workspace_id=actor.workspace_id).returning(Link.id)):
        raise NotFoundError("There is no such invitation. It may have been used or revoked already.")


def revoke_resets(db: Db, user_id: str) -> None:
    db.execute(delete(Link).where(Link.user_id == user_id))


def revoke_issued_by(db: Db, user_id: str) -> None:
    """Whoever made a link may have kept it, so it must not outlast their right to make it."""
    db.execute(delete(Link).where(Link.issuer_id == user_id))


def _issue(db: Db, link: Link, issuer_id: str | None = None) -> str:
    secret = tokens.new()
    link.issuer_id = issuer_id
    link.secret_hash = tokens.digest(secret)
    link.expires_at = now() + LIFETIMES[link.purpose]
    db.add(link)
    clear_expired(db, Link)
    return f"/join/{secret}"
