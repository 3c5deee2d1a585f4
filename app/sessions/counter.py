"""Serving the answers that arrive together in one transaction, as a database commits in groups.

Alone, an answer spends four fifths of its time on statements and the commit. One thread takes all that are waiting,
reads their logs at once, and stores them at once. Whatever is slow or out of the ordinary, it hands back, to be served
alone by the same functions. Nobody gets a reply before their answer is committed.
"""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import bindparam, select

from app.accounts import keys
from app.accounts.actor import Actor
from app.database import Database, Db
from app.errors import AscertainError
from app.instruments import service as instruments
from app.instruments.strategies import PLANNED
from app.logs import kind_of
from app.sessions import access, storing
from app.sessions.log import Log, read
from app.sessions.tables import Session

_TOGETHER, _ALONE = 32, 8
_QUICK_SIZE = 1024
_NAMED = select(Session).where(Session.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True, eq=False)
class Order:
    """A change to a session by the holder of an API key, and how to word the reply."""

    secret: str
    session_id: str
    change: Callable[[Actor, Log], Log]
    reply: Callable[[Actor, Log], bytes]
    served: Future[bytes] = field(default_factory=Future)


class Counter:
    def __init__(self, database: Database) -> None:
        self._database, self._waiting = database, deque[Order]()
        self._clerk, self._helpers = ThreadPoolExecutor(1, "counter"), ThreadPoolExecutor(_ALONE, "counter-alone")

    def submit(self, order: Order) -> Future[bytes]:
        order.served.set_running_or_notify_cancel()
        self._waiting.append(order)
        self._clerk.submit(self._serve_waiting)
        return order.served

    def _serve_waiting(self) -> None:
        orders = [self._waiting.popleft() for _ in range(min(len(self._waiting), _TOGETHER))]
        if not orders:
            return
        try:
            with self._database.transaction() as db:
                replies = _together(db, orders)
            for order, reply in replies.items():
                order.served.set_result(reply)
        except Exception as error:  # A lasting fault shows again when its order is served alone.
            logging.getLogger(__name__).warning("A group of answers is served singly: %s", kind_of(error))
        finally:
            for order in orders:
                if not order.served.done():
                    self._helpers.submit(self._serve_alone, order)

    def _serve_alone(self, order: Order) -> None:
        try:
            with self._database.transaction() as db:
                actor = keys.holder(db, order.secret, writing=True)
                log = access.to_change(db, actor, order.session_id)
                reply = order.reply(actor, storing.store(db, log, lambda log: order.change(actor, log)))
        except Exception as error:
            order.served.set_exception(error)
        else:
            order.served.set_result(reply)


def _together(db: Db, orders: Sequence[Order]) -> dict[Order, bytes]:
    """The replies to the orders that could be served here, at most one for a session."""
    by_key: defaultdict[str, dict[str, Order]] = defaultdict(dict)
    for order in {order.session_id: order for order in reversed(orders)}.values():
        by_key[order.secret][order.session_id] = order
    replies, changes = {}, []
    for secret, own in by_key.items():
        with suppress(AscertainError):
            actor = keys.holder(db, secret, writing=True)
            sessions = db.scalars(_NAMED, {"ids": [*own]}).all()
            for log in read(db, [one for one in sessions if access.may_change(actor, one) and _is_quick(one)]):
                with suppress(AscertainError):
                    order = own[log.session.id]
                    changed = order.change(actor, log)
                    replies[order] = order.reply(actor, changed)
                    changes += [(log, changed)] * (changed is not log)
    if changes and not storing.store_all(db, changes):
        db.rollback()
        return {}
    return replies


def _is_quick(session: Session) -> bool:
    instrument, strategy = instruments.if_loaded(session.instrument_id), session.strategy
    if instrument is None or instrument.network or instrument.pooling or strategy["select"] in PLANNED:
        return False
    return not strategy.get("constraints", {}).get("exposure") and instrument.model.size <= _QUICK_SIZE
