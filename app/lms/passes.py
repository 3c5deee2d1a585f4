"""What a launch leaves in someone's hands: a secret that is good for one purpose, for a while."""

from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import delete, select

from app.accounts import tokens
from app.accounts.expiry import clear_expired
from app.columns import now
from app.database import Db
from app.errors import ForbiddenError
from app.lms import registrations
from app.lms.tables import Pass, Registration

Purpose = Literal["sit", "teach", "enter", "pick"]

LIFETIMES: dict[Purpose, timedelta] = {
    "sit": timedelta(hours=12),
    "teach": timedelta(hours=8),
    "enter": timedelta(minutes=5),
    "pick": timedelta(hours=1),
}
EXPIRED = "This page is no longer open. Nothing is lost: open the activity again from your course."
_KEPT = timedelta(days=7)
"""Past its end, to know whose frame may show that it has ended."""


def issue(db: Db, registration: Registration, purpose: Purpose, details: dict[str, Any]) -> str:
    clear_expired(db, Pass, _KEPT)
    secret = tokens.new()
    terms = {"purpose": purpose, "details": details, "expires_at": now() + LIFETIMES[purpose]}
    db.add(Pass(registration_id=registration.id, secret_hash=tokens.digest(secret), **terms))
    return secret


def find(db: Db, purpose: Purpose, secret: str) -> tuple[Pass, Registration] | None:
    """Even one that has ended."""
    wanted = Pass.purpose == purpose, Pass.secret_hash == tokens.digest(secret)
    found = db.execute(select(Pass, Registration).join(Registration).where(*wanted)).first()
    return (found[0], found[1]) if found else None


def must_hold(held: Pass, registration: Registration) -> None:
    registrations.must_be_active(registration)
    if held.expires_at <= now():
        raise ForbiddenError(EXPIRED)


def end(db: Db, purpose: Purpose, secret: str) -> bool:
    """Whether there was one to end."""
    wanted = Pass.purpose == purpose, Pass.secret_hash == tokens.digest(secret)
    return bool(db.scalar(delete(Pass).where(*wanted).returning(Pass.id)))
