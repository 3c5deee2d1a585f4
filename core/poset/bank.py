"""All the items of a poset model together, over its merged states."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.lazy import cached_property
from core.logs import log_of
from core.poset.items import Item, Levels
from core.poset.masses import masses_of
from core.poset.panels import panels_of
from core.poset.responses import Graded
from core.selection import square, success

_TABLE_CELLS = 2**22
"""Up to this many items times states, batches look their likelihoods up."""
_QUICK_TABLE_CELLS = 2**18
"""Up to this many, the table is so soon made that one subject does too."""


class Bank:
    """Any function of an item's probability of success is a constant plus multiples of a few events'
    indicators. So the masses of those events give its mean, with no table of items against states.
    """

    def __init__(self, items: Sequence[Item], has: Bools) -> None:
        self.items, self._has = items, has
        self.repeatable = np.array([item.repeatable for item in items], np.bool_)
        self.costs = np.array([item.cost for item in items], np.float64)
        self.least = np.array([min(item.success) for item in items])
        self.greatest = np.array([max(item.success) for item in items])
        events = [item.events() for item in items]
        self.masses = masses_of([event for own in events for event in own], has)
        self._first_event = np.cumsum([0, *map(len, events)])[:-1]
        self._terms: dict[Statistic, tuple[Floats, Floats]] = {}
        self._small = len(items) * has.shape[1] <= _TABLE_CELLS
        self._tiny = len(items) * has.shape[1] <= _QUICK_TABLE_CELLS
        self.panels = panels_of(items, self._first_event)
        self._graded = np.array([item.response is not None for item in items], np.bool_)
        self._levels: dict[int, Levels] = {}

    def expect(self, statistic: Statistic, masses: Floats) -> Floats:
        """`[subjects, items]` means of the statistic, from `self.masses` of the posterior."""
        constants, coefficients = self._terms_of(statistic)
        means = masses * coefficients
        if len(coefficients) > len(constants):
            means = np.add.reduceat(means, self._first_event, axis=1)
        means += constants
        return means

    def variance(self, masses: Floats) -> Floats:
        """`[subjects, items]`, of the probability of success. With one event an item, it is that of an indicator."""
        constants, gaps = self._terms_of(success)
        if len(gaps) > len(constants):
            return self.expect(square, masses) - square(self.expect(success, masses))
        variances = 1 - masses
        variances *= masses
        variances *= gaps * gaps
        return variances

    def _terms_of(self, statistic: Statistic) -> tuple[Floats, Floats]:
        if statistic not in self._terms:
            terms = [item.coefficients(statistic(np.array(item.success))) for item in self.items]
            self._terms[statistic] = np.array([t[0] for t in terms]), np.concatenate([t[1:] for t in terms])
        return self._terms[statistic]

    def success(self, states: Ints, items: Ints) -> Floats:
        if self._small:
            return np.exp(self._table[2 * items + 1, states])
        pairs = zip(states, (self.items[item] for item in items), strict=True)
        return np.array([item.success[item.levels(self._has[:, [state]])[0]] for state, item in pairs])

    def respond(self, states: Ints, items: Ints, shares: Floats) -> Floats:
        outcomes = (shares < self.success(states, items)).astype(np.float64)
        for response, levels, given in self._graded_among(items):
            outcomes[given] = response.draw(levels[states[given]].astype(np.intp), shares[given])
        return outcomes

    def log_likelihood(self, items: Ints, outcomes: Floats) -> Floats:
        """`[subjects, states]`, of all the `[subjects, responses]` together."""
        if not self.panels:
            return self._of_binary(items, outcomes)
        total = self._of_binary(items, np.where(self._graded[items], np.nan, outcomes))
        for response, levels, given in self._graded_among(items):
            subjects, places = np.nonzero(given & ~np.isnan(outcomes))
            firsts = np.flatnonzero(np.diff(subjects, prepend=-1))
            by_level = np.add.reduceat(response.log_likelihood(outcomes[subjects, places]), firsts)
            total[subjects[firsts]] += by_level.take(levels, axis=1)
        return total

    def _graded_among(self, items: Ints) -> Iterator[tuple[Graded, Levels, Bools]]:
        """For each such item: its response, its level in each state, and where it is among `items`."""
        for code in sorted(set(items[self._graded[items]].tolist())):
            item = self.items[code]
            levels = self._levels[code] if code in self._levels else item.levels(self._has)
            if self._small:
                self._levels[code] = levels
            assert item.response
            yield item.response, levels, items == code

    def _of_binary(self, items: Ints, outcomes: Floats) -> Floats:
        subjects, unknown = len(items), 2 * len(self.items)
        rows = np.where(np.isnan(outcomes), unknown, 2 * items + (outcomes == 1))
        batched = subjects > 1 and self._small
        if rows.shape[1] == 1 and (batched or self._tiny):
            return self._table.take(rows[:, 0], axis=0)
        if batched:
            counts = np.zeros((subjects, unknown + 1))
            np.add.at(counts, (np.arange(subjects)[:, None], rows), 1)
            return counts @ self._table
        total = np.zeros((subjects, self._has.shape[1]))
        for subject, response in zip(*np.nonzero(rows != unknown), strict=True):
            total[subject] += self._row(rows[subject, response])
        return total

    def _row(self, row: int) -> Floats:
        """Row 2j is of failure on item j, and row 2j + 1 of success."""
        item = self.items[row // 2]
        right = np.array(item.success)
        return log_of(right if row % 2 else 1 - right).take(item.levels(self._has))

    @cached_property
    def _table(self) -> Floats:
        """Every `_row`, then zeros for an unknown outcome."""
        return np.array([*map(self._row, range(2 * len(self.items))), np.zeros(self._has.shape[1])])
