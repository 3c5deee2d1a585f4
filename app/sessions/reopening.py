"""Letting closed sessions go on. It needs no inference, so a whole class takes two statements and no log is read."""

from collections.abc import Sequence

from sqlalchemy import String, case, insert, literal, select, update

from app.accounts.actor import Actor
from app.columns import Moment, now
from app.database import Db
from app.sessions.tables import Entry, Session


def reopen(db: Db, actor: Actor, session_ids: Sequence[str]) -> None:
    """Those that are closed and have more to ask. The caller may change these sessions, and has locked them."""
    moment, own = now(), select(Entry).where(Entry.session_id == Session.id).order_by(Entry.number.desc()).limit(1)
    step = own.with_only_columns(Entry.step).correlate(Session).scalar_subquery()
    offers = own.with_only_columns(Entry.offer["reason"].as_string()).where(Entry.offer.is_not(None))
    more_to_ask = offers.correlate(Session).scalar_subquery().is_(None)
    chosen = Session.id.in_(session_ids), Session.status == "closed", more_to_ask
    entry = {
        "session_id": Session.id,
        "number": Session.length,
        "kind": literal("reopen"),
        "step": step,
        "author": literal(actor.name, String),
        "author_id": literal(actor.user_id, String),
        "created_at": literal(moment, Moment),
    }
    db.execute(insert(Entry).from_select([*entry], select(*entry.values()).where(*chosen)))
    status = case((step > 0, "in_progress"), else_="waiting")
    going_on = update(Session).values(length=Session.length + 1, status=status, active_at=moment, digest=None)
    db.execute(going_on.where(*chosen), execution_options={"synchronize_session": False})
