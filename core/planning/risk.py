"""The Bayes risk of any strategy, from its whole tree: the expected cost of its items plus its expected loss."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Floats, Ints
from core.enumeration import rows_of
from core.planning import thinning
from core.planning.problem import Problem
from core.progress import Progress, seeds_for
from core.strategy import Strategy

_LAYER_NUMBERS = _MAX_EDGES = 2**22
WIDEST = 2**14
_NEGLIGIBLE = 1e-14
_BATCH = 64


class Risk(NamedTuple):
    """The bounds are equal unless the tree had to be cut."""

    low: float
    high: float
    estimate: float | None
    """From the beliefs that were kept, as a sample. None if the work was broken off, or stopping was optimised."""


class _Layer(NamedTuple):
    ends: Floats
    """`[2, nodes]`: bounds for a node that has no edges."""
    stop: Floats
    parents: Ints
    """`[edges]`, as are the rest."""
    chances: Floats
    costs: Floats
    children: Ints


def bayes_risk(
    problem: Problem,
    strategy: Strategy,
    *,
    optimal_stopping: bool = False,
    width: int = WIDEST,
    going: Callable[[int], bool] = lambda _: True,
) -> Risk:
    """With `optimal_stopping` the strategy may also stop early, and does wherever that lowers its risk.

    Tests that differ only in their order are merged, and a rule that draws is followed for one seed. A layer is cut
    to at most `width` beliefs, and all that remains is cut once `going` says no to the count of beliefs so far.
    """
    enumeration, model, sizes = problem.enumeration, problem.model, np.diff(problem.enumeration.starts)
    widest = max(1, min(width, _LAYER_NUMBERS // (model.size * int(sizes.max()))))
    progress, reach, keys = Progress.start(model), np.ones(1), np.zeros(1, np.uint64)
    layers: list[_Layer] = []
    seen, whole, estimate = 0, True, 0.0
    while len(reach):
        nodes, horizon = problem.nodes_of(progress), min(problem.max_items, strategy.stop.max_items) - progress.given
        floor, stop = problem.risks(nodes, horizon)
        # More responses never raise the expected loss of the Bayes decision.
        dearest = 0 if optimal_stopping else problem.costs.max() * nodes.left.sum(axis=1).clip(max=horizon)
        ends = np.array([floor, stop + dearest])
        stakes = reach * (ends[1] - floor)
        if optimal_stopping:
            kept, boost = thinning.greatest(widest, _NEGLIGIBLE, stakes)
        else:
            # Few subjects reach the late layers, so a smaller sample of them will do.
            room = int(np.ceil(widest * np.clip(reach.sum(), 1 / 8, 1)))
            kept, boost = thinning.sample(room, _NEGLIGIBLE, stakes, keys)
        items = np.full(len(reach), -1)
        for first in range(0, len(kept), _BATCH):
            if whole := whole and seen * sizes.max() < _MAX_EDGES and going(seen):
                some = kept[first : first + _BATCH]
                advice = strategy.ask(progress.take(some), seeds_for(0).repeat(len(some)))
                items[some] = np.where(advice.reasons, -1, advice.items[:, 0])
                ends[:, some] = stop[some]
                seen += len(some)
        estimate += float(reach @ np.where(stakes > _NEGLIGIBLE, 0, stop))
        reach[kept] *= boost
        estimate += float(reach[kept] @ np.where(items < 0, stop, problem.item_costs[items])[kept])
        places, rows = rows_of(enumeration.starts, items[items >= 0])
        parents = np.flatnonzero(items >= 0)[places]
        chances = np.einsum("es,es->e", nodes.weights[parents], enumeration.chances[rows])
        parents, rows, chances = parents[chances > 0], rows[chances > 0], chances[chances > 0]
        keys = keys[parents] + chance.derive(np.zeros(1, np.uint64), rows)
        keys, distinct, children = np.unique(keys, return_index=True, return_inverse=True)
        layers.append(_Layer(ends, stop, parents, chances, problem.item_costs[items[parents]], children))
        reach = np.bincount(children, reach[parents] * chances).astype(np.float64)
        if len(reach):
            told = rows[distinct, None]
            progress = progress.take(parents[distinct]).tell(enumeration.item_of[told], enumeration.outcomes[told])
    low, high = _backed_up(layers, optimal_stopping)
    return Risk(low, high, min(max(estimate, low), high) if whole and not optimal_stopping else None)


def _backed_up(layers: list[_Layer], optimal_stopping: bool) -> tuple[float, float]:
    below = np.empty((2, 0))
    for ends, stop, parents, chances, costs, children in reversed(layers):
        ends[:, parents] = 0
        np.add.at(ends.T, parents, (chances * (costs + below[:, children])).T)
        below = np.minimum(ends, stop) if optimal_stopping else ends
    return float(below[0, 0]), float(below[1, 0])
