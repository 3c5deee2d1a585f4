"""How each item of an assignment did, and whose responses the model explains badly."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from threading import Condition
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from pydantic import BaseModel, Field
from sqlalchemy import func

from app.assignments.access import Assigned
from app.assignments.tables import Seat
from app.database import Db
from app.groups.tables import Subject
from app.instruments import outcomes
from app.instruments.instrument import Instrument
from app.instruments.kinds import posets
from app.instruments.kinds.base import Item
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument
from app.instruments.outcomes import Outcome
from app.items import evidence, flags
from app.items.figures import AnswerCount, ItemFigures
from app.sessions.digest import Digest
from app.sessions.tables import Session
from core.poset import fit
from core.poset.model import PosetModel

_MOST_CELLS = 2**22
"""Of attempts times states."""
_COMMON = 3
"""Answers given less often are pooled by outcome when the two sides are told apart."""
_FEWEST = 3
"""A side that is expected to hold fewer students has no share."""
_SURE = 0.8


class Pattern(BaseModel):
    """A reason to look at an attempt, and no proof of anything."""

    session: str
    subject: str = ""
    odds: float = Field(description="How much likelier the responses are if many had nothing to do with the skills.")
    answered: int
    missed: list[str] = Field(description="Failed, although the other responses point to having the skills.")
    managed: list[str] = Field(description="Passed, although the other responses point to lacking them.")


class Statistics(BaseModel):
    finished: int = Field(description="The number of finished attempts.")
    used: int = Field(description="The latest so many are counted: all, unless the instrument has very many states.")
    items: list[ItemFigures] = Field(description="Those that were given: flagged ones first, then the most given.")
    patterns: list[Pattern] = Field(description="The worst fitting first.")


class _Kind(NamedTuple):
    """Responses that are all alike."""

    item: str
    outcome: Outcome
    answer: str | None


@dataclass
class _Sums:
    count: float
    has: float
    credit: float
    credit_has: float
    expected: float
    squares: float


def of(db: Db, assigned: Assigned) -> Statistics:
    """Worked out again only when a finished attempt has been added or changed."""
    closed = evidence.sessions_of(assigned.assignment).where(Session.status == "closed")
    count, length = db.execute(closed.with_only_columns(func.count(), func.sum(Session.length))).one()
    found = _computed(db, assigned, (count, length))
    odd = closed.join(Subject, Subject.id == Seat.subject_id).where(Session.id.in_([p.session for p in found.patterns]))
    names = dict(db.execute(odd.with_only_columns(Session.id, func.coalesce(Subject.name, Subject.external_id))).all())
    patterns = [one.model_copy(update={"subject": names.get(one.session, "")}) for one in found.patterns]
    return found.model_copy(update={"patterns": patterns})


@cached(LRUCache(32), key=lambda db, assigned, state: (assigned.assignment.id, state), condition=Condition())
def _computed(db: Db, assigned: Assigned, state: object) -> Statistics:
    return from_digests(assigned.instrument, evidence.finished(db, assigned.assignment))


def from_digests(instrument: Instrument, finished: dict[str, Digest]) -> Statistics:
    model = _model_with_pilots(instrument) if instrument.bank_rules.pilots else instrument.model
    assert isinstance(model, PosetModel)
    sessions = list(finished)[-max(1, _MOST_CELLS // len(model.merged.prior)) :]
    digests = [finished[session] for session in sessions]
    numbers: dict[tuple[str, Outcome, str | None], int] = defaultdict(lambda: len(numbers))
    given = chain.from_iterable(zip(one["items"], one["outcomes"], one["answers"], strict=True) for one in digests)
    alike = np.fromiter(map(numbers.__getitem__, given), np.intp)
    kinds = list(map(_Kind._make, numbers))
    counts = np.bincount(alike, minlength=len(kinds))

    code_of = cache(lambda item, outcome: outcomes.coded(instrument.items[item], outcome))
    items = np.array([model.item_code(kind.item) for kind in kinds], np.intp)
    codes = np.array([code_of(kind.item, kind.outcome) for kind in kinds], np.float64)
    known = np.isfinite(codes[alike])
    subjects = np.arange(len(digests)).repeat([len(one["items"]) for one in digests])[known]
    alike = alike[known]
    responses = fit.Responses(subjects, items[alike], codes[alike])
    found = fit.fit_of(model, responses, len(digests), np.array([*map(instrument.is_scored, instrument.items)]))

    # A rare answer joins the others with its outcome, and a score those in the same fifth of the range.
    pooled = -1 - (5 * responses.items + (4.999 * found.credit).astype(np.intp))
    answers = np.unique(np.where(counts[alike] >= _COMMON, alike, pooled), return_inverse=True)[1]
    has = fit.with_skills(found.has, responses.items, answers)
    terms = None, has, found.credit, has * found.credit, found.expected, (found.credit - found.expected) ** 2
    sums = np.array([np.bincount(alike, term, len(kinds)) for term in terms], np.float64)

    rows: dict[str, list[int]] = defaultdict(list)
    for row, kind in enumerate(kinds):
        rows[kind.item].append(row)
    figures = []
    for name, own in rows.items():
        item, total = instrument.items[name], _Sums(*sums[:, own].sum(axis=1).tolist())
        listed = [_answer(item, kinds[row], int(counts[row]), float(sums[1, row]), total) for row in own]
        one = _figures(item, sorted(listed, key=lambda answer: -answer.count), total)
        figures.append(one.model_copy(update={"flags": flags.of(item, one, total.has)}))
    figures.sort(key=lambda one: (flags.rank(one), -one.given, one.id))
    patterns = _patterns(instrument, sessions, responses, found)
    return Statistics(finished=len(finished), used=len(sessions), items=figures, patterns=patterns)


@lru_cache(8)
def _model_with_pilots(instrument: Instrument) -> PosetModel:
    assert isinstance(instrument.document, SkillsDocument | PosetDocument)
    return posets.build(instrument.document)


def _answer(item: Item, kind: _Kind, count: int, has: float, total: _Sums) -> AnswerCount:
    return AnswerCount(
        answer=None if kind.answer is None else evidence.answer_of(item, kind.answer),
        outcome=kind.outcome,
        count=count,
        with_skills=_share(has, total.has),
        without_skills=_share(0 if kind.outcome is None else count - has, total.count - total.has),
    )


def _figures(item: Item, answers: list[AnswerCount], total: _Sums) -> ItemFigures:
    return ItemFigures(
        id=item.id,
        pilot=item.pilot,
        given=sum(one.count for one in answers),
        dont_know=sum(one.count for one in answers if one.answer == []),
        observed=_share(total.credit, total.count, 1),
        expected=_share(total.expected, total.count, 1),
        # The 1 keeps a run of small residuals, all on one side, from looking significant.
        z=(total.credit - total.expected) / (total.squares + 1) ** 0.5,
        with_skills=_share(total.credit_has, total.has),
        without_skills=_share(total.credit - total.credit_has, total.count - total.has),
        answers=answers,
    )


def _share(part: float, whole: float, fewest: float = _FEWEST) -> float | None:
    return min(1, max(0, part / whole)) if whole >= fewest else None


def _patterns(instrument: Instrument, sessions: list[str], responses: fit.Responses, found: fit.Fit) -> list[Pattern]:
    names, patterns = list(instrument.items), []
    missed, managed = (found.credit < 0.5) & (found.has > _SURE), (found.credit > 0.5) & (found.has < 1 - _SURE)
    for subject in np.flatnonzero(found.odds >= fit.ODD).tolist():
        own = slice(*responses.subjects.searchsorted([subject, subject + 1]))
        items = responses.items[own]
        patterns.append(
            Pattern(
                session=sessions[subject],
                odds=found.odds[subject],
                answered=len(items),
                missed=[names[item] for item in items[missed[own]]],
                managed=[names[item] for item in items[managed[own]]],
            )
        )
    return sorted(patterns, key=lambda one: -one.odds)
