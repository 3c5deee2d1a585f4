"""All that is held about one subject, for a program and for a reader. Links and codes are left out: they are keys."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import select

from app.accounts.actor import Actor
from app.assignments.tables import Assignment, Seat, Sitting
from app.audit import recording
from app.audit import service as audit
from app.columns import now
from app.database import Db
from app.groups.tables import Subject
from app.lms.tables import Course, Grade, Registration
from app.privacy import finding
from app.privacy.finding import Found
from app.reports.summary import Summary
from app.sessions import access
from app.sessions.log import Conclusion, Given, Log, read
from app.sessions.tables import Session

_OF_AN_ENTRY = "kind", "step", "created_at", "author", "item", "outcome", "answer", "target", "details", "result"


class HeldSession(Conclusion):
    id: str
    title: str
    status: str
    created_at: datetime
    return_url: str | None
    headline: str
    probabilities: dict[str, float]
    responses: list[Given]
    shared_with: list[str]
    log: list[dict[str, Any]] = Field(description="Every entry, with what was later corrected or undone.")


class HeldSeat(BaseModel):
    id: str
    assignment: str
    extra_minutes: int
    extra_attempts: int
    attempts: list[str] = Field(description="The ids of their sessions.")
    grade_sent: float | None = Field(description="To the learning platform, from 0 to 1.")


class HeldRecord(BaseModel):
    record: Found
    active: bool | None = None
    extra_percent: int | None = None
    platform: str | None = None
    seats: list[HeldSeat] = []
    sessions: list[HeldSession]


class Access(BaseModel):
    created_at: datetime
    by: str
    action: str
    thing: str
    thing_id: str | None


class Export(BaseModel):
    exported_at: datetime
    records: list[HeldRecord]
    accesses: list[Access] = Field(description="The audit trail of these records.")


def gather(db: Db, actor: Actor, ids: Collection[str]) -> Export:
    held = [_held(db, record) for record in finding.chosen(db, actor, ids)]
    recording.about(db, [(one.record.kind, one.record.id) for one in held])
    own = [own for one in held for own in (one.record.id, *one.record.sessions, *(seat.id for seat in one.seats))]
    names = audit.names(db, actor)
    accesses = [
        Access(
            created_at=act.created_at,
            by=names.get(act.who or "", act.who or act.via),
            action=act.action,
            thing=act.thing,
            thing_id=act.thing_id,
        )
        for act in audit.concerning(db, own)
    ]
    return Export(exported_at=now(), records=held, accesses=accesses)


def as_text(export: Export) -> str:
    lines = [f"What Ascertain holds, as of {_time(export.exported_at)}"]
    for held in export.records:
        lines += ["", *_record_lines(held)]
    lines += ["", "Who has seen or changed it"] * bool(export.accesses)
    lines += [f"  {_time(one.created_at)}: {one.by} {one.action} the {one.thing}" for one in export.accesses]
    return "\n".join(lines) + "\n"


def _held(db: Db, record: Found) -> HeldRecord:
    logs = read(db, db.scalars(select(Session).where(Session.id.in_(record.sessions)).order_by(Session.id)).all())
    held = HeldRecord(record=record, sessions=[_session(db, log) for log in logs])
    if subject := db.get(Subject, record.id):
        held.active, held.extra_percent, held.seats = subject.active, subject.extra_percent, [*_seats(db, subject)]
        held.platform = db.scalar(select(Registration.name).join(Course).where(Course.group_id == subject.group_id))
    return held


def _seats(db: Db, subject: Subject) -> Iterator[HeldSeat]:
    seats = select(Seat, Assignment.title, Grade.score).select_from(Seat).join(Assignment).outerjoin(Grade)
    for seat, title, score in db.execute(seats.where(Seat.subject_id == subject.id).order_by(Seat.id)).all():
        attempts = select(Sitting.session_id).where(Sitting.seat_id == seat.id).order_by(Sitting.number)
        yield HeldSeat(
            id=seat.id,
            assignment=title,
            extra_minutes=seat.extra_minutes,
            extra_attempts=seat.extra_attempts,
            attempts=[*db.scalars(attempts)],
            grade_sent=score,
        )


def _session(db: Db, log: Log) -> HeldSession:
    return HeldSession(
        id=log.session.id,
        title=log.instrument.document.title,
        status=log.status,
        created_at=log.session.created_at,
        return_url=log.session.return_url,
        headline=Summary(log.instrument, log.view).headline,
        probabilities=log.view.marginals,
        responses=log.responses,
        shared_with=[reader.name for reader in access.readers(db, log.session)],
        log=[
            {part: value for part in _OF_AN_ENTRY if (value := getattr(entry, part)) is not None}
            for entry in log.entries
        ],
        **dict(log.conclusion),
    )


def _record_lines(held: HeldRecord) -> Iterator[str]:
    record = held.record
    yield f"{record.label}, in {record.place}, since {_time(record.created_at)}"
    yield from _facts(
        "  ",
        ("ID", record.external_id),
        ("Learning platform", held.platform),
        ("Has left", "yes" * (held.active is False)),
        ("Extra time in per cent", held.extra_percent),
    )
    for seat in held.seats:
        yield f"  Assignment: {seat.assignment}"
        grade = None if seat.grade_sent is None else f"{seat.grade_sent:.0%}"
        extras = ("Extra minutes", seat.extra_minutes), ("Extra attempts", seat.extra_attempts)
        yield from _facts("    ", *extras, ("Grade sent", grade))
    for session in held.sessions:
        yield f"  Session: {session.title}, begun {_time(session.created_at)}, {session.status}"
        written = ("Result", session.headline), ("Conclusion", session.conclusion), ("Note", session.note)
        yield from _facts("    ", *written, ("Shared with", ", ".join(session.shared_with)))
        for given in session.responses:
            answer = f"answered {', '.join(given.answer)}; " if given.answer else "did not know; " * given.dont_know
            outcome = "unknown" if given.outcome is None else given.outcome
            yield f"    {given.item}: {answer}outcome {outcome}{' (corrected)' * given.corrected}"


def _facts(indent: str, *facts: tuple[str, object]) -> Iterator[str]:
    return (f"{indent}{term}: {value}" for term, value in facts if value)


def _time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M UTC")
