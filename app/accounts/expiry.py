"""Clearing away credentials and tallies that have run out."""

from datetime import timedelta

from sqlalchemy import delete, select, tuple_

from app.columns import Base, now
from app.database import Db


def clear_expired(db: Db, table: type[Base], grace: timedelta = timedelta()) -> None:
    """Delete old rows, passing over any that another transaction holds, so as never to wait for one."""
    key = table.__table__.primary_key
    expired = select(*key).where(table.__table__.c.expires_at <= now() - grace).with_for_update(skip_locked=True)
    db.execute(delete(table).where(tuple_(*key).in_(expired)).execution_options(synchronize_session=False))
