"""Using a one-time link."""

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import joinedload

from app.accounts import links, names, passwords, sign_in, tokens, workspaces
from app.accounts.tables import Link, Purpose, User
from app.columns import now
from app.database import Db
from app.errors import ConflictError, NotFoundError

_DEAD = "This link has been used, has expired or was revoked. Sign in, or ask for a new link."


def find(db: Db, secret: str) -> Link:
    """The link with its workspace, if it can still be used. Looking does not use it up."""
    query = select(Link).where(Link.secret_hash == tokens.digest(secret), Link.expires_at > now())
    link = db.scalar(query.options(joinedload(Link.workspace)))
    if link is None or _is_overtaken(db, link):
        raise NotFoundError(_DEAD)
    return link


def use(db: Db, link: Link, name: str, email: str, password: str) -> str:
    """Make the account or set its password, and sign in. `email` counts only if the link names none."""
    if link.purpose is Purpose.RESET:
        password_hash = passwords.hashed(password)
        _use_up(db, link)
        return sign_in.with_new_password(db, db.get_one(User, link.user_id), password_hash)

    user = User(
        workspace_id=link.workspace_id,
        role=link.role,
        name=names.name(name),
        email=links.unused_email(db, link.email or email),
        password_hash=passwords.hashed(password),
    )
    _use_up(db, link)
    db.add(user)
    try:
        db.flush()
    except IntegrityError as error:
        raise ConflictError("Someone made an account with this email a moment ago.") from error
    return sign_in.start(db, user)


def _use_up(db: Db, link: Link) -> None:
    """Of several requests that race for a link, only the one that deletes its row goes on."""
    workspaces.lock(db, link.workspace_id)
    if _is_overtaken(db, link) or not db.scalar(delete(Link).filter_by(id=link.id).returning(Link.id)):
        raise NotFoundError(_DEAD)


def _is_overtaken(db: Db, link: Link) -> bool:
    """A workspace never loses its last administrator, so the other links for its first one stay dead."""
    return link.purpose is Purpose.FIRST_ADMINISTRATOR and workspaces.has_administrator(db, link.workspace_id)
