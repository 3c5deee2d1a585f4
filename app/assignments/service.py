"""Making, changing and deleting assignments."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import delete, select

from app.accounts.actor import Actor
from app.assignments import access, seats, timing, zones
from app.assignments.access import Assigned
from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.errors import ConflictError, InvalidError
from app.groups import access as group_access
from app.groups import service as groups
from app.groups.tables import Group
from app.instruments import service as instruments
from app.instruments.fields import Line, Name, Part
from app.instruments.instrument import Instrument
from app.instruments.strategies import Constraints, StrategyChoice, StrategyInForce
from app.sessions.marking import delivered

VARIETY = 0.15
_IN_SET_ORDER = "optimal", "fixed"
_LOCAL = "Without an offset, it is read in `time_zone`."


class Terms(Part):
    title: Line | None = Field(default=None, description="The instrument's, if left out.")
    strategy: StrategyChoice | None = None
    time_zone: Name = Field(default="UTC", examples=["Europe/Paris"])
    opens_at: datetime | None = Field(default=None, description=_LOCAL)
    closes_at: datetime | None = Field(default=None, description=_LOCAL)
    minutes: int | None = Field(default=None, ge=1, le=1440, description="The time limit of each attempt.")
    attempts: int = Field(default=1, ge=1, le=100)
    counting: Literal["first", "last", "best"] = Field(default="last", description="Which attempt counts.")
    shows_result: bool = Field(default=False, description="Whether examinees see their own result.")
    shuffles: bool = Field(default=True, description="Whether each examinee gets the choices in another order.")


class NewAssignment(Terms):
    group: Name
    instrument: Name


def create(db: Db, actor: Actor, wanted: NewAssignment) -> Assigned:
    group = group_access.find(db, actor, wanted.group)
    return _given(db, _prepared(db, actor, wanted.instrument, wanted), group)


def create_with_group(
    db: Db, actor: Actor, instrument_id: str, terms: Terms, name: str, people: Sequence[groups.Person]
) -> Assigned:
    """Nothing is stored unless both the group and the assignment are sound."""
    assignment = _prepared(db, actor, instrument_id, terms)
    return _given(db, assignment, groups.create(db, actor, name, people))


def change(db: Db, actor: Actor, assignment_id: str, changes: Terms) -> Assigned:
    """What `changes` leaves out stays. Times apply to attempts under way too; the rest of a test only to new ones."""
    assigned = access.find(db, actor, assignment_id)
    assignment = assigned.assignment
    kept = {name: getattr(assignment, name) for name in Terms.model_fields.keys() - changes.model_fields_set}
    terms = changes.model_copy(update=kept | {"strategy": changes.strategy})
    before = StrategyInForce.model_validate(assignment.strategy)
    for column, value in _columns(terms, assigned.instrument, before).items():
        setattr(assignment, column, value)
    db.flush()
    timing.retime(db, assignment)
    return assigned


def attempted(db: Db, assignment: Assignment) -> bool:
    return bool(db.scalar(select(Sitting.number).join(Seat).where(Seat.assignment_id == assignment.id).limit(1)))


def remove(db: Db, actor: Actor, assignment_id: str) -> None:
    assignment = access.find(db, actor, assignment_id).assignment
    if attempted(db, assignment):
        raise ConflictError(f"Students have begun {assignment.title}, so it is kept. Give it a closing time instead.")
    db.execute(delete(Seat).where(Seat.assignment_id == assignment.id))
    db.execute(delete(Assignment).where(Assignment.id == assignment.id))


def suitable(db: Db, actor: Actor, instrument_id: str) -> Instrument:
    instrument = instruments.load_for(db, actor, instrument_id)
    if reason := unfit(instrument):
        raise InvalidError(reason)
    return instrument


def unfit(instrument: Instrument) -> str | None:
    """Why a class cannot take this instrument by themselves, if they cannot."""
    title = instrument.document.title
    if instrument.network:
        return f"{title} is a diagnostic network, which is used case by case. A class takes tests of skills or states."
    if instrument.pooling:
        return f"{title} is a batch of specimens. A class takes tests of skills or states."
    if not any(map(delivered, instrument.items.values())):
        return f"{title} has no questions that students can answer by themselves. Edit it as a draft to write some."
    return None


def usual_strategy(instrument: Instrument) -> StrategyInForce:
    """The instrument's own, with near-equal items varied between students."""
    own = instrument.strategy
    if own.constraints.variety or own.select in _IN_SET_ORDER:
        return own
    return own.but(StrategyChoice(constraints=Constraints(variety=VARIETY)), own.stop)


def _prepared(db: Db, actor: Actor, instrument_id: str, terms: Terms) -> Assignment:
    instrument = suitable(db, actor, instrument_id)
    return Assignment(instrument_id=instrument_id, **_columns(terms, instrument, usual_strategy(instrument)))


def _given(db: Db, assignment: Assignment, group: Group) -> Assigned:
    groups.hold(db, group)
    while db.scalar(select(Assignment.id).where(Assignment.code == (code := seats.new_code()))):
        pass
    assignment.group_id, assignment.code = group.id, code
    db.add(assignment)
    db.flush()
    seats.seat_everyone(db, assignment)
    return access.with_its_parts(db, assignment)


def _without_idle_variety(choice: StrategyChoice, before: StrategyInForce) -> StrategyChoice:
    """Turning to a set order drops the variety, unless that is changed too. A form sends back what it showed."""
    given = (choice.constraints or Constraints()).model_dump(exclude_unset=True)
    untouched = given.get("variety", before.constraints.variety) == before.constraints.variety
    if untouched and choice.select in _IN_SET_ORDER and choice.select != before.select:
        return choice.model_copy(update={"constraints": Constraints(**given | {"variety": 0})})
    return choice


def _columns(terms: Terms, instrument: Instrument, before: StrategyInForce) -> dict[str, Any]:
    zones.zone(terms.time_zone)
    opens = zones.in_utc(terms.opens_at, terms.time_zone, "opens_at")
    closes = zones.in_utc(terms.closes_at, terms.time_zone, "closes_at")
    if opens and closes and closes <= opens:
        raise InvalidError("The closing time must be after the opening time.", "closes_at")
    strategy = instrument.strategy_with(terms.strategy and _without_idle_variety(terms.strategy, before), before)
    return terms.model_dump(include=set(Terms.model_fields)) | {
        "title": terms.title or instrument.document.title,
        "strategy": strategy.model_dump(),
        "opens_at": opens,
        "closes_at": closes,
    }
