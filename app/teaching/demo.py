"""The simulated class that comes with the demo: tested on fractions, taught, and tested again."""

from datetime import timedelta

import numpy as np
from sqlalchemy import select

from app.accounts import workspaces
from app.accounts.actor import Actor
from app.assignments import service as assignments
from app.columns import now
from app.database import Db
from app.groups import service as groups
from app.groups.tables import Group
from app.instruments import service as instruments
from app.instruments.instrument import Instrument
from app.reports.summary import order_of
from app.teaching import simulated
from core.order import bottom_up

_SIZE, _SEED = 28, 6
_DIFFICULTY = {
    "subtract_numerators": -2.2,
    "separate_whole_from_fraction": -1.2,
    "reduce_to_simplest_form": -0.3,
    "convert_whole_to_fraction": 0.0,
    "column_borrow": -0.4,
    "find_common_denominator": 1.2,
    "simplify_before_subtracting": 0.9,
    "borrow_from_whole": 1.0,
}
"""Made up, on the logistic scale."""
_TAUGHT = {"convert_whole_to_fraction", "reduce_to_simplest_form"}
_LEARNS_IF_TAUGHT, _LEARNS_ANYWAY = 0.75, 0.12


def make_class(db: Db, actor: Actor) -> None:
    """Once for a workspace. Of two servers that start together, the second waits at the lock and finds it made."""
    workspaces.lock(db, actor.workspace_id)
    if db.scalar(select(Group.id).where(Group.workspace_id == actor.workspace_id, Group.simulated).limit(1)):
        return
    instrument_id = instruments.published_example(db, actor, "fractions.json")
    instrument, random = instruments.load(db, instrument_id), np.random.default_rng(_SEED)
    people = [groups.Person(name=f"Student {number:02}") for number in range(1, _SIZE + 1)]
    group = groups.create(db, actor, "Simulated class", people, simulated=True)
    first = skills_of_a_class(instrument, _SIZE, random)
    second = after_teaching(instrument, first, random)
    for title, skills, ago, absent, unfinished, cut_short in [
        ("Fractions, before teaching", first, timedelta(days=14), {11}, (), {20}),
        ("Fractions, after teaching", second, timedelta(hours=1), {4}, {16}, {23}),
    ]:
        wanted = assignments.NewAssignment(group=group.id, instrument=instrument_id, title=title)
        assigned = assignments.create(db, actor, wanted)
        started = assigned.assignment.created_at = now() - ago
        present = [None if place in absent else own for place, own in enumerate(skills)]
        simulated.sit(db, assigned, present, started, random, unfinished=unfinished, cut_short=cut_short)


def skills_of_a_class(instrument: Instrument, size: int, random: np.random.Generator) -> list[set[str]]:
    order, students = order_of(instrument), []
    rising = bottom_up(order, "prerequisites")
    for ability in random.normal(-0.6, 1.3, size):
        held: set[str] = set()
        for skill in rising:
            if held.issuperset(order[skill]) and ability + random.logistic(0, 0.7) > _DIFFICULTY[skill]:
                held.add(skill)
        students.append(held)
    return students


def after_teaching(instrument: Instrument, students: list[set[str]], random: np.random.Generator) -> list[set[str]]:
    order = order_of(instrument)
    chances = {skill: _LEARNS_IF_TAUGHT if skill in _TAUGHT else _LEARNS_ANYWAY for skill in order}
    return [
        held | {skill for skill in order if held.issuperset(order[skill]) and random.random() < chances[skill]}
        for held in students
    ]
