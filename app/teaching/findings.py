"""What an assignment found about each student, as arrays that every class report works from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from app.accounts.actor import Actor
from app.assignments import access, standings
from app.assignments.access import Assigned
from app.assignments.standings import Attempt, Standing
from app.database import Db
from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.reports.summary import HOLDS, READY, against_norms, fringe, order_of, verdicts_of
from app.sessions.digest import Digest
from core.arrays import Bools, Floats, Ints
from core.lazy import cached_property
from core.order import bottom_up

Lack = Literal["not_enough_evidence", "unfinished", "not_started"]


class Words(NamedTuple):
    """What an instrument's features are called, and what it is to have one."""

    noun: str
    verb: str
    verdicts: tuple[str, str, str, str]
    """In the order of `summary.VERDICTS`."""


def words_for(instrument: Instrument) -> Words:
    if against_norms(instrument):
        return Words("area", "met expectations in", ("Below expected", "To work on", "Undetermined", "As expected"))
    if instrument.document.kind == "poset":
        return Words("state", "reached", ("Not yet", "Ready for it", "Undetermined", "Reached"))
    levelled = len(instrument.names) > len(getattr(instrument.document, "skills", ()))
    noun = "skill level" if levelled else "skill"
    return Words(noun, "mastered", ("Not yet", "Ready to learn", "Undetermined", "Mastered"))


@dataclass(frozen=True)
class Profiles:
    """Results that had enough evidence. The arrays are `[results, features]`."""

    instrument: Instrument
    digests: Sequence[Digest]

    @cached_property
    def verdicts(self) -> Ints:
        return verdicts_of(self.instrument, [(digest["holds"], digest["undetermined"]) for digest in self.digests])

    @cached_property
    def held(self) -> Bools:
        return np.equal(self.verdicts, HOLDS)

    @cached_property
    def chances(self) -> Floats:
        return np.array([digest["marginals"] for digest in self.digests]).reshape(-1, len(self.instrument.names))

    @cached_property
    def ready(self) -> Bools:
        """Someone who is surely ready for nothing starts on what is undetermined, so only a full profile has none."""
        sure = self.verdicts == READY
        return np.where(sure.any(axis=1, keepdims=True), sure, fringe(self.instrument, self.held))

    @cached_property
    def priority(self) -> Ints:
        """The features, best to start on first: by how much rests on each, how common it is, how many items need it."""
        instrument, order = self.instrument, order_of(self.instrument)
        above: dict[str, set[str]] = {feature: set() for feature in order}
        for feature in reversed(bottom_up(order, "prerequisites")):
            for below in order[feature]:
                above[below] |= above[feature] | {feature}
        uses = Counter(skill for item in instrument.items.values() for skill in getattr(item, "skills", ()))
        common = instrument.model.prior().marginals()[0].round(6)
        return np.lexsort([[-uses[one] for one in order], -common, [-len(above[one]) for one in order]])

    @cached_property
    def starts(self) -> list[int | None]:
        """The feature that each should start on, if any is left."""
        firsts = self.priority[self.ready[:, self.priority].argmax(axis=1)].tolist()
        left: Bools = np.asarray(self.ready.any(axis=1))
        return [first if some else None for first, some in zip(firsts, left.tolist(), strict=True)]


class Findings(NamedTuple):
    assigned: Assigned
    everyone: list[Standing]
    students: list[Standing]
    """Those with enough evidence, in the order of `attempts` and `profiles`."""
    attempts: list[Attempt]
    profiles: Profiles
    apart: dict[Lack, list[Standing]]


def find(db: Db, actor: Actor, assignment_id: str, seat_id: str | None = None) -> Findings:
    assigned = access.find(db, actor, assignment_id)
    if assigned.instrument.network:
        raise InvalidError("Class reports are for instruments of skills or states, not for networks.")
    return of(assigned, standings.of_everyone(db, assigned.assignment, seat_id=seat_id))


def of(assigned: Assigned, everyone: list[Standing]) -> Findings:
    students, attempts, digests = [], [], []
    apart: dict[Lack, list[Standing]] = {"not_enough_evidence": [], "unfinished": [], "not_started": []}
    for standing in everyone:
        attempt = standings.counted(assigned.assignment, standing.attempts)
        if attempt and attempt.digest and attempt.digest["conclusive"]:
            students.append(standing)
            attempts.append(attempt)
            digests.append(attempt.digest)
        else:
            lack: Lack = "not_enough_evidence" if attempt else "unfinished" if standing.attempts else "not_started"
            apart[lack].append(standing)
    return Findings(assigned, everyone, students, attempts, Profiles(assigned.instrument, digests), apart)
