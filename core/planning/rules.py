"""Selection rules that plan. Each scores an item by what giving it saves, so they go with `Stopping(cost=True)`.

Scores depend on the belief, the items left and the number given, and never on a clock or on what a cache holds.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from core.arrays import Floats, Seeds
from core.errors import ModelError
from core.losses import Loss
from core.planning.problem import Nodes, Problem
from core.planning.rollout import savings_ahead, width_for
from core.planning.search import Search
from core.planning.solution import reaches
from core.progress import Progress
from core.selection import Rule, entropy

TOLERANCE = 0.01
"""`Optimal` takes an instrument if it proves its plan to be within this share of the least risk."""

_PLAN_WORK = 2**28
_REPLAN_WORK = 2**26
_CACHED_NUMBERS = 2**20
_FAR = 256
"""Replanning looks no further."""

Planner = Callable[[Problem, Nodes, int], Floats]
"""From one belief and a horizon to the `[kinds]` savings."""


class Replanning:
    """Plans afresh from each belief, rounded so that the order of responses makes no difference."""

    def __init__(self, problem: Problem, planner: Planner) -> None:
        self._problem, self._planner = problem, planner
        entries = _CACHED_NUMBERS // (problem.chances.shape[1] + 2 * len(problem.costs) + 64)
        self._savings = lru_cache(entries)(self._planned)

    def __call__(self, progress: Progress, _: Seeds) -> Floats:
        return self.savings(self._problem.nodes_of(progress), progress.given)[:, self._problem.kind_of_item]

    def savings(self, nodes: Nodes, given: int) -> Floats:
        fractions, exponents = np.frexp(nodes.weights)
        rounded = np.ldexp(np.rint(fractions * 2.0**40), exponents - 40)
        horizons = nodes.left.sum(axis=1).clip(1, min(max(1, self._problem.max_items - given), _FAR))
        own = zip(rounded, nodes.left, horizons.tolist(), strict=True)
        return np.array([self._savings(weights.tobytes(), left.tobytes(), most) for weights, left, most in own])

    def _planned(self, weights: bytes, left: bytes, horizon: int) -> Floats:
        root = Nodes(np.frombuffer(weights)[None], np.frombuffer(left, np.intp)[None])
        return self._planner(self._problem, root, horizon)


class Optimal:
    """Follows the plan made from the prior, and makes another from any belief that it does not cover."""

    def __init__(self, problem: Problem) -> None:
        search = Search(problem, problem.root, problem.max_items)
        search.run(lambda work: work < (_PLAN_WORK // 4 if _close(search) else _PLAN_WORK))
        if not _close(search):
            raise ModelError("It allows too many different tests to find the best one, unless max_items is low.")
        self._problem, self._elsewhere = problem, Replanning(problem, _searched)
        self._plan: dict[tuple[int, int], Floats] = {}
        stages = search.stages()
        for given, (layer, stage, reach) in enumerate(zip(search.layers, stages, reaches(stages), strict=True)):
            nodes = np.flatnonzero((reach > 0) & ((stage.kinds >= 0) | (layer.low == layer.high)))
            keys = ((given, key) for key in layer.beliefs.keys[nodes].tolist())
            self._plan.update(zip(keys, layer.savings(nodes), strict=True))

    def __call__(self, progress: Progress, _: Seeds) -> Floats:
        nodes = self._problem.nodes_of(progress)
        keys, first, same = np.unique(self._problem.keys(nodes), return_index=True, return_inverse=True)
        savings = np.empty((len(keys), len(self._problem.costs)))
        for place, (key, subject) in enumerate(zip(keys.tolist(), first, strict=True)):
            known = self._plan.get((progress.given, key))
            savings[place] = (
                self._elsewhere.savings(nodes.take(slice(subject, subject + 1)), progress.given)
                if known is None
                else known
            )
        return savings[same][:, self._problem.kind_of_item]


def lookahead(problem: Problem) -> Rule:
    if not width_for(problem):
        return pro_rata(problem.loss, problem.item_costs)
    return Replanning(problem, savings_ahead)


def pro_rata(loss: Loss, costs: Floats) -> Rule:
    """Looking ahead where no tree can be built: an item saves the share of the risk that it takes of the entropy."""
    return partial(_pro_rata, loss, costs)


def _pro_rata(loss: Loss, costs: Floats, progress: Progress, _: Seeds) -> Floats:
    belief = progress.belief
    unknown = np.maximum(entropy(belief.marginals()).sum(axis=1, keepdims=True), 1e-9)
    savings = loss.risk(belief)[:, None] * np.minimum(1, belief.information() / unknown) - costs
    # Scaled so that the order is that of information for its cost.
    cheapest = max(costs.min(), 1e-6 * costs.max()) or 1
    return np.asarray(savings * cheapest / np.maximum(costs, cheapest))


def _close(search: Search) -> bool:
    return search.proven or search.high - search.low <= TOLERANCE * search.high


def _searched(problem: Problem, root: Nodes, horizon: int) -> Floats:
    search = Search(problem, root, horizon)
    search.run(lambda work: work < _REPLAN_WORK and not search.decided)
    return np.asarray(search.layers[0].savings(np.zeros(1, np.intp))[0])
