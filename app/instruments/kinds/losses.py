"""What a wrong decision costs: as a document gives it, and as the engine takes it."""

from collections.abc import Sequence
from itertools import compress
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from app.errors import InvalidError, listing
from app.instruments.fields import Name, Part, Weight, must_differ
from core import losses
from core.arrays import Floats
from core.belief import Label, Model
from core.poset.model import PosetModel

MAX_TABLE_STATES = 2048


class PerFeature(Part):
    """A loss for each wrong skill or condition: one number for all, or one for each, with 1 for those left out."""

    missed: Weight | dict[Name, Weight] = Field(1, description="When it holds and is not stated.")
    false: Weight | dict[Name, Weight] = Field(1, description="When it is stated and does not hold.")


class Cell(Part):
    """A state is a poset's state, a condition, or a list of the skills or conditions that hold."""

    decide: Name | list[Name]
    truth: Name | list[Name]
    loss: Weight


class Table(Part):
    table: list[Cell] = Field(max_length=100_000)
    otherwise: Weight = Field(1, description="For a wrong decision that is not listed. A right one costs 0.")

    @model_validator(mode="after")
    def _cells_differ(self) -> Self:
        must_differ((f"{_spoken(cell.decide)} for {_spoken(cell.truth)}" for cell in self.table), "decision")
        return self


def _form(loss: Any) -> str:
    if isinstance(loss, dict):
        return "table" if {"table", "otherwise"} & loss.keys() else "each"
    return "table" if isinstance(loss, Table) else "each" if isinstance(loss, PerFeature) else "number"


Loss = Annotated[
    Annotated[Weight, Tag("number")] | Annotated[PerFeature, Tag("each")] | Annotated[Table, Tag("table")],
    Discriminator(_form),
]


def build(loss: Loss, model: Model) -> losses.Loss:
    if isinstance(loss, PerFeature):
        return losses.PerFeature(model.features, _each(loss.missed, model.features), _each(loss.false, model.features))
    return _table(loss, model) if isinstance(loss, Table) else losses.ZeroOne(loss)


def _each(given: float | dict[str, float], features: Sequence[str]) -> Floats:
    if not isinstance(given, dict):
        return np.full(len(features), float(given))
    if unknown := given.keys() - features:
        raise InvalidError(f"The loss names {listing(sorted(unknown))}, which the instrument does not have.")
    return np.array([given.get(name, 1) for name in features], np.float64)


def _table(loss: Table, model: Model) -> losses.LossTable:
    enumeration = model.enumeration
    if enumeration is None or len(enumeration.classes) > MAX_TABLE_STATES:
        raise InvalidError(
            f"This instrument is too large for a loss table, which takes up to {MAX_TABLE_STATES:,} states. "
            "Give a loss for each skill or condition instead."
        )
    firsts = np.unique(enumeration.classes, return_index=True)[1]
    if isinstance(model, PosetModel):
        labels = model.labels(firsts)
    else:
        labels = [Label(on := tuple(compress(model.features, has)), on, ()) for has in enumeration.has.T[firsts]]
    places = {_state(list(label.names)): place for place, label in enumerate(labels) if not label.undetermined}
    table = loss.otherwise * (1 - np.eye(len(labels)))
    for cell in loss.table:
        for state in (cell.decide, cell.truth):
            if _state(state) not in places:
                raise InvalidError(
                    f"The loss table names {_spoken(state)}, which is not a state that the items can single out."
                )
        table[places[_state(cell.decide)], places[_state(cell.truth)]] = cell.loss
    return losses.LossTable(tuple(labels), table[:, enumeration.classes])


def _state(written: str | list[str]) -> tuple[str, ...]:
    return (written,) if isinstance(written, str) else tuple(sorted(written))


def _spoken(written: str | list[str]) -> str:
    return listing(_state(written), len(written)) or "none"
