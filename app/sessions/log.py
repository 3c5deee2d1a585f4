"""A session's log, and everything that is derived from it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, cast

from pydantic import Field, field_serializer
from sqlalchemy import bindparam, select

from app.columns import table_of
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.instruments import service as instruments
from app.instruments.fields import Line, Part, Prose
from app.instruments.instrument import Instrument
from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome
from app.instruments.strategies import StrategyInForce
from app.sessions import keys, paths, rounds, views
from app.sessions.clock import Clock, clock_of
from app.sessions.tables import Entry, Session
from app.sessions.views import ItemName, Offer, View
from core.belief import Belief
from core.lazy import cached_property
from core.pooling.model import SEPARATOR

CHANGES = ("response", "correction", "undo", "reoffer")
"""The kinds of entry that `step` counts."""

_ROWS = table_of(Entry)
_ENTRIES = select(_ROWS).where(_ROWS.c.session_id.in_(bindparam("ids", expanding=True))).order_by(_ROWS.c.number)

Why = Literal["cannot", "pending"] | None
Status = Literal["waiting", "in_progress", "done", "closed"]


class Remarks(Part):
    presenting: bool = Field(default=False, description="The subject came with it: it counts towards no length.")
    status: Why = Field(
        default=None, description="Why the outcome is null: the test cannot be done, or its result is awaited."
    )


class Conclusion(Part):
    conclusion: Line = Field(default="", description="The clinician's own, which need not be the engine's.")
    note: Prose = ""


class Given(Remarks):
    """A response in force."""

    step: int = Field(description="The step at which it was given. Corrections and undos name it by this.")
    item: ItemName
    outcome: Outcome
    round: int | None = Field(default=None, description="In a batch, the round in which it came.")
    answer: list[str] | None = Field(None, description="As the examinee gave it. Viewers do not get it.")
    dont_know: bool = False
    corrected: bool = False
    rescored: bool = Field(default=False, description="A new key changed the outcome.")
    void: bool = Field(default=False, description="The item was voided, so the outcome is null.")

    @field_serializer("item")
    def _pool_as_list(self, item: str) -> str | list[str]:
        return item if self.round is None else item.split(SEPARATOR)

    @property
    def by_key(self) -> bool:
        """Whether the outcome follows from the answer, rather than from what staff entered."""
        return self.answer is not None and not self.corrected


@lru_cache(maxsize=8192, typed=True)
def _given(
    step: int, item: str, outcome: Outcome, number: int | None, answer: tuple[str, ...] | None, **remarks: Any
) -> Given:
    """Each response is read again at every later step, and making it anew would be a tenth of that step."""
    listed = None if answer is None else [*answer]
    return Given(step=step, item=item, outcome=outcome, round=number, answer=listed, dont_know=listed == [], **remarks)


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
    def _stored(self) -> paths.Stored:
        return paths.stored(self.session.strategy)

    @property
    def strategy(self) -> StrategyInForce:
        return self._stored.strategy

    @cached_property
    def path(self) -> paths.Path:
        return paths.Path(self.instrument, self._stored, self.responses)

    @cached_property
    def changes(self) -> list[Entry]:
        """The entry that used up each step."""
        return [entry for entry in self.entries if entry.kind in CHANGES]

    @property
    def step(self) -> int:
        return len(self.changes)

    @cached_property
    def amendments(self) -> keys.Amendments:
        stated = next(entry for entry in reversed(self.entries) if entry.kind in ("start", "amendment"))
        return dict((stated.details or {}).get("amendments", {}))

    @cached_property
    def responses(self) -> list[Given]:
        return [self._amended(given) if given.item in self.amendments else given for given in self.recorded]

    def _amended(self, given: Given) -> Given:
        if (key := self.amendments[given.item]) is None:
            return given.model_copy(update={"outcome": None, "void": True})
        if not given.by_key:
            return given
        outcome = keys.remarked(self.instrument.item(given.item), key, given.answer or [])
        return given.model_copy(update={"outcome": outcome, "rescored": outcome != given.outcome})

    def why_revised(self, closing: Entry) -> str:
        """Empty unless an amendment caused it."""
        before = self.entries[closing.number - 1]
        return str((before.details or {}).get("why", "")) if before.kind == "amendment" else ""

    @cached_property
    def recorded(self) -> list[Given]:
        """Under the instrument's own keys. A result that was pending is replaced by the next response to its item."""
        given: dict[int | None, Given] = {}
        latest: dict[str, int] = {}
        for entry in self.changes:
            item, step, remarks = entry.item, entry.step, entry.details or {}
            if item is not None:
                if (late := given.get(latest.get(item))) and late.status == "pending":
                    del given[late.step]
                number = self._offered_before(entry)["round"] if self.instrument.pooling else None
                answer = None if entry.answer is None else tuple(entry.answer)
                given[step], latest[item] = _given(step, item, entry.outcome, number, answer, **remarks), step
            elif entry.kind == "correction":
                old = given[entry.target]
                corrected = old.corrected or old.status != "pending"
                update = {"outcome": entry.outcome, "status": remarks.get("status"), "corrected": corrected}
                given[entry.target] = old.model_copy(update=update)
            elif entry.kind == "undo":
                del given[entry.target]
        return list(given.values())

    @cached_property
    def offer(self) -> Offer:
        return Offer.model_validate(next(entry.offer for entry in reversed(self.entries) if entry.offer))

    def offer_at(self, step: int) -> Offer:
        """The one that stood when this step was used."""
        return Offer.model_validate(self._offered_before(self.changes[step]))

    def _offered_before(self, entry: Entry) -> dict[str, Any]:
        return next(offer for number in reversed(range(entry.number)) if (offer := self.entries[number].offer))

    @property
    def offered(self) -> Item | None:
        """The item to give now, unless the session is done."""
        return None if self.closings or self.offer.reason else self.instrument.item(self.offer.next[0].item)

    @property
    def open_items(self) -> list[str]:
        used = {response.item for response in self.responses}
        items, void = self.instrument.items.values(), keys.void_in(self.amendments)
        return [item.id for item in items if (item.repeatable or item.id not in used) and item.id not in void]

    def item_at(self, step: int) -> Item:
        """That of the response given at `step`."""
        name = self.changes[step].item if step < self.step else None
        if name is None:
            raise InvalidError(f"No response in force was given at step {step}.")
        return self.instrument.item(name)

    def shown_at(self, step: int) -> Item | None:
        """The item that was offered at `step`, if it can still be answered, whatever staff have corrected since."""
        if self.closings or not 0 <= step <= self.step:
            return None
        then = self.offer if step == self.step else Offer.model_validate([self.entries[0], *self.changes][step].offer)
        if then.reason or then.next[0].item not in self.open_items:
            return None
        name, since = then.next[0].item, self.changes[step:]
        answered = any(entry.item == name or (entry.item and entry.answer is not None) for entry in since)
        return None if answered else self.instrument.item(name)

    @property
    def clock(self) -> Clock:
        return clock_of(self.session.deadline, self.session.paused_at)

    @cached_property
    def revisions(self) -> list[Entry]:
        """The close behind each revision of the report, those before a reopening included."""
        return [entry for entry in self.entries if entry.kind == "close"]

    @cached_property
    def closings(self) -> list[Entry]:
        """The revisions, if the session is closed now."""
        reopened = self.revisions and any(entry.kind == "reopen" for entry in self.entries[self.revisions[-1].number :])
        return [] if reopened else self.revisions

    @property
    def closed_at(self) -> datetime | None:
        """Later corrections do not move it, and reopening does."""
        opened = max(entry.number for entry in self.entries if entry.kind in ("start", "reopen"))
        return next((entry.created_at for entry in self.closings if entry.number > opened), None)

    @property
    def conclusion(self) -> Conclusion:
        return Conclusion.model_validate(self.revisions[-1].details or {} if self.revisions else {})

    @property
    def status(self) -> Status:
        if self.closings:
            return "closed"
        return "done" if self.offer.reason else "in_progress" if self.changes else "waiting"

    @cached_property
    def view(self) -> View:
        """A closed session's view is the one that was logged, whatever has changed since."""
        return View.model_validate(self.closings[-1].result) if self.closings else self.view_with(self.offer)

    @cached_property
    def belief(self) -> Belief:
        return views.progress_of(self.instrument, self.strategy, self.responses).belief

    def view_with(self, offer: Offer) -> View:
        if self.instrument.pooling:
            return rounds.view(self.instrument, self.strategy, self.responses, offer, self.step)
        return self.path.view(offer, self.step)

    def extended(self, entry: Entry) -> "Log":
        """This log with one more entry, which is given its place. Nothing is stored."""
        entry.session_id, entry.number, entry.step = self.session.id, len(self.entries), self.step
        longer = Log(self.session, self.instrument, [*self.entries, entry])
        vars(longer)["_stored"] = self._stored
        return longer

    def as_of(self, revision: int | None) -> "Log":
        if revision is None:
            return self
        if not 1 <= revision <= len(self.revisions):
            raise NotFoundError("The report has no such revision.")
        return replace(self, entries=self.entries[: self.revisions[revision - 1].number + 1])


def read(db: Db, sessions: Sequence[Session]) -> list[Log]:
    """A stored entry never changes, so its plain row stands in for it, at a third of the cost."""
    entries = defaultdict(list)
    for row in db.execute(_ENTRIES, {"ids": [session.id for session in sessions]}).all() if sessions else ():
        entries[row.session_id].append(cast(Entry, row))
    if any(session.id not in entries for session in sessions):
        raise NotFoundError("This session has just been erased, so nothing was recorded.")
    return [Log(session, instruments.load(db, session.instrument_id), entries[session.id]) for session in sessions]
