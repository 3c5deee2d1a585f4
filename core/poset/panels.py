"""What selection needs of categorical and scored items, worked out for many of them at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.lazy import cached_property
from core.logs import entropy_of
from core.poset.items import Item
from core.selection import log_success

_BLOCK = 2**15
"""Subjects go in blocks of about this many numbers, which stay in the processor's cache."""


class Panel:
    """Items with equally many levels, and about as many cells. Methods take `masses` as `level_masses` gives them."""

    def __init__(self, bank: Sequence[Item], codes: list[int], first_event: Ints) -> None:
        self.codes = np.array(codes, np.intp)
        items = [bank[code] for code in codes]
        tables = [item.response.chances for item in items if item.response]
        self._chances = np.zeros((len(items), len(tables[0]), max(table.shape[1] for table in tables)))
        for padded, table in zip(self._chances, tables, strict=True):
            padded[:, : table.shape[1]] = table
        self._entropies = entropy_of(self._chances)[:, :, None]
        self._worst = np.array([np.argmin(item.success) for item in items])
        self._basis = np.array([items[0].coefficients(level) for level in np.eye(len(tables[0]))]).T
        self._events = first_event[self.codes, None] + np.arange(len(self._basis) - 1)

    def level_masses(self, event_masses: Floats) -> Floats:
        """From `[subjects, events]` to `[items, subjects, levels]`."""
        masses = event_masses[:, self._events].transpose(1, 0, 2) @ self._basis[1:] + self._basis[0]
        return np.asarray(np.maximum(masses, 0))

    def information(self, masses: Floats) -> Floats:
        """`[items, subjects]`: the entropy of the outcome, less its mean entropy given the level."""
        size = max(1, _BLOCK // self._chances[:, 0].size)
        blocks = [
            entropy_of(masses[:, first : first + size] @ self._chances) for first in range(0, masses.shape[1], size)
        ]
        return np.concatenate(blocks, axis=1) - (masses @ self._entropies)[:, :, 0]

    def spread(self, masses: Floats) -> Floats:
        """Half the mean squared distance of two levels. With two outcomes, this is the variance of success."""
        return np.asarray((masses @ self._distances**2 * masses).sum(axis=2) / 2)

    def height(self, masses: Floats) -> Floats:
        """The mean distance from the worst level, as a share of the greatest."""
        distances = self._distances[np.arange(len(self.codes)), self._worst]
        return np.asarray(
            (masses @ distances[:, :, None])[:, :, 0] / np.maximum(distances.max(axis=1), 1e-300)[:, None]
        )

    def divergence(self, leaders: Floats, masses: Floats) -> Floats:
        """The mean of KL(outcome in the leading state || outcome)."""
        return np.asarray((leaders @ self._divergences * masses).sum(axis=2))

    @cached_property
    def _distances(self) -> Floats:
        """`[items, levels, levels]` in total variation, which sees a difference of spread as well as of mean."""
        levels = self._chances.transpose(1, 0, 2)
        return np.stack([abs(self._chances - level[:, None]).sum(axis=2) / 2 for level in levels], axis=1)

    @cached_property
    def _divergences(self) -> Floats:
        return -self._entropies - self._chances @ log_success(self._chances).transpose(0, 2, 1)


def panels_of(items: Sequence[Item], first_event: Ints) -> list[Panel]:
    alike = defaultdict(list)
    for code, item in enumerate(items):
        if item.response:
            levels, cells = item.response.chances.shape
            alike[levels, cells.bit_length()].append(code)
    return [Panel(items, codes, first_event) for codes in alike.values()]
