"""Writes that stay correct when several workers make them at once."""

from sqlalchemy import delete, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from app.accounts.tables import Link, SignIn, Tally
from app.columns import Base, now
from app.database import Db


def upsert(db: Db, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    return sqlite.insert(table) if db.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def clear_expired(db: Db, table: type[Link | SignIn | Tally]) -> None:
    """Delete old rows, passing over any that another transaction holds, so as never to wait for one."""
    key = table.__table__.primary_key
    expired = select(*key).where(table.expires_at <= now()).with_for_update(skip_locked=True)
    db.execute(delete(table).where(tuple_(*key).in_(expired)).execution_options(synchronize_session=False))
