"""When to give an unscored pilot item, and which. The engine never hears of them."""

from collections.abc import Sequence

import numpy as np

from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from core import chance
from core.progress import seeds_for

_PILOTS = -5
"""A key that keeps these draws apart from the engine's."""


def pilot_due(
    instrument: Instrument,
    strategy: StrategyInForce,
    seed: int,
    given: Sequence[str],
    *,
    done: bool,
    void: Sequence[str] = (),
) -> str | None:
    """One follows the fixed start or the first item, then every second item; any still owed come at the end."""
    rules, wanted = instrument.bank_rules, strategy.constraints
    # A pilot item that has enemies waits for the end, so that it never takes an item from the test.
    pilots = [
        name
        for name in rules.pilots
        if name not in given
        and name not in void
        and (name not in rules.enemies or (done and rules.enemies[name].isdisjoint(given)))
    ]
    if not pilots:
        return None
    tried = sum(name in rules.pilots for name in given)
    scored = len(given) - tried
    if tried >= wanted.pilots or not scored or not (done or scored >= max(1, len(wanted.start)) + 2 * tried):
        return None
    return pilots[int(chance.uniform(seeds_for(seed), _PILOTS, tried, np.arange(len(pilots))).argmax())]
