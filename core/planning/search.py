"""Dynamic programming over merged beliefs, grown best first between a lower and an upper bound.

A layer holds the beliefs looked into after so many items. Each has an edge for every outcome of every kind, which
leads to a belief in the next layer or, until that is looked into, carries its first bounds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.errors import ModelError
from core.planning.problem import Nodes, Problem, Stage
from core.selection import TIE

PRECISION = 1e-9
"""Bounds this close, as a share of the risk of stopping at once, have met."""

_MAX_NUMBERS = 2**26
"""What the layers may hold together: 512 MB."""
_BLOCK_NUMBERS = 2**16
_STEP_WORK = 2**23
"""The most that is done without asking whether to go on."""
_LAYER_WORK = 20_000
"""Visiting a layer takes about as long as this much arithmetic."""
_PRODUCTS = 64
"""So many multiplications in a matrix product count as one step of other arithmetic."""
_DETOUR = 0.25
"""How much a step off the best strategy so far counts, when looking for a better one."""


class Beliefs(NamedTuple):
    """`[nodes, ...]`. What does not change once a belief has been looked into."""

    weights: Floats
    left: Ints
    keys: Seeds
    stop: Floats
    floor: Floats
    telling: Ints
    """The kind that the information rule takes."""
    costs: Floats
    """`[nodes, kinds]`; infinite for a kind that is used up or says nothing."""
    chances: Floats
    """`[nodes, rows]`, as are the rest."""
    next_keys: Seeds
    next_floor: Floats
    next_stop: Floats


class Layer:
    """`low` bounds the risk of any strategy from each belief; `high` is the risk of the best one found."""

    def __init__(self, problem: Problem, beliefs: Beliefs) -> None:
        self.problem, self.beliefs = problem, beliefs
        self.children = np.full(beliefs.chances.shape, -1)
        """`[nodes, rows]`: places in the next layer, or -1."""
        self._order = beliefs.keys.argsort()
        self.back_up(None)

    def add(self, more: Beliefs) -> None:
        self.beliefs = _joined([self.beliefs, more])
        self.children = np.concatenate([self.children, np.full(more.chances.shape, -1)])
        self._order = self.beliefs.keys.argsort(kind="stable")

    def find(self, keys: Seeds) -> Ints:
        """Places, or -1."""
        known = self.beliefs.keys[self._order]
        places = known.searchsorted(keys).clip(max=len(known) - 1)
        return np.where(known[places] == keys, self._order[places], -1)

    def back_up(self, below: "Layer | None") -> None:
        own, low, high = self.beliefs, self.beliefs.next_floor, self.beliefs.next_stop
        if below:
            linked = self.children >= 0
            low, high = (
                np.where(linked, below.low[self.children], low),
                np.where(linked, below.high[self.children], high),
            )
        self.low_by_kind = own.costs + self.problem.by_kind(own.chances * low)
        self.high_by_kind = own.costs + self.problem.by_kind(own.chances * high)
        self.high: Floats = np.minimum(own.stop, self.high_by_kind.min(axis=1))
        self.low: Floats = np.minimum(self.high, np.maximum(own.floor, self.low_by_kind.min(axis=1)))

    def best(self) -> Ints:
        """The kind to give at each belief, or -1 to stop."""
        kinds = (self.high_by_kind <= self.high[:, None] + TIE).argmax(axis=1)
        return np.where(self.high < self.beliefs.stop - TIE, kinds, -1)

    def savings(self, nodes: Ints) -> Floats:
        """`[nodes, kinds]`: what giving each saves against stopping. One that says nothing just costs."""
        savings = self.beliefs.stop[nodes, None] - self.high_by_kind[nodes]
        return np.where(np.isfinite(savings), savings, -self.problem.costs)

    def shares(self, nodes: Ints, proving: bool) -> Floats:
        """`[nodes, kinds]`: how much each kind deserves a closer look. One that cannot be the best deserves none."""
        room = (self.high[nodes, None] - self.low_by_kind[nodes] - TIE).clip(0)
        shares: Floats = (room / np.maximum(room.max(axis=1, keepdims=True), TIE)) ** (8 if proving else 1)
        if not proving:
            lead = self.high_by_kind[nodes].argmin(axis=1)
            lead = np.where(self.high[nodes] < self.beliefs.stop[nodes], lead, self.beliefs.telling[nodes])
            shares *= _DETOUR / np.maximum(shares.sum(axis=1, keepdims=True), TIE)
            shares[np.arange(len(nodes)), lead] = room[np.arange(len(nodes)), lead] > 0
        return np.asarray(shares / np.maximum(shares.sum(axis=1, keepdims=True), TIE))


class Search:
    """From one belief, with at most `horizon` more items. It can be left at any time, and both bounds hold."""

    def __init__(self, problem: Problem, root: Nodes, horizon: int) -> None:
        must_fit(problem)
        self.problem, self.horizon = problem, horizon
        self.work, self.size = 0, 0
        """A count of arithmetic, and of the beliefs looked into."""
        rows, states = problem.chances.shape
        self._room = _MAX_NUMBERS // (states + 5 * rows + 4 * len(problem.costs))
        self._work_each = _work_each(problem)
        self.layers = [Layer(problem, self._look_into(root, 0))]
        self._thresholds = [(self.high - self.low) / 256] * 2

    @property
    def low(self) -> float:
        return float(self.layers[0].low[0])

    @property
    def high(self) -> float:
        return float(self.layers[0].high[0])

    @property
    def proven(self) -> bool:
        return self.high - self.low <= PRECISION * float(self.layers[0].beliefs.stop[0]) + TIE

    @property
    def decided(self) -> bool:
        """Whether the first step is known to be the best, whatever follows it."""
        root = self.layers[0]
        others = np.arange(len(self.problem.costs)) != root.best()[0]
        return bool(root.low_by_kind[0].min(initial=np.inf, where=others) >= self.high - TIE)

    def stages(self) -> list[Stage]:
        """The best strategy found."""
        stages = []
        for layer in self.layers:
            kinds, chances = layer.best(), layer.beliefs.chances
            edges = np.nonzero((self.problem.kind_of_row == kinds[:, None]) & (chances > 0))
            stages.append(Stage(kinds, edges[0], edges[1], chances[edges], layer.children[edges]))
        return stages

    def run(self, going: Callable[[int], bool]) -> None:
        """Until the bounds meet, the memory is full, or `going` says no to the work done so far.

        Sweeps take turns: one follows the best strategy so far, to lower its risk, and the next follows the lower
        bound, to raise it.
        """
        thresholds, proving = self._thresholds, False
        while not self.proven and self.size < self._room and max(thresholds) > 1e-200 and going(self.work):
            before = self.size
            self._sweep(thresholds[proving], proving, going)
            if self.size - before < before / 4 + 16:
                thresholds[proving] /= 2 if self.size - before > before / 16 else 8
            proving = not proving

    def _sweep(self, threshold: float, proving: bool, going: Callable[[int], bool]) -> None:
        """Looks into the beliefs whose chance of being reached, times the gap between their bounds, is greatest."""
        problem, reach = self.problem, np.ones(1)
        widest = min(self.size // 4 + 64, _STEP_WORK // self._work_each)
        for depth, layer in enumerate(self.layers):  # The list grows meanwhile.
            own = layer.beliefs
            nodes = np.flatnonzero(reach * (layer.high - layer.low) > threshold)
            if not nodes.size or self.size >= self._room or not going(self.work):
                break
            self.work += _LAYER_WORK + 2 * nodes.size * len(problem.chances)
            flow = (reach[nodes, None] * layer.shares(nodes, proving))[:, problem.kind_of_row] * own.chances[nodes]
            stakes = flow * (own.next_stop[nodes] - own.next_floor[nodes]) * (layer.children[nodes] < 0)
            wanted = np.flatnonzero(stakes > threshold / 4)
            if wanted.size:
                parents, rows = np.divmod(wanted, len(problem.chances))
                self._extend(depth, nodes[parents], rows, stakes.ravel()[wanted], widest)
            if depth + 1 < len(self.layers):
                children = layer.children[nodes].ravel()
                reach = np.bincount(children + 1, flow.ravel(), len(self.layers[depth + 1].low) + 1)[1:].astype(float)
        below = None
        for layer in reversed(self.layers):
            layer.back_up(below)
            self.work += _LAYER_WORK // 8 + 2 * layer.children.size
            below = layer

    def _extend(self, depth: int, parents: Ints, rows: Ints, stakes: Floats, widest: int) -> None:
        layer = self.layers[depth]
        own = layer.beliefs
        _, first, same = np.unique(own.next_keys[parents, rows], return_index=True, return_inverse=True)
        chosen = first[(-np.bincount(same, stakes)).argsort(kind="stable")[:widest]]
        nodes = self.problem.after(Nodes(own.weights, own.left), parents[chosen], rows[chosen])
        beliefs = self._look_into(nodes, depth + 1)._replace(keys=own.next_keys[parents[chosen], rows[chosen]])
        if depth + 1 == len(self.layers):
            self.layers.append(Layer(self.problem, beliefs))
        else:
            self.layers[depth + 1].add(beliefs)
        self._link(depth, 0)
        if depth + 2 < len(self.layers):
            self._link(depth + 1, len(self.layers[depth + 1].children) - len(chosen))
        self.layers[depth + 1].back_up(self.layers[depth + 2] if depth + 2 < len(self.layers) else None)

    def _link(self, depth: int, first: int) -> None:
        """Joins the open edges of a layer's nodes, from `first` on, to the beliefs that the next layer has."""
        layer = self.layers[depth]
        own, children = layer.beliefs, layer.children[first:]
        loose = (children < 0) & (own.next_stop[first:] > own.next_floor[first:])
        keys = own.next_keys[first:][loose]
        children[loose] = self.layers[depth + 1].find(keys)
        self.work += _LAYER_WORK + 8 * keys.size

    def _look_into(self, nodes: Nodes, depth: int) -> Beliefs:
        count, block = len(nodes.left), max(1, _BLOCK_NUMBERS // self.problem.chances.size)
        self.size += count
        self.work += count * self._work_each
        blocks = (nodes.take(slice(first, first + block)) for first in range(0, count, block))
        return _joined([_beliefs(self.problem, some, self.horizon - depth) for some in blocks])


def must_fit(problem: Problem) -> None:
    if _work_each(problem) > _STEP_WORK:
        raise ModelError("It has too many states and items for an exact plan.")


def _work_each(problem: Problem) -> int:
    rows, states = problem.chances.shape
    deciding = problem.loss.products_in(problem.enumeration) // _PRODUCTS
    return int(rows * (states + len(problem.costs) + 16 + deciding))


def _beliefs(problem: Problem, nodes: Nodes, horizon: int) -> Beliefs:
    chances, information = problem.outlook(nodes)
    useful = (information > 0) & (horizon > 0)
    edges = np.nonzero(useful[:, problem.kind_of_row] & (chances > 1e-200))
    after = problem.after(nodes, edges[0], edges[1])
    keys, floors, stops = np.zeros(chances.shape, np.uint64), np.zeros(chances.shape), np.zeros(chances.shape)
    keys[edges] = problem.keys(after)
    floors[edges], stops[edges] = problem.risks(after, horizon - 1)
    floor, stop = problem.risks(nodes, horizon)
    telling, costs = problem.most_telling(information), np.where(useful, problem.costs, np.inf)
    return Beliefs(*nodes, problem.keys(nodes), stop, floor, telling, costs, chances, keys, floors, stops)


def _joined(parts: list[Beliefs]) -> Beliefs:
    return Beliefs._make(map(np.concatenate, zip(*parts, strict=True)))
