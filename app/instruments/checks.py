"""What an author should know about an instrument before anyone takes it."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
from pydantic import BaseModel, Field

from app.errors import listing
from app.instruments.instrument import Instrument
from app.questions.markup import formula_errors
from core.poset.items import Item
from core.poset.model import PosetModel
from core.selection import TIE

_MOST_NAMED = 25


class Check(BaseModel):
    states: int = Field(description="The number of states that the items can tell apart.")
    items: int
    warnings: list[str]


def check(instrument: Instrument) -> Check:
    model = instrument.model
    findings = [*_of_items(model), *_of_states(model), *_of_questions(instrument)]
    warnings = [f"{fault}: {names}." for fault, found in findings if (names := listing(found, _MOST_NAMED))]
    return Check(states=len(model.merged.prior), items=len(instrument.items), warnings=warnings)


Findings = Iterator[tuple[str, Iterable[str]]]


def _of_items(model: PosetModel) -> Findings:
    items = model.bank.items
    yield "Items with no skill, which tell nothing", [item.name for item in items if not item.features]
    yield (
        "Items where guess is at least 1 - slip, so that mastery does not help",
        [item.name for item in items if item.features and _gain(item) <= TIE],
    )
    yield (
        "Items with a probability of exactly 0 or 1, where one lucky or careless answer rules states out for good",
        [item.name for item in items if {0, 1} & set(item.success)],
    )


def _gain(item: Item) -> float:
    return (item.success[-1] - item.success[0]) * (-1 if item.gate == "any" else 1)


def _of_states(model: PosetModel) -> Findings:
    merged = model.merged
    if model.space.explicit:
        groups = np.flatnonzero(np.bincount(merged.of) > 1)
        together = (" = ".join(compress(model.features, merged.of == group)) for group in groups)
        yield "States that no item tells apart", together
        return
    asked = {feature for item in model.bank.items for feature in item.features}
    hidden = [row.any() for row in merged.ever & ~merged.always]
    yield "Skills with no item", [skill for row, skill in enumerate(model.features) if row not in asked]
    yield (
        "Skills that are only asked together with others, and so stay undetermined for some subjects",
        [skill for row, skill in enumerate(model.features) if row in asked and hidden[row]],
    )


def _of_questions(instrument: Instrument) -> Findings:
    items = instrument.items.values()
    if instrument.has_questions:
        yield (
            "Items with no question, whose outcomes must be entered at the desk",
            [item.id for item in items if not item.question],
        )
    yield (
        "Items with a formula that cannot be shown",
        [
            item.id
            for item in items
            if item.question
            for part in (item.question, *getattr(item.question, "choices", ()))
            if formula_errors(part.text)
        ],
    )
