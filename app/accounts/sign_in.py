"""Signing in and out, and changing a password. Whatever signs in returns the secret for the cookie."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from app.accounts import links, passwords, throttle, tokens
from app.accounts.actor import Actor
from app.accounts.expiry import clear_expired
from app.accounts.tables import SignIn, User
from app.accounts.throttle import CountedAttempt
from app.columns import now
from app.database import Db
from app.errors import ConflictError, InvalidError

LIFETIME = timedelta(hours=12)


def with_password(db: Db, attempt: CountedAttempt, password: str) -> str:
    user = _holder(db, attempt, password)
    if user is None:
        raise InvalidError("The email or the password is wrong.")
    secret = start(db, user)
    throttle.give_back(db, attempt)
    return secret


def change_password(db: Db, attempt: CountedAttempt, current: str, new: str) -> str:
    user = _holder(db, attempt, current)
    if user is None:
        raise InvalidError("This is not your current password.", "current")
    password_hash = passwords.hashed(new)
    secret = with_new_password(db, user, password_hash)
    throttle.give_back(db, attempt)
    return secret


def with_new_password(db: Db, user: User, password_hash: str) -> str:
    """Set the password, and end all that the old one or a reset link gave access to."""
    _update_unless_changed(db, user, password_hash=password_hash)
    end_all(db, user.id)
    links.revoke_resets(db, user.id)
    throttle.clear(db, user.email)
    return start(db, user)


def start(db: Db, user: User) -> str:
    _update_unless_changed(db, user, signed_in_at=now())
    secret = tokens.new()
    db.add(SignIn(user_id=user.id, secret_hash=tokens.digest(secret), expires_at=now() + LIFETIME))
    clear_expired(db, SignIn)
    return secret


def end(db: Db, secret: str) -> None:
    db.execute(delete(SignIn).where(SignIn.secret_hash == tokens.digest(secret)))


def end_all(db: Db, user_id: str) -> None:
    db.execute(delete(SignIn).where(SignIn.user_id == user_id))


def actor_of(db: Db, secret: str) -> Actor | None:
    if not secret:
        return None
    query = select(User).join(SignIn).where(SignIn.secret_hash == tokens.digest(secret))
    user = db.scalar(query.where(SignIn.expires_at > now(), User.active))
    return user.as_actor() if user else None


def _holder(db: Db, attempt: CountedAttempt, password: str) -> User | None:
    """The active person with this email and password."""
    query = select(User).where(User.email == attempt.email, User.active)
    user = db.scalar(query) if attempt.email.isprintable() else None
    return user if passwords.matches(password, user.password_hash if user else None) else None


def _update_unless_changed(db: Db, user: User, **values: object) -> None:
    """Hashing takes a while, in which the password may have been changed or the person deactivated."""
    as_read = update(User).filter_by(id=user.id, password_hash=user.password_hash, active=True)
    if not db.scalar(as_read.values(values).returning(User.id)):
        raise ConflictError("This account was changed a moment ago. Sign in again.")
