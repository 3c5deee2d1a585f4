"""An instrument as planning sees it: what its items cost against its loss, and the rules that plan."""

from threading import Condition
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached

from app.errors import InvalidError
from core.arrays import Floats
from core.belief import Model
from core.errors import ModelError
from core.losses import LossTable, PerFeature, ZeroOne
from core.planning import rules
from core.planning.problem import Problem
from core.selection import Rule

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument

_SHARE_OF_LOSS = 0.01


def assumed_cost(instrument: "Instrument") -> float | None:
    """What each item costs if none says. Against a loss of 1, the usual cost of 1 would end every test at once."""
    if instrument.pooling or any(item.cost is not None for item in instrument.items.values()):
        return None
    loss = instrument.loss
    if isinstance(loss, ZeroOne):
        return 1 if loss.cost > 1 else _SHARE_OF_LOSS * loss.cost
    assert isinstance(loss, PerFeature | LossTable)
    return _SHARE_OF_LOSS * float(np.max(loss.losses if isinstance(loss, LossTable) else [loss.missed, loss.false]))


def assumption(cost: float) -> str:
    return f"No item has a cost, so each is taken to cost {cost:g}."


def problem_of(instrument: "Instrument", model: Model, max_items: int, cost: float | None = None) -> Problem:
    """`cost` replaces that of every item. Raises `ModelError` if the model cannot be written out."""
    return Problem(
        model, instrument.loss, max_items, _costs(instrument, model, cost), instrument.bank_rules.enemy_table
    )


def remedy(instrument: "Instrument") -> str:
    if instrument.pooling:
        return " The rule information suits any batch."
    return " The rule lookahead plans on any instrument." if instrument.items else ""


def rule(instrument: "Instrument", model: Model, name: str, max_items: int) -> Rule:
    made = _made(instrument, model, name, max_items)
    if isinstance(made, str):
        raise InvalidError(f"The rule {name} does not suit this instrument. {made}{remedy(instrument)}")
    return made


@cached(LRUCache(16), condition=Condition())
def _made(instrument: "Instrument", model: Model, name: str, max_items: int) -> Rule | str:
    """The rule or, so that it is remembered too, the reason why there is none."""
    if name == "lookahead" and model.enumeration is None:
        return rules.pro_rata(instrument.loss, _costs(instrument, model, None))
    try:
        return (rules.lookahead if name == "lookahead" else rules.Optimal)(problem_of(instrument, model, max_items))
    except ModelError as error:
        return str(error)


def _costs(instrument: "Instrument", model: Model, cost: float | None) -> Floats:
    own, cost = model.prior().candidates().costs, assumed_cost(instrument) if cost is None else cost
    return own if cost is None else np.full(len(own), float(cost))
