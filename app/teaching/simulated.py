"""Simulated students taking an assignment: the logs that live sessions would leave, worked out as one batch."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from fractions import Fraction

import numpy as np
from sqlalchemy import select

from app.assignments import attempts
from app.assignments.access import Assigned
from app.assignments.tables import Seat, Sitting
from app.columns import new_id
from app.database import Db, insert_all
from app.groups.tables import Subject
from app.instruments.instrument import Instrument
from app.questions.numbers import parse_number
from app.questions.schema import MultipleChoice, Number, Question, ShortText
from app.sessions import digest, views
from app.sessions.access import new_secret
from app.sessions.log import Log
from app.sessions.marking import mark
from app.sessions.tables import Entry
from app.sessions.views import Offer, Ranked
from core.poset.model import PosetModel
from core.progress import Progress, seeds_for
from core.stopping import Reason

_DONT_KNOW = 0.15
_PATIENCE = 3
"""How many answers are given by someone who does not finish."""


def sit(
    db: Db,
    assigned: Assigned,
    skills: Sequence[Collection[str] | None],
    started: datetime,
    random: np.random.Generator,
    *,
    number: int = 1,
    unfinished: Collection[int] = (),
    cut_short: Collection[int] = (),
) -> None:
    """`skills` has what each of the roster truly holds, or None if absent. The others name places in the roster.

    Every item must have a question that is right or wrong.
    """
    query = select(Seat.id, Subject.name).join(Subject).where(Seat.assignment_id == assigned.assignment.id)
    seats = db.execute(query.order_by(Subject.id)).all()
    present = {place: own for place, own in enumerate(skills) if own is not None}
    logs = []
    for place in present:
        session = attempts.session_for(assigned)
        session.id, session.secret, session.seed = new_id(), new_secret(), int(random.integers(2**53))
        session.subject = f"{seats[place].name} (simulated)"
        session.created_at = started + timedelta(seconds=random.uniform(0, 120))
        logs.append(Log(session, assigned.instrument, []).extended(Entry(kind="start", created_at=session.created_at)))
    hasty = {row for row, place in enumerate(present) if place in unfinished or place in cut_short}
    logs = _answered(logs, [*present.values()], hasty, random)
    for row, place in enumerate(present):
        log = logs[row]
        if log.offer.reason or place in cut_short:
            result = log.view_with(Offer(next=[], reason=log.offer.reason or "cut_short")).model_dump()
            log = logs[row] = log.extended(Entry(kind="close", result=result, created_at=log.entries[-1].created_at))
        for column, value in (digest.columns_of(log) | {"active_at": log.entries[-1].created_at}).items():
            setattr(log.session, column, value)
    insert_all(db, [log.session for log in logs])
    insert_all(db, [entry for log in logs for entry in log.entries])
    sittings = zip(present, logs, strict=True)
    db.add_all(Sitting(seat_id=seats[place].id, number=number, session_id=log.session.id) for place, log in sittings)
    db.flush()


def _answered(
    logs: list[Log], skills: list[Collection[str]], hasty: set[int], random: np.random.Generator
) -> list[Log]:
    instrument, engine = logs[0].instrument, logs[0].instrument.engine(logs[0].strategy)
    model, logs = instrument.model, [*logs]
    assert isinstance(model, PosetModel)
    truth = np.array([model.merged.of[model.space.fitting([*own], [])][0] for own in skills])
    seeds = np.concatenate([seeds_for(log.session.seed) for log in logs])
    rows, progress = np.arange(len(logs)), Progress.start(model, len(logs))
    while True:
        advice = engine.ask(progress, seeds[rows])
        for row, item, score, reason in zip(rows, advice.items[:, 0], advice.scores[:, 0], advice.reasons, strict=True):
            best = [] if reason else [Ranked(item=model.item_name(item), score=max(score, 0))]
            logs[row].entries[-1].offer = Offer(next=best, reason=views.reason_of(Reason(reason))).model_dump()
        going = np.flatnonzero((advice.reasons == 0) & ~(np.isin(rows, [*hasty]) & (progress.given >= _PATIENCE)))
        if not going.size:
            return logs
        rows, items = rows[going], advice.items[going]
        outcomes = model.respond(truth[rows], items[:, 0], random.random(len(rows)))
        for place, row in enumerate(rows):
            entry = _response(instrument, model.item_name(items[place, 0]), bool(outcomes[place]), random)
            entry.created_at = logs[row].entries[-1].created_at + timedelta(seconds=random.uniform(15, 80))
            logs[row], outcomes[place] = logs[row].extended(entry), entry.outcome
        progress = progress.take(going).tell(items, outcomes[:, None])


def _response(instrument: Instrument, name: str, right: bool, random: np.random.Generator) -> Entry:
    item = instrument.item(name)
    assert item.question
    answer = _key(item.question) if right else [] if random.random() < _DONT_KNOW else _mistake(item.question, random)
    return Entry(kind="response", item=name, answer=answer, outcome=mark(item, item.question, answer or None))


def _key(question: Question) -> list[str]:
    if isinstance(question, MultipleChoice):
        return [*question.key]
    return [question.key[0] if isinstance(question, ShortText) else question.key]


def _mistake(question: Question, random: np.random.Generator) -> list[str]:
    if isinstance(question, ShortText):
        return []
    if isinstance(question, Number):
        key = parse_number(question.key).value
        return [str(key + [Fraction(1), Fraction(1, key.denominator), key][random.integers(3)])]
    wrong = [choice.id for choice in question.choices if choice.id not in _key(question)]
    return [wrong[random.integers(len(wrong))]] if wrong else []
