"""Putting deliveries in line, and taking them out. Every write is conditional, so any number of servers can."""

import random
from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, func, or_, select, tuple_, update

from app.columns import new_id, now
from app.database import Db
from app.outbox.tables import Delivery

LEASE = timedelta(seconds=15)
PATIENCE = timedelta(days=3)
KEPT = timedelta(days=30)
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=2), timedelta(hours=1)
_UNTRACKED = {"synchronize_session": False}


def add(db: Db, deliveries: Sequence[Delivery]) -> None:
    """In this order. One with a topic takes the place of those in its lane that are not under way."""
    latest = {one.lane: one for one in deliveries if one.topic}
    if latest:
        db.execute(delete(Delivery).where(Delivery.lane.in_(latest), _is_idle()), execution_options=_UNTRACKED)
    kept = [one for one in deliveries if latest.get(one.lane, one) is one]
    for one, own in zip(kept, sorted(new_id() for _ in kept), strict=True):
        one.id = own
    db.add_all(kept)
    db.flush()


def claim(db: Db, busy_targets: Collection[str] = ()) -> Delivery | None:
    """The one that has been due longest, among the first of each lane."""
    waiting = Delivery.status == "waiting"
    firsts = select(func.min(Delivery.id)).where(waiting).group_by(Delivery.lane)
    under_way = select(Delivery.lane).where(Delivery.lease_until > now())
    free = waiting, Delivery.due_at <= now(), _is_idle()
    its_turn = Delivery.id.in_(firsts), Delivery.lane.not_in(under_way), Delivery.target.not_in(busy_targets)
    while found := db.scalar(select(Delivery.id).where(*free, *its_turn).order_by(Delivery.due_at).limit(1)):
        taking = update(Delivery).values(attempt=Delivery.attempt + 1, lease_until=now() + LEASE)
        won: Delivery | None = db.scalar(taking.where(Delivery.id == found, *free).returning(Delivery))
        if won:
            return won
    return None


def renew(db: Db, claimed: Collection[Delivery]) -> None:
    db.execute(
        update(Delivery).where(_are_held(claimed)).values(lease_until=now() + LEASE), execution_options=_UNTRACKED
    )


def end(db: Db, claimed: Delivery, status: str, note: str | None = None) -> None:
    _release(db, claimed, status=status, note=note)


def put_off(db: Db, claimed: Delivery, cause: str) -> None:
    """Each wait is about half the time waited so far, so that a short outage is followed by a short delay."""
    waited = now() - claimed.queued_at
    wait = min(max(waited / 2, _SHORTEST_WAIT), _LONGEST_WAIT) * random.uniform(0.8, 1.2)
    _release(db, claimed, status="waiting" if waited < PATIENCE else "failed", note=cause, due_at=now() + wait)


def prune(db: Db) -> None:
    old = Delivery.status != "waiting", Delivery.topic.is_(None), Delivery.queued_at < now() - KEPT
    if found := db.scalars(select(Delivery.id).where(*old).limit(5000)).all():
        db.execute(delete(Delivery).where(Delivery.id.in_(found), *old), execution_options=_UNTRACKED)


def _release(db: Db, claimed: Delivery, **values: object) -> None:
    releasing = update(Delivery).values(lease_until=None, tried_at=now(), **values)
    db.execute(releasing.where(_are_held([claimed])), execution_options=_UNTRACKED)


def _are_held(claimed: Collection[Delivery]) -> ColumnElement[bool]:
    own = tuple_(Delivery.id, Delivery.attempt).in_([(one.id, one.attempt) for one in claimed])
    return Delivery.id.in_([one.id for one in claimed]) & own & Delivery.lease_until.is_not(None)


def _is_idle() -> ColumnElement[bool]:
    return or_(Delivery.lease_until.is_(None), Delivery.lease_until <= now())
