"""Passing a batch to the next shift."""

from app.accounts import people
from app.accounts.actor import Actor, Role
from app.accounts.tables import User
from app.database import Db, upsert
from app.errors import InvalidError
from app.lab import service
from app.sessions.tables import Session, Share


def successors(db: Db, actor: Actor, session: Session) -> list[User]:
    return [user for user in people.colleagues(db, actor) if user.role != Role.VIEWER and user.id != session.owner_id]


def hand_over(db: Db, actor: Actor, batch_id: str, email: str) -> User:
    """Whoever had the batch can still read it."""
    session = service.to_change(db, actor, batch_id).session
    successor = next((user for user in successors(db, actor, session) if user.email == email), None)
    if successor is None:
        raise InvalidError("Choose another examiner or administrator to hand the batch to.")
    if session.owner_id:
        db.execute(upsert(db, Share).values(session_id=session.id, user_id=session.owner_id).on_conflict_do_nothing())
    session.owner_id = successor.id
    return successor
