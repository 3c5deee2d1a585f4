"""Change between two results of the same students: two attempts at one assignment, or two assignments."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import select

from app.accounts.actor import Actor
from app.assignments.access import Assigned
from app.assignments.standings import Standing
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import InvalidError
from app.instruments import service as instruments
from app.reports.summary import UNDETERMINED, UNSURE
from app.sessions.digest import Digest
from app.teaching import findings as found
from app.teaching.findings import Findings, Profiles
from app.teaching.lesson import Student
from app.teaching.sheets import leaf
from core import intervals

ATTEMPTS = "attempts"
_A_PAGE, _MOST_OFFERED = 100, 20


class SkillChange(BaseModel):
    id: str
    name: str
    compared: int = Field(description="The students for whom it was determined both times.")
    before: int
    after: int
    gained: int
    lost: int
    interval: tuple[float, float] | None = Field(description="95%, of the change in the share who have it.")
    verdict: Literal["rose", "fell", "unclear"]


class Step(BaseModel):
    skill: str
    probability: float = Field(description="That it really changed, taking the two results as independent.")
    clear: bool = Field(description=f"The probability is at least {UNSURE}.")


class StudentChange(Student):
    before: int
    after: int
    gained: list[Step]
    lost: list[Step]


class Change(BaseModel):
    against: str = Field(description=f"An assignment's id, or `{ATTEMPTS}` for the first and the latest attempt.")
    earlier: str
    later: str
    compared: int = Field(description="The students with enough evidence both times.")
    left_out: int
    with_clear_gain: int
    with_clear_loss: int
    skills: list[SkillChange]
    students: list[StudentChange]
    page: int
    pages: int


class _Pairs(NamedTuple):
    students: list[Standing]
    before: Profiles
    after: Profiles
    titles: tuple[str, str]


def comparable(db: Db, assigned: Assigned) -> list[Assignment]:
    """The group's other assignments on the same skills: the earlier ones, then the later, each nearest first."""
    own = assigned.assignment
    query = select(Assignment).where(Assignment.group_id == own.group_id, Assignment.id != own.id)
    others = db.scalars(query.order_by(Assignment.id.desc())).all()
    nearest = [one for one in others if one.id < own.id] + [one for one in reversed(others) if one.id > own.id]
    skills = assigned.instrument.names.keys()
    return [one for one in nearest[:_MOST_OFFERED] if instruments.load(db, one.instrument_id).names.keys() == skills]


def between(db: Db, actor: Actor, findings: Findings, against: str, page: int) -> Change:
    """Unless told what against: between attempts if anyone has two, or else with the nearest assignment."""
    pairs = _attempts(findings)
    if not against:
        others = [] if pairs.students else comparable(db, findings.assigned)
        against = others[0].id if others else ATTEMPTS
    if against != ATTEMPTS:
        pairs = _assignments(findings, found.find(db, actor, against))
    names = findings.assigned.instrument.names
    places = [
        [*map({one: at for at, one in enumerate(side.instrument.names)}.__getitem__, names)] for side in pairs[1:3]
    ]
    (had, open_then, then), (has, open_now, now) = (
        (side.held[:, own], side.verdicts[:, own] == UNDETERMINED, side.chances[:, own])
        for side, own in zip((pairs.before, pairs.after), places, strict=True)
    )
    known = ~(open_then | open_now)
    gained, lost = known & has & ~had, known & had & ~has
    sure = np.where(gained, (1 - then) * now, then * (1 - now))
    tallies = (marked.sum(axis=0).tolist() for marked in (known, known & had, gained, lost))

    def steps(row: int, marked: Sequence[bool]) -> list[Step]:
        changed = compress(zip(names, sure[row].tolist(), strict=True), marked)
        return [Step(skill=skill, probability=chance, clear=chance >= UNSURE) for skill, chance in changed]

    shown = leaf(range(len(pairs.students)), page, _A_PAGE)
    return Change(
        against=against,
        earlier=pairs.titles[0],
        later=pairs.titles[1],
        compared=len(pairs.students),
        left_out=len(findings.everyone) - len(pairs.students),
        with_clear_gain=int((gained & (sure >= UNSURE)).any(axis=1).sum()),
        with_clear_loss=int((lost & (sure >= UNSURE)).any(axis=1).sum()),
        skills=[_of_skill(*skill, *counts) for skill, *counts in zip(names.items(), *tallies, strict=True)],
        students=[
            StudentChange(
                seat=pairs.students[row].seat_id,
                name=pairs.students[row].label,
                before=int(had[row].sum()),
                after=int(has[row].sum()),
                gained=steps(row, gained[row].tolist()),
                lost=steps(row, lost[row].tolist()),
            )
            for row in shown.rows
        ],
        page=shown.number,
        pages=shown.pages,
    )


def _of_skill(skill: str, name: str, compared: int, before: int, gained: int, lost: int) -> SkillChange:
    interval = intervals.shift(gained - lost, gained + lost, compared)[1:] if compared else None
    return SkillChange(
        id=skill,
        name=name,
        compared=compared,
        before=before,
        after=before + gained - lost,
        gained=gained,
        lost=lost,
        interval=interval,
        verdict="rose" if interval and interval[0] > 0 else "fell" if interval and interval[1] < 0 else "unclear",
    )


def _attempts(findings: Findings) -> _Pairs:
    twice = [(student, sound) for student in findings.students if len(sound := _sound(student)) > 1]
    before, after = (Profiles(findings.assigned.instrument, [sound[end] for _, sound in twice]) for end in (0, -1))
    return _Pairs([student for student, _ in twice], before, after, ("First attempt", "Latest attempt"))


def _sound(student: Standing) -> list[Digest]:
    return [one.digest for one in student.attempts if one.digest and one.digest["conclusive"]]


def _assignments(own: Findings, other: Findings) -> _Pairs:
    ours, theirs = own.assigned, other.assigned
    if ours.assignment.id == theirs.assignment.id or ours.group.id != theirs.group.id:
        raise InvalidError("Compare with another assignment of the same group.")
    if ours.instrument.names.keys() != theirs.instrument.names.keys():
        raise InvalidError(f"“{theirs.assignment.title}” tests other skills, so the two cannot be compared.")
    sides = sorted([own, other], key=lambda side: side.assigned.assignment.id)
    results = [
        {student.subject_id: digest for student, digest in zip(side.students, side.profiles.digests, strict=True)}
        for side in sides
    ]
    both = [student for student in own.students if all(student.subject_id in side for side in results)]
    before, after = (
        Profiles(side.assigned.instrument, [digests[student.subject_id] for student in both])
        for side, digests in zip(sides, results, strict=True)
    )
    return _Pairs(both, before, after, (sides[0].assigned.assignment.title, sides[1].assigned.assignment.title))
