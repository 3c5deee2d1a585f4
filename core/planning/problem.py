"""The decision problem that planning solves, and the step from a belief to those that can follow it."""

from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Floats, Ints, Seeds
from core.belief import Model
from core.constraints import enemies_of
from core.enumeration import rows_of
from core.errors import ModelError
from core.logs import log_of
from core.losses import Loss
from core.planning.bounds import Bound
from core.progress import Progress
from core.selection import TIE, per_cost
from core.stopping import MAX_ITEMS

ENDLESS = 2**30 - 1
"""How many are left of a kind that can be repeated."""

_GRID = 2.0**42.1
"""Posteriors that round to the same multiples of its inverse are one belief.

Neither this nor `ENDLESS` is a power of 2: weights such as 1/2 would then leave most bits of a key at 0.
"""


class Nodes(NamedTuple):
    weights: Floats
    """`[nodes, states]`: the posterior."""
    left: Ints
    """`[nodes, kinds]`: how many more items can be given."""

    def take(self, nodes: Ints | slice) -> "Nodes":
        return Nodes(self.weights[nodes], self.left[nodes])


class Stage(NamedTuple):
    """What a strategy does at the beliefs that follow some number of items."""

    kinds: Ints
    """`[nodes]`: what to give, or -1 to stop."""
    parents: Ints
    """`[edges]`, as are the rest. They are the outcomes of those kinds that are possible."""
    rows: Ints
    chances: Floats
    children: Ints
    """Nodes of the next stage, or -1 to stop."""


class Problem:
    """Items with the same cost, chances and enemies are one kind, whose outcomes are a run of rows.

    `costs`, one for each item, replaces the model's own. `enemies` lists for each item those that it excludes, with
    -1 as padding.
    """

    def __init__(
        self,
        model: Model,
        loss: Loss,
        max_items: int = MAX_ITEMS,
        costs: Floats | None = None,
        enemies: Ints | None = None,
    ) -> None:
        enumeration = model.enumeration
        if enumeration is None:
            raise ModelError(
                "It cannot be written out state by state, as it is too large or its findings imply each other."
            )
        self.model, self.enumeration, self.loss, self.max_items = model, enumeration, loss, max_items
        candidates = model.prior().candidates()
        if not candidates.items.size:
            raise ModelError("It has no items.")
        self.items, self.item_costs = candidates.items, candidates.costs if costs is None else costs
        rivals = np.empty((len(self.items), 0), np.intp) if enemies is None else enemies_of(enemies, self.items)
        traits = enumeration.twins[self.items].tolist(), self.item_costs.tolist(), map(bytes, np.sort(rivals))
        kinds: dict[tuple[int, float, bytes], int] = {}
        self.kind_of_item = np.array([kinds.setdefault(own, len(kinds)) for own in zip(*traits, strict=True)])
        first = np.unique(self.kind_of_item, return_index=True)[1]
        self.costs = self.item_costs[first]
        self.kind_of_row, rows = rows_of(enumeration.starts, self.items[first])
        self.chances, self.starts = enumeration.chances[rows], self.kind_of_row.searchsorted(np.arange(len(first) + 1))
        self._binary = bool((np.diff(self.starts) == 2).all())
        self._excluded = np.where(rivals[first] < 0, -1, self.kind_of_item[rivals[first]])
        self._noise = -np.add.reduceat(self.chances * log_of(self.chances), self.starts[:-1])
        salts = chance.derive(np.zeros(1, np.uint64), np.arange(self.chances.shape[1] + len(first)))
        self._kind_salts, self._state_salts = np.split(salts, [len(first)])
        self.root = self.nodes_of(Progress.start(model))
        offered = np.where(self.root.left[0] > 0, self.costs, self.costs.max())
        self.cheapest, self.bound = float(offered.min()), Bound(enumeration, loss, self.chances, self.starts, offered)

    def nodes_of(self, progress: Progress) -> Nodes:
        candidates = progress.belief.candidates()
        counts = candidates.open * np.where(candidates.repeatable, ENDLESS, 1)
        left = np.zeros((len(counts), len(self.costs)), np.intp)
        np.add.at(left.T, self.kind_of_item, counts.T)
        if self._excluded.size:
            self._exclude(left, np.arange(len(left)).repeat(progress.given), self.kind_of_item[progress.items.ravel()])
        return Nodes(progress.belief.weights(), left.clip(max=ENDLESS))

    def keys(self, nodes: Nodes) -> Seeds:
        """Equal for equal beliefs with the same items left, however they were reached."""
        rounded = (nodes.weights * _GRID + 0.5).astype(np.int64).view(np.uint64)
        return np.asarray(rounded @ self._state_salts + nodes.left.astype(np.uint64) @ self._kind_salts, np.uint64)

    def outlook(self, nodes: Nodes) -> tuple[Floats, Floats]:
        """The `[nodes, rows]` chances of outcomes, and `[nodes, kinds]` information: 0 for a kind not worth a look."""
        chances = nodes.weights @ self.chances.T
        information = self.by_kind(-chances * np.log(chances + 1e-300)) - nodes.weights @ self._noise.T
        information[(nodes.left == 0) | (information <= TIE)] = 0
        return chances, information

    def by_kind(self, values: Floats) -> Floats:
        """Sums `[nodes, rows]` over each kind's outcomes."""
        if self._binary:
            return values[:, ::2] + values[:, 1::2]
        return np.add.reduceat(values, self.starts[:-1], axis=1)

    def most_telling(self, information: Floats) -> Ints:
        """The kind that the information rule takes, with costs counted where they differ."""
        worth = per_cost(information, self.costs)
        return np.asarray((worth >= worth.max(axis=1, keepdims=True) * (1 - 1e-10)).argmax(axis=1))

    def after(self, nodes: Nodes, parents: Ints, rows: Ints) -> Nodes:
        """The belief after each parent's row, which must be possible."""
        weights = nodes.weights.take(parents, axis=0) * self.chances.take(rows, axis=0)
        weights /= np.einsum("ns->n", weights)[:, None]
        left = nodes.left.take(parents, axis=0)
        used = np.arange(len(rows)), self.kind_of_row[rows]
        left[used] -= left[used] < ENDLESS
        self._exclude(left, *used)
        return Nodes(weights, left)

    def risks(self, nodes: Nodes, horizon: int) -> tuple[Floats, Floats]:
        """A lower bound on the risk of any strategy of at most `horizon` more items, and the risk of stopping."""
        stop = self.loss.risk_in(self.enumeration, nodes.weights)
        if horizon <= 0:
            return stop.copy(), stop
        cheapest = np.where(np.einsum("nk->n", nodes.left) > 0, self.cheapest, np.inf)
        return np.minimum(stop, self.bound.of_going_on(nodes.weights, cheapest)), stop

    def _exclude(self, left: Ints, nodes: Ints, given: Ints) -> None:
        for rivals in self._excluded[given].T:
            left[nodes[rivals >= 0], rivals[rivals >= 0]] = 0
