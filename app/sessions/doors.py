"""The counter's ways to a session: an API key with the session's id, or the examinee's link."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import bindparam, select

from app.accounts import keys
from app.accounts.actor import Actor
from app.database import Db
from app.sessions import access
from app.sessions.counter import is_quick
from app.sessions.log import Log, read
from app.sessions.tables import Session

_BY_ID = select(Session).where(Session.id.in_(bindparam("names", expanding=True)))
_BY_SECRET = select(Session).where(Session.secret.in_(bindparam("names", expanding=True)))


@dataclass(frozen=True)
class ByKey:
    secret: str = field(repr=False)

    def one(self, db: Db, name: str) -> tuple[Actor, Log]:
        actor = keys.holder(db, self.secret, writing=True)
        return actor, access.to_change(db, actor, name)

    def many(self, db: Db, names: Sequence[str]) -> Iterator[tuple[str, Actor, Log]]:
        actor = keys.holder(db, self.secret, writing=True)
        own = [one for one in db.scalars(_BY_ID, {"names": names}) if access.may_change(actor, one) and is_quick(one)]
        return ((log.session.id, actor, log) for log in read(db, own))


@dataclass(frozen=True)
class ByLink:
    def one(self, db: Db, name: str) -> tuple[None, Log]:
        return None, access.by_link(db, name)

    def many(self, db: Db, names: Sequence[str]) -> Iterator[tuple[str, None, Log]]:
        quick = [*filter(is_quick, db.scalars(_BY_SECRET, {"names": names}))]
        return ((log.session.secret, None, log) for log in read(db, quick))
