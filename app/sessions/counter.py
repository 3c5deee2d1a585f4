"""Serving the answers that arrive together in one transaction, as a database commits in groups.

Alone, an answer spends four fifths of its time on statements and the commit. One thread takes all that are waiting,
reads their logs at once, and stores them at once. Whatever is slow or out of the ordinary, it hands back, to be served
alone by the same functions. Nobody gets a reply before their answer is committed.
"""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from app.database import Database, Db
from app.errors import AscertainError
from app.instruments import service as instruments
from app.instruments.strategies import PLANNED
from app.logs import kind_of
from app.sessions import storing
from app.sessions.log import Log
from app.sessions.tables import Session

_TOGETHER, _ALONE = 32, 8
_QUICK_SIZE = 2**14

Who = TypeVar("Who")
Reply = TypeVar("Reply")
Found = TypeVar("Found", covariant=True)


class Door(Protocol[Found]):
    """A way to the sessions that a caller may change. Orders that come by equal doors are looked up together."""

    def one(self, db: Db, name: str) -> tuple[Found, Log]:
        """Raises whatever keeps the caller out."""

    def many(self, db: Db, names: Sequence[str]) -> Iterable[tuple[str, Found, Log]]:
        """Only those that `one` would give, and whose session `is_quick`."""


@dataclass(frozen=True, eq=False)
class Order(Generic[Who, Reply]):
    """A change to a session, and how to word the reply. Either may be called more than once."""

    door: Door[Who]
    name: str
    change: Callable[[Who, Log], Log]
    reply: Callable[[Who, Log], Reply]
    served: Future[Reply] = field(default_factory=Future)


class Counter:
    def __init__(self, database: Database) -> None:
        self._database, self._waiting = database, deque[Order[Any, Any]]()
        self._clerk, self._helpers = ThreadPoolExecutor(1, "counter"), ThreadPoolExecutor(_ALONE, "counter-alone")

    def submit(self, order: Order[Who, Reply]) -> Future[Reply]:
        order.served.set_running_or_notify_cancel()
        self._waiting.append(order)
        self._clerk.submit(self._serve_waiting)
        return order.served

    async def serve(
        self, door: Door[Who], name: str, change: Callable[[Who, Log], Log], reply: Callable[[Who, Log], Reply]
    ) -> Reply:
        return await asyncio.wrap_future(self.submit(Order(door, name, change, reply)))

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

    def _serve_alone(self, order: Order[Who, Reply]) -> None:
        try:
            with self._database.transaction() as db:
                who, log = order.door.one(db, order.name)
                reply = order.reply(who, storing.store(db, log, lambda log: order.change(who, log)))
        except Exception as error:
            order.served.set_exception(error)
        else:
            order.served.set_result(reply)


def _together(db: Db, orders: Sequence[Order[Any, Any]]) -> dict[Order[Any, Any], object]:
    """The replies to the orders that could be served here, at most one for a session."""
    by_door: defaultdict[Door[Any], dict[str, Order[Any, Any]]] = defaultdict(dict)
    for order in orders:
        by_door[order.door].setdefault(order.name, order)
    replies, changes, seen = {}, [], set()
    for door, own in by_door.items():
        with suppress(AscertainError):
            for name, who, log in door.many(db, [*own]):
                if log.session.id not in seen:
                    seen.add(log.session.id)
                    with suppress(AscertainError):
                        changed = own[name].change(who, log)
                        replies[own[name]] = own[name].reply(who, changed)
                        changes += [(log, changed)] * (changed is not log)
    if changes and not storing.store_all(db, changes, waiting=False):
        db.rollback()
        return {}
    return replies


def is_quick(session: Session) -> bool:
    instrument, strategy = instruments.if_loaded(session.instrument_id), session.strategy
    if instrument is None or instrument.network or instrument.pooling or strategy["select"] in PLANNED:
        return False
    return not strategy.get("constraints", {}).get("exposure") and instrument.size_if_built <= _QUICK_SIZE
