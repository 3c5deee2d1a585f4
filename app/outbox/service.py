"""Deliveries as people see them."""

from collections import Counter
from typing import Literal

from sqlalchemy import ColumnElement, func, select, update

from app.accounts.actor import Actor
from app.columns import now
from app.database import Db
from app.errors import ConflictError, NotFoundError
from app.outbox.tables import Delivery
from app.paging import Batch, Window, newest

Status = Literal["waiting", "delivered", "skipped", "failed"]

_FAILING = (Delivery.status == "failed") | ((Delivery.status == "waiting") & Delivery.note.is_not(None))


def listed(
    db: Db, actor: Actor, window: Window, status: Status | Literal["failing"] | None = None, target: str | None = None
) -> Batch[Delivery]:
    """Those that are `failing` have failed, or wait for another try."""
    query = select(Delivery).where(_visible(actor))
    if status:
        query = query.where(_FAILING if status == "failing" else Delivery.status == status)
    return newest(db, Delivery, query.where(Delivery.target == target) if target else query, window)


def counts(db: Db, actor: Actor) -> Counter[str]:
    query = select(Delivery.status, func.count()).where(_visible(actor)).group_by(Delivery.status)
    return Counter(dict(db.execute(query).all()))


def find(db: Db, actor: Actor, delivery_id: str) -> Delivery:
    delivery = db.scalar(select(Delivery).where(_visible(actor), Delivery.id == delivery_id))
    if delivery is None:
        raise NotFoundError("There is no such delivery. A later one may have taken its place.")
    return delivery


def resend(db: Db, actor: Actor, delivery_id: str) -> Delivery:
    """It keeps its id, and its place in its lane."""
    delivery = find(db, actor, delivery_id)
    _again(db, Delivery.id == delivery.id)
    db.refresh(delivery)
    return delivery


def resend_failing(db: Db, actor: Actor) -> int:
    return _again(db, _visible(actor) & _FAILING)


def give_up(db: Db, actor: Actor, delivery_id: str) -> Delivery:
    """Lets those behind it go. It can still be resent."""
    delivery = find(db, actor, delivery_id)
    open_ = update(Delivery).where(Delivery.id == delivery.id, Delivery.status.in_(["waiting", "failed"]))
    skipping = open_.values(status="skipped", note=f"{actor.name} gave it up.", lease_until=None)
    if not db.scalar(skipping.returning(Delivery.id)):
        raise ConflictError("This delivery is neither waiting nor failed.")
    db.refresh(delivery)
    return delivery


def about(db: Db, topic: str) -> dict[str, Delivery]:
    """The last of each lane. The caller has checked who may see the topic."""
    return {one.lane: one for one in db.scalars(select(Delivery).where(Delivery.topic == topic).order_by(Delivery.id))}


def counts_about(db: Db, *topics: str) -> Counter[str]:
    last = select(func.max(Delivery.id)).where(Delivery.topic.in_(topics)).group_by(Delivery.lane)
    return Counter(db.scalars(select(Delivery.status).where(Delivery.id.in_(last))))


def _again(db: Db, which: ColumnElement[bool]) -> int:
    again = update(Delivery).where(which).values(status="waiting", note=None, queued_at=now(), due_at=now())
    return len(db.scalars(again.returning(Delivery.id), execution_options={"synchronize_session": False}).all())


def _visible(actor: Actor) -> ColumnElement[bool]:
    actor.must_administer()
    return Delivery.workspace_id == actor.workspace_id
