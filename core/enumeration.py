"""A model written out state by state: what planning and the settled rule work on, whatever the family."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.lazy import cached_property
from core.logs import log_of

MAX_CELLS = 2**22
"""A model with more outcomes times states has no enumeration."""


@dataclass(frozen=True, eq=False)
class Enumeration:
    """Each item has a run of rows, one for each of its outcomes. A continuous score has one for each band of scores."""

    chances: Floats
    """`[rows, states]`. An item's rows add up to 1."""
    starts: Ints
    """`[items + 1]`: item j has the rows from `starts[j]` up to `starts[j + 1]`."""
    outcomes: Floats
    """`[rows]`: the outcome as `Belief.tell` takes it; for a band, a score in its middle."""
    has: Floats
    """`[features, states]`: the probability of each feature, which is between 0 and 1 only in a merged state."""
    classes: Ints
    """`[states]`: the decision that is right in each state, numbered from 0. States may share one."""
    banded: bool = False
    """Whether any rows are bands, so that what is computed from them is close and not exact."""

    @cached_property
    def log_chances(self) -> Floats:
        return log_of(self.chances)

    @cached_property
    def item_of(self) -> Ints:
        """`[rows]`."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    @cached_property
    def twins(self) -> Ints:
        """`[items]`: the first item with the very same chances."""
        firsts: dict[bytes, int] = {}
        own = np.split(self.chances, self.starts[1:-1])
        return np.array([firsts.setdefault(rows.tobytes(), item) for item, rows in enumerate(own)], np.intp)

    @cached_property
    def undetermined(self) -> Floats:
        """`[features, states]`: 1 where some members of a merged state have the feature and some lack it."""
        return np.array(abs(self.has - 0.5) < 0.5 - 1e-9, np.float64)

    def by_class(self, weights: Floats) -> Floats:
        """From `[..., states]` to `[..., classes]`."""
        return weights if self._membership is None else weights @ self._membership

    @cached_property
    def _membership(self) -> Floats | None:
        if np.array_equal(self.classes, np.arange(len(self.classes))):
            return None
        return np.array(self.classes[:, None] == np.arange(self.classes.max() + 1), np.float64)


def rows_of(starts: Ints, items: Ints) -> tuple[Ints, Ints]:
    """The rows of these items, one run after another: each one's place in `items`, and the row itself.

    >>> [part.tolist() for part in rows_of(np.array([0, 2, 5]), np.array([1, 0]))]
    [[0, 0, 0, 1, 1], [2, 3, 4, 0, 1]]
    """
    counts = starts[items + 1] - starts[items]
    places = np.arange(len(items)).repeat(counts)
    return places, np.arange(len(places)) + (starts[items + 1] - counts.cumsum())[places]


def binary_rows(success: Floats) -> tuple[Floats, Ints, Floats]:
    """`chances`, `starts` and `outcomes`, from `[items, states]` probabilities of outcome 1."""
    items, states = success.shape
    chances = np.stack([1 - success, success], axis=1).reshape(2 * items, states)
    return chances, np.arange(0, 2 * items + 1, 2), np.tile([0.0, 1.0], items)
