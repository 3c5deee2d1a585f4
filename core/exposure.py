"""Holding down the share of subjects who see any one item, by eligibility.

Each subject is eligible for each item with some chance. An item that is given to a share g of those eligible
needs the chance limit / g. The shares come from a simulation of fixed size, so every server finds the same.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.belief import Model
from core.progress import seeds_for
from core.simulation import simulate
from core.strategy import Strategy

MAX_SIZE, MAX_LENGTH = 4096, 200
"""Of a model, and of the tests simulated on it, for that to be quick enough."""

_ROUNDS = (20,) * 10 + (50,) * 8 + (200,) * 4
"""Subjects in each. Holding one item back sends subjects to the next best, so it takes many rounds to settle."""
_MEMORY = 0.8


def eligibility(model: Model, strategy: Strategy, limit: float) -> Floats:
    items = len(model.prior().candidates().items)
    chances, (eligible, given) = np.ones(items), np.zeros((2, items))
    for number, subjects in enumerate(_ROUNDS):
        constraints, seeds = replace(strategy.constraints, eligibility=chances), seeds_for(number, subjects)
        seen = np.zeros((subjects, items), np.bool_)
        trials = simulate(model, replace(strategy, constraints=constraints), subjects, seeds, detail=True)
        for row, trial in zip(seen, trials, strict=True):
            row[trial.run.items] = True
        allowed = constraints.eligible(seeds)
        eligible, given = _MEMORY * eligible + allowed.sum(axis=0), _MEMORY * given + (seen & allowed).sum(axis=0)
        chances = np.minimum(1, limit * (eligible + 1) / (given + limit))
    return chances
