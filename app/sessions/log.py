"""A session's log, and everything that is derived from it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from app.database import Db
from app.instruments import service as instruments
from app.instruments.documents import Item
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from app.sessions import views
from app.sessions.tables import Entry, Session
from app.sessions.views import Offer, Outcome, View

CHANGES = ("response", "correction", "undo")
"""The kinds of entry that `step` counts."""

Status = Literal["waiting", "in_progress", "done", "closed"]


class Given(BaseModel):
    """A response in force."""

    step: int = Field(description="The step at which it was given. Corrections and undos name it by this.")
    item: str
    outcome: Outcome
    answer: list[str] | None = Field(None, description="As the examinee gave it. Viewers do not get it.")
    dont_know: bool = False
    corrected: bool = False


@dataclass(frozen=True)
class Log:
    session: Session
    instrument: Instrument
    entries: Sequence[Entry]

    @property
    def link(self) -> str:
        """The path of the examinee's page."""
        return f"/t/{self.session.secret}"

    @cached_property
    def strategy(self) -> StrategyInForce:
        return StrategyInForce.model_validate(self.session.strategy)

    @cached_property
    def changes(self) -> list[Entry]:
        """The entry that used up each step."""
        return [entry for entry in self.entries if entry.kind in CHANGES]

    @property
    def step(self) -> int:
        return len(self.changes)

    @cached_property
    def responses(self) -> list[Given]:
        given: dict[int | None, Given] = {}
        for entry in self.changes:
            if entry.item is not None:
                given[entry.step] = Given(
                    step=entry.step,
                    item=entry.item,
                    outcome=entry.outcome,
                    answer=entry.answer,
                    dont_know=entry.answer == [],
                )
            elif entry.kind == "correction":
                given[entry.target] = given[entry.target].model_copy(
                    update={"outcome": entry.outcome, "corrected": True}
                )
            else:
                del given[entry.target]
        return list(given.values())

    @cached_property
    def offer(self) -> Offer:
        return Offer.model_validate(next(entry.offer for entry in reversed(self.entries) if entry.offer))

    @property
    def offered(self) -> Item | None:
        """The item to give now, unless the session is done."""
        return None if self.closings or self.offer.reason else self.instrument.item(self.offer.next[0].item)

    @property
    def open_items(self) -> list[str]:
        used = {response.item for response in self.responses}
        return [item.id for item in self.instrument.items.values() if item.repeatable or item.id not in used]

    def has_offered_since(self, step: int) -> bool:
        """Whether the offer at `step` still stands: a correction in between need not cost an examinee an answer."""
        if not 0 <= step <= self.step or any(entry.kind == "response" for entry in self.changes[step:]):
            return False
        then = Offer.model_validate([self.entries[0], *self.changes][step].offer)
        return [ranked.item for ranked in then.next[:1]] == [ranked.item for ranked in self.offer.next[:1]]

    @cached_property
    def closings(self) -> list[Entry]:
        """One for each revision of the report."""
        return [entry for entry in self.entries if entry.kind == "close"]

    @property
    def status(self) -> Status:
        if self.closings:
            return "closed"
        return "done" if self.offer.reason else "in_progress" if self.changes else "waiting"

    @cached_property
    def view(self) -> View:
        """A closed session's view is the one that was logged, whatever has changed since."""
        return View.model_validate(self.closings[-1].result) if self.closings else self.view_with(self.offer)

    def view_with(self, offer: Offer) -> View:
        return views.view(self.instrument, self.strategy, self.responses, offer, self.step)

    def extended(self, entry: Entry) -> "Log":
        """This log with one more entry, which is given its place. Nothing is stored."""
        entry.session_id, entry.number, entry.step = self.session.id, len(self.entries), self.step
        return replace(self, entries=[*self.entries, entry])

    def as_of(self, revision: int) -> "Log":
        return replace(self, entries=self.entries[: self.closings[revision - 1].number + 1])


def read(db: Db, sessions: Sequence[Session]) -> list[Log]:
    entries = defaultdict(list)
    query = select(Entry).where(Entry.session_id.in_([session.id for session in sessions]))
    for entry in db.scalars(query.order_by(Entry.number)):
        entries[entry.session_id].append(entry)
    return [Log(session, instruments.load(db, session.instrument_id), entries[session.id]) for session in sessions]
