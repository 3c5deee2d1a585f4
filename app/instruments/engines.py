"""From a strategy as it is written to the engine's."""

from dataclasses import replace
from threading import Condition
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from app.errors import InvalidError
from app.instruments import plans
from app.instruments.strategies import PLANNED, StrategyInForce
from core import exposure
from core.arrays import Floats
from core.poset.selection import RULES
from core.selection import Rule, information
from core.stopping import MAX_ITEMS, Stopping
from core.strategy import Strategy

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument


def build(instrument: "Instrument", strategy: StrategyInForce) -> Strategy:
    stop = Stopping(**strategy.stop.model_dump(exclude_none=True), cost=strategy.select in PLANNED)
    constraints = instrument.bank_rules.constraints(strategy, instrument.model_for(strategy))
    if strategy.constraints.exposure:
        for_all = strategy.model_copy(update={"constraints": strategy.constraints.model_copy(update={"seen": []})})
        constraints = replace(constraints, eligibility=_eligibility(instrument, for_all.model_dump_json()))
    return Strategy(_rule(instrument, strategy), stop, instrument.loss, constraints, strategy.select == "agreement")


def _rule(instrument: "Instrument", strategy: StrategyInForce) -> Rule:
    if strategy.select in PLANNED:
        most = strategy.stop.max_items or MAX_ITEMS
        return plans.rule(instrument, instrument.model_for(strategy), strategy.select, most)
    if strategy.select == "agreement":
        return information
    if not instrument.network:
        return RULES[strategy.select]
    from core.network import selection

    if strategy.target:
        return selection.about(list(instrument.names).index(strategy.target))
    return selection.RULES[strategy.select]


@cached(LRUCache(64), condition=Condition())
def _eligibility(instrument: "Instrument", written: str) -> Floats:
    """The simulation leaves out what is slow and changes exposure little: the settled rule, and plans."""
    strategy, model = StrategyInForce.model_validate_json(written), instrument.model
    if model.size > exposure.MAX_SIZE:
        raise InvalidError(f"Exposure control takes up to {exposure.MAX_SIZE:,} states and items. Try `variety`.")
    rules = strategy.stop.model_dump(exclude_none=True, exclude={"settled"})
    if strategy.select in PLANNED or strategy.stop.settled:
        rules.setdefault("probability", 0.95)
    rules["max_items"] = min(strategy.stop.max_items or MAX_ITEMS, exposure.MAX_LENGTH)
    constraints = instrument.bank_rules.constraints(strategy, model)
    engine = Strategy(RULES.get(strategy.select, information), Stopping(**rules), instrument.loss, constraints)
    return exposure.eligibility(model, engine, strategy.constraints.exposure or 1)
