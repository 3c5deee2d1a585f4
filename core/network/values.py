"""Findings with several values, such as where a pain is. Only an exclusive network has them."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.lazy import cached_property
from core.selection import log_success


def surprisal(p: Floats) -> Floats:
    """One value's term of an entropy."""
    return -p * log_success(p)


@dataclass(frozen=True, eq=False)
class Values:
    """Each such finding has a run of columns, one for each value. Among the yes/no findings it has no links."""

    items: Ints
    """`[findings]`: their codes, in rising order."""
    starts: Ints
    """`[findings + 1]`: finding j has the columns from `starts[j]` up to `starts[j + 1]`."""
    chances: Floats
    """`[conditions, columns]`."""
    default: Floats
    """`[columns]`: the chances under a condition that has none of its own."""

    @cached_property
    def item_of(self) -> Ints:
        """`[columns]`."""
        return self.items.repeat(np.diff(self.starts))

    @cached_property
    def outcomes(self) -> Floats:
        """`[columns]`: each value's place in its list."""
        return np.arange(self.starts[-1], dtype=np.float64) - self.starts[:-1].repeat(np.diff(self.starts))

    def columns_of(self, item: int) -> slice:
        place = self.items.searchsorted(item)
        return slice(self.starts[place], self.starts[place + 1])

    def counted(self, items: Ints, outcomes: Floats) -> Floats:
        """`[subjects, columns]`: how often each value is among the `[subjects, responses]`."""
        subjects, responses = np.nonzero(np.isin(items, self.items) & ~np.isnan(outcomes))
        firsts = self.starts[self.items.searchsorted(items[subjects, responses])]
        counts = np.zeros((len(items), len(self.default)))
        np.add.at(counts, (subjects, firsts + outcomes[subjects, responses].astype(np.intp)), 1)
        return counts

    def by_finding(self, terms: Floats, combine: np.ufunc = np.add) -> Floats:
        """From `[..., columns]` to `[..., findings]`."""
        return np.asarray(combine.reduceat(terms, self.starts[:-1], axis=-1))

    def placed(self, scores: Floats, own: Floats) -> Floats:
        """`[subjects, items]` scores, with `[subjects, findings]` in the places of these findings."""
        scores = scores.copy()
        scores[:, self.items] = own
        return scores

    def drawn(self, chances: Floats, items: Ints, shares: Floats) -> Floats:
        """For each row of `[subjects, columns]` chances, the value of its item at a uniform number in [0, 1)."""
        own = self.item_of == items[:, None]
        sums = (chances * own).cumsum(axis=1)
        return np.asarray((own & (sums <= shares[:, None] * sums[:, -1:])).sum(axis=1), np.float64)
