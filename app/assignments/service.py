"""Making, changing and deleting assignments."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import select

from app.accounts.actor import Actor
from app.assignments import seats, zones
from app.assignments.access import Assigned
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import InvalidError
from app.groups import access as groups
from app.instruments import service as instruments
from app.instruments.fields import Line, Name, Part
from app.instruments.instrument import Instrument
from app.instruments.strategies import Constraints, StrategyChoice, StrategyInForce
from app.sessions.marking import delivered

VARIETY = 0.15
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
    group = groups.find(db, actor, wanted.group)
    instrument = instruments.load(db, instruments.find(db, actor, wanted.instrument).id)
    if reason := unfit(instrument):
        raise InvalidError(reason, "instrument")
    columns = _columns(wanted, instrument, usual_strategy(instrument))
    while db.scalar(select(Assignment.id).where(Assignment.code == (code := seats.new_code()))):
        pass
    assignment = Assignment(group_id=group.id, instrument_id=wanted.instrument, code=code, **columns)
    db.add(assignment)
    db.flush()
    seats.seat_everyone(db, assignment)
    return Assigned(assignment, group, instrument)


def unfit(instrument: Instrument) -> str | None:
    """Why a class cannot take this instrument by themselves, if they cannot."""
    title = instrument.document.title
    if instrument.network:
        return f"{title} is a diagnostic network, which is used case by case. A class takes tests of skills or states."
    if not any(map(delivered, instrument.items.values())):
        return f"{title} has no questions that students can answer by themselves. Edit it as a draft to write some."
    return None


def usual_strategy(instrument: Instrument) -> StrategyInForce:
    """The instrument's own, with near-equal items varied between students."""
    own = instrument.strategy
    if own.constraints.variety or own.select in ("optimal", "fixed"):
        return own
    return own.but(StrategyChoice(constraints=Constraints(variety=VARIETY)), own.stop)


def _columns(terms: Terms, instrument: Instrument, before: StrategyInForce) -> dict[str, Any]:
    zones.zone(terms.time_zone)
    opens = zones.in_utc(terms.opens_at, terms.time_zone, "opens_at")
    closes = zones.in_utc(terms.closes_at, terms.time_zone, "closes_at")
    if opens and closes and closes <= opens:
        raise InvalidError("The closing time must be after the opening time.", "closes_at")
    strategy = instrument.strategy_with(terms.strategy, before)
    return terms.model_dump(include=set(Terms.model_fields)) | {
        "title": terms.title or instrument.document.title,
        "strategy": strategy.model_dump(),
        "opens_at": opens,
        "closes_at": closes,
    }
