"""Looking ahead: try the likeliest first steps, and value what follows by playing the information rule out.

The play-out is a tree of merged beliefs that stops wherever stopping is best. A layer too wide for the work allowed
is sampled, and the beliefs left out are taken to close as much of the gap between their bounds as the sample did.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.enumeration import rows_of
from core.planning import thinning
from core.planning.problem import Nodes, Problem, Stage
from core.selection import TIE, per_cost

_LAYER_WORK = 2**16
_WIDTHS = (8, 384)
_DEEPEST = 40
_MOST_TRIED = 10
_STRATEGY_WORK, _STRATEGY_EDGES = 2**23, 2**22
"""The work of a layer and the size of the whole tree, when the play-out is itself the strategy."""
_NEGLIGIBLE = 1e-6
"""A share of the risk of stopping."""
_CAUTION = 0.1
"""A step other than the information rule's is charged this share of what was estimated and not played out."""


class _Layer(NamedTuple):
    stop: Floats
    gap: Floats
    """`[nodes]`: how far the risk may fall below that of stopping."""
    kept: Ints
    stands_for: Floats
    """`[kept]`: each one's weight as a sample of those left out."""
    owners: Ints
    """`[moves]`: the node, as `kinds` has what is given there."""
    kinds: Ints
    moves: Ints
    """`[edges]`, as are the rest."""
    rows: Ints
    chances: Floats
    children: Ints

    def expected(self, below: Floats) -> Floats:
        """`[moves]`: the mean of a value of the next layer's nodes."""
        return np.bincount(self.moves, self.chances * below[self.children], len(self.kinds)).astype(np.float64)


def width_for(problem: Problem) -> int:
    """How many beliefs a layer may hold; 0 if too few for a plan."""
    width = _LAYER_WORK // _work_each(problem)
    return min(width, _WIDTHS[1]) if width >= _WIDTHS[0] else 0


def savings_ahead(problem: Problem, root: Nodes, horizon: int) -> Floats:
    """`[kinds]`: what giving each saves against stopping, for one belief. One that was not tried just costs."""
    width, sizes = width_for(problem), np.diff(problem.starts)
    tried = min(_MOST_TRIED, len(sizes), max(1, width // 16))
    free = [tried] * (2 if 2 * (tried * sizes.max()) ** 2 <= width else 1)
    negligible = _NEGLIGIBLE * float(problem.risks(root, 0)[1][0])
    layers = list(_played_out(problem, root, min(horizon, _DEEPEST), free, partial(thinning.sample, width, negligible)))
    savings = -problem.costs
    values = doubts = np.empty(0)
    for layer in reversed(layers):
        risks, unsure = problem.costs[layer.kinds] + layer.expected(values), layer.expected(doubts)
        usual = np.diff(layer.owners, prepend=-1) > 0
        risks += np.where(usual, 0, _CAUTION * unsure)
        best = layer.stop.copy()
        np.minimum.at(best, layer.owners, risks)
        closed = (layer.stop - best)[layer.kept] / np.maximum(layer.gap[layer.kept], 1e-300)
        values = layer.stop - layer.gap * (closed @ layer.stands_for / (layer.stands_for.sum() or 1))
        values[layer.kept] = best[layer.kept]
        doubts = layer.gap.copy()
        doubts[layer.kept] = 0
        doubts[layer.owners[usual]] = unsure[usual]
    savings[layers[0].kinds] = layers[0].stop[0] - risks
    return savings


def by_information(problem: Problem, going: Callable[[], bool]) -> tuple[float, list[Stage]]:
    """The information rule with optimal stopping, and its exact risk. Beliefs beyond the room or the time stop."""
    width, room = max(1, _STRATEGY_WORK // _work_each(problem)), _STRATEGY_EDGES // np.diff(problem.starts).max()

    def greatest(stakes: Floats, _: Seeds) -> tuple[Ints, Floats]:
        nonlocal room
        kept, ones = thinning.greatest(min(width, room // 16) * going(), TIE, stakes)
        room -= len(kept)
        return kept, ones

    stages, values = [], np.empty(0)
    for layer in reversed(list(_played_out(problem, problem.root, problem.max_items, [], greatest))):
        risks = problem.costs[layer.kinds] + layer.expected(values)
        worth = risks < layer.stop[layer.owners] - TIE
        values, kinds = layer.stop.copy(), np.full(len(layer.stop), -1)
        values[layer.owners[worth]], kinds[layer.owners[worth]] = risks[worth], layer.kinds[worth]
        edges = worth[layer.moves]
        parents = layer.owners[layer.moves[edges]]
        stages.append(Stage(kinds, parents, layer.rows[edges], layer.chances[edges], layer.children[edges]))
    return float(values[0]), stages[::-1]


def _work_each(problem: Problem) -> int:
    (rows, states), kinds = problem.chances.shape, len(problem.costs)
    return int(rows * states // 32 + 2 * rows + 2 * (states + kinds) * np.diff(problem.starts).max())


def _played_out(
    problem: Problem,
    nodes: Nodes,
    horizon: int,
    free: list[int],
    choose: Callable[[Floats, Seeds], tuple[Ints, Floats]],
) -> Iterator[_Layer]:
    """`free` has how many kinds to try at each of the first steps, and `choose` picks the nodes to go on from."""
    depth, reach, keys = 0, np.ones(1), problem.keys(nodes)
    while len(reach):
        floor, stop = problem.risks(nodes, horizon - depth)
        kept, boost = choose(reach * (stop - floor), keys) if depth else (np.zeros(1, np.intp), np.ones(1))
        nodes = nodes.take(kept)
        chances, information = problem.outlook(nodes)
        owners, kinds = _moves(problem, information, free[depth] if depth < len(free) else 1)
        moves, rows = rows_of(problem.starts, kinds)
        possible = chances[owners[moves], rows] > 1e-200
        moves, rows = moves[possible], rows[possible]
        parents = owners[moves]
        nodes = problem.after(nodes, parents, rows)
        keys, first, children = np.unique(problem.keys(nodes), return_index=True, return_inverse=True)
        stands_for = (reach * (stop - floor))[kept] * (boost - 1)
        chances = chances[parents, rows]
        yield _Layer(stop, stop - floor, kept, stands_for, kept[owners], kinds, moves, rows, chances, children)
        reach = np.bincount(children, (reach[kept] * boost)[parents] * chances).astype(np.float64)
        nodes, depth = nodes.take(first), depth + 1


def _moves(problem: Problem, information: Floats, count: int) -> tuple[Ints, Ints]:
    """Nodes, each with up to `count` kinds, the information rule's first."""
    ranked = problem.most_telling(information)[:, None]
    if count > 1:
        worth = per_cost(information, problem.costs)
        np.put_along_axis(worth, ranked, np.inf, axis=1)
        ranked = (-worth).argsort(axis=1, kind="stable")[:, :count]
    nodes, ranks = np.nonzero(np.take_along_axis(information, ranked, axis=1))
    return nodes, ranked[nodes, ranks]
