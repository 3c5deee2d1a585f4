"""The thread in each server process that turns events into deliveries, and starts a thread for each that is due."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from app.database import Database, Db
from app.errors import AscertainError
from app.logs import or_next_time
from app.outbox import queue
from app.outbox.outgoing import Outgoing
from app.outbox.tables import Delivery, Event

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 3
"""For calls to end in when the server stops. The others are made again when their leases run out."""
_PRUNING_SECONDS = 600
_AT_ONCE, _AT_ONCE_TO_A_TARGET = 32, 3
_EVENTS_AT_ONCE = 200
_HELD_UP = "Deliveries are held up"

Sender = Callable[[Database, Outgoing, Delivery], str | None]
"""Makes a delivery, with no transaction open during a call, and may return a note. An error has it tried again."""
Listener = Callable[[Db, Sequence[Event]], Iterable[Delivery]]


class HopelessError(AscertainError):
    """Trying again would not help."""


class NothingToSendError(AscertainError):
    """The delivery is not called for after all."""


@dataclass
class Courier:
    outgoing: Outgoing
    senders: Mapping[str, Sender]
    listeners: Sequence[Listener]

    def run(self, database: Database, stopping: threading.Event) -> None:
        calls: dict[Delivery, threading.Thread] = {}
        ended, renewal, pruning = threading.Event(), _every(queue.LEASE.seconds / 3), _every(_PRUNING_SECONDS)

        def call(delivery: Delivery) -> None:
            with or_next_time(_HELD_UP):
                self.deliver(database, delivery)
            calls.pop(delivery)
            ended.set()

        while not stopping.is_set():
            ended.clear()
            with or_next_time(_HELD_UP), database.transaction() as db:
                if next(renewal) and calls:
                    queue.renew(db, [*calls])
                if next(pruning):
                    queue.prune(db)
            with or_next_time(_HELD_UP):
                self.fan_out(database)
            with or_next_time(_HELD_UP):
                while len(calls) < _AT_ONCE and (delivery := _claim(database, [*calls])):
                    calls[delivery] = thread = threading.Thread(target=call, args=[delivery], daemon=True)
                    thread.start()
            (ended if calls or ended.is_set() else stopping).wait(_POLL_SECONDS)
        until = time.monotonic() + _GRACE_SECONDS
        for thread in [*calls.values()]:
            thread.join(max(0, until - time.monotonic()))

    def fan_out(self, database: Database) -> None:
        """Whoever deletes an event makes its deliveries, in the same transaction."""
        with database.transaction() as db:
            if events := db.scalars(select(Event).order_by(Event.id).limit(_EVENTS_AT_ONCE)).all():
                taking = delete(Event).where(Event.id.in_([event.id for event in events])).returning(Event.id)
                won = set(db.scalars(taking, execution_options={"synchronize_session": False}))
                events = [event for event in events if event.id in won]
                queue.add(db, [delivery for listener in self.listeners for delivery in listener(db, events)])

    def deliver(self, database: Database, claimed: Delivery) -> None:
        try:
            status, note = "delivered", self.senders[claimed.kind](database, self.outgoing, claimed)
        except NothingToSendError as reason:
            status, note = "skipped", str(reason)
        except HopelessError as error:
            status, note = "failed", str(error)
        except AscertainError as error:
            status, note = "waiting", str(error)
        except Exception as error:
            status, note = "waiting", f"Something went wrong on this server ({type(error).__name__})."
        with database.transaction() as db:
            if status == "waiting":
                queue.put_off(db, claimed, note or "")
            else:
                queue.end(db, claimed, status, note)


def _claim(database: Database, under_way: Sequence[Delivery]) -> Delivery | None:
    """A target that is slow can take up only a few of the threads."""
    calls = Counter(delivery.target for delivery in under_way)
    with database.transaction() as db:
        return queue.claim(db, [target for target, count in calls.items() if count >= _AT_ONCE_TO_A_TARGET])


def _every(seconds: float) -> Iterator[bool]:
    """Whether so long has passed since it last said yes."""
    due = 0.0
    while True:
        if is_due := time.monotonic() >= due:
            due = time.monotonic() + seconds
        yield is_due
