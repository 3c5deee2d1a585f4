"""Who may see and change a session: its owner and administrators may do both, those it is shared with only see."""

import secrets
from collections.abc import Iterator, Sequence

from sqlalchemy import Select, delete, or_, select

from app.accounts import people
from app.accounts.actor import Actor
from app.accounts.tables import User
from app.database import Db, upsert
from app.errors import ForbiddenError, InvalidError, NotFoundError
from app.instruments import service as instruments
from app.paging import Batch, Window, newest
from app.sessions.log import Given, Log, read
from app.sessions.tables import Session, Share

NO_SUCH_LINK = "This link leads to no test. Check that you have all of it, or ask for a new one."
_AT_A_TIME = 500


def may_change(actor: Actor, session: Session) -> bool:
    owns = actor.examines and not actor.scope and session.owner_id == actor.user_id
    return session.workspace_id == actor.workspace_id and (actor.administers or owns)


def must_be_able_to_change(actor: Actor, session: Session) -> None:
    if not may_change(actor, session):
        raise ForbiddenError("Only the session's owner or an administrator can change it.")


def to_see(db: Db, actor: Actor, session_id: str) -> Log:
    sessions = db.scalars(visible(actor).where(Session.id == session_id)).all()
    if not sessions:
        raise NotFoundError("There is no such session, or it has not been shared with you.")
    return read(db, sessions)[0]


def to_change(db: Db, actor: Actor, session_id: str) -> Log:
    log = to_see(db, actor, session_id)
    must_be_able_to_change(actor, log.session)
    return log


def by_link(db: Db, secret: str) -> Log:
    session = db.scalar(select(Session).where(Session.secret == secret))
    if session is None or instruments.load(db, session.instrument_id).pooling:
        raise NotFoundError(NO_SUCH_LINK)
    return read(db, [session])[0]


def listed(db: Db, actor: Actor, window: Window, instrument_id: str | None = None) -> Batch[Session]:
    return newest(db, Session, visible(actor, instrument_id), window)


def every(db: Db, actor: Actor, instrument_id: str) -> Iterator[Log]:
    cursor: str | None = ""
    while cursor is not None:
        sessions, cursor = listed(db, actor, Window(cursor, _AT_A_TIME), instrument_id)
        yield from read(db, sessions)


def replace_link(db: Db, actor: Actor, session_id: str) -> Log:
    """For a link that reached the wrong person. The old one stops working."""
    log = to_change(db, actor, session_id)
    log.instrument.must_not_be_a_batch("An examinee’s link")
    log.session.secret = new_secret()
    return log


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def responses_for(actor: Actor, log: Log) -> list[Given]:
    """An answer beside its outcome gives the key away, so viewers get outcomes only."""
    if actor.examines:
        return log.responses
    return [response.model_copy(update={"answer": None}) for response in log.responses]


def readers(db: Db, session: Session) -> Sequence[User]:
    return db.scalars(select(User).join(Share).where(Share.session_id == session.id).order_by(User.name)).all()


def share(db: Db, actor: Actor, session_id: str, email: str) -> None:
    session = to_change(db, actor, session_id).session
    reader = _colleague(db, actor, email)
    db.execute(upsert(db, Share).values(session_id=session.id, user_id=reader.id).on_conflict_do_nothing())


def unshare(db: Db, actor: Actor, session_id: str, email: str) -> None:
    session = to_change(db, actor, session_id).session
    reader = select(User.id).where(User.email == email.strip().casefold())
    db.execute(delete(Share).where(Share.session_id == session.id, Share.user_id.in_(reader)))


def _colleague(db: Db, actor: Actor, email: str) -> User:
    for colleague in people.colleagues(db, actor):
        if colleague.email == email.strip().casefold():
            return colleague
    raise InvalidError(f"Nobody else in this workspace has the email address {email}.")


def visible(actor: Actor, instrument_id: str | None = None) -> Select[Session]:
    query = select(Session).where(Session.workspace_id == actor.workspace_id)
    if instrument_id:
        query = query.where(Session.instrument_id == instrument_id)
    if actor.scope:
        return query.where(Session.id.in_(actor.scope.session_ids))
    if actor.administers:
        return query
    shared = Session.id.in_(select(Share.session_id).where(Share.user_id == actor.user_id))
    return query.where(or_(shared, Session.owner_id == actor.user_id) if actor.examines else shared)
