"""What a test in real use must respect besides being short. These apply to a fixed bank of items."""

from dataclasses import dataclass, field

import numpy as np

from core import chance
from core.arrays import Bools, Floats, Ints, Seeds
from core.progress import Progress

_VARIETY, _ELIGIBILITY = -3, -4
"""Keys that keep these draws apart from all others."""

_SEEN, _INELIGIBLE = 0.1, 1e-6
"""What such an item's score is worth. It is still given rather than nothing."""


@dataclass(frozen=True, eq=False)
class Constraints:
    start: tuple[int, ...] = ()
    """The items to give first, in order."""
    withheld: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Items that the strategy never gives."""
    enemies: Ints | None = None
    """`[items, most]`: the items that each rules out, filled up with -1."""
    covers: Floats | None = None
    """`[items, features]`: 1 where the item asks about the feature."""
    per_feature: int = 0
    """The fewest known outcomes for each feature, as far as there are items."""
    variety: float = 0
    """Items within this share of the best score take turns at random."""
    eligibility: Floats | None = None
    """`[items]`: the chance that a subject may be given it, which is how exposure is held down."""
    seen: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Items from an earlier test of the same subject."""

    def allowed(self, progress: Progress) -> Bools:
        """`[subjects, items]`: the open items that no item given rules out."""
        allowed = progress.belief.candidates().open
        if self.enemies is None and not self.withheld.size:
            return allowed
        barred = np.zeros((len(allowed), allowed.shape[1] + 1), np.bool_)
        barred[:, self.withheld] = True
        if self.enemies is not None:
            barred[np.arange(len(allowed))[:, None, None], enemies_of(self.enemies, progress.items)] = True
        return allowed & ~barred[:, :-1]

    def required(self, progress: Progress, allowed: Bools) -> Bools | None:
        """`[subjects, items]`: where a subject has any, one of them comes next and the test cannot end."""
        if not (self.start or self.per_feature):
            return None
        required = np.zeros_like(allowed)
        if self.covers is not None:
            counts = (self.covers[progress.items] * np.isfinite(progress.outcomes)[:, :, None]).sum(axis=1)
            required = allowed & ((counts < self.per_feature) @ self.covers.T > 0)
        for item in reversed(self.start):
            due = allowed[:, item] & (progress.items != item).all(axis=1)
            required[due] = np.arange(allowed.shape[1]) == item
        return required

    def weighed(self, scores: Floats, progress: Progress, seeds: Seeds) -> Floats:
        """The scores by which items are ranked."""
        if not (self.variety or self.seen.size or self.eligibility is not None):
            return scores
        weights = np.ones(scores.shape)
        weights[:, self.seen] = _SEEN
        if self.variety:
            items = np.arange(scores.shape[1])
            weights *= 1 - self.variety * chance.uniform(chance.derive(seeds, _VARIETY, progress.given)[:, None], items)
        if self.eligibility is not None:
            weights[~self.eligible(seeds)] *= _INELIGIBLE
        return np.where(scores > 0, scores * weights, scores)

    def eligible(self, seeds: Seeds) -> Bools:
        """`[subjects, items]`, drawn once for each subject's whole test."""
        assert self.eligibility is not None
        draws = chance.uniform(chance.derive(seeds, _ELIGIBILITY)[:, None], np.arange(len(self.eligibility)))
        return draws < self.eligibility


def enemies_of(table: Ints, items: Ints) -> Ints:
    """`[..., most]`, filled up with -1. Codes beyond the table, such as a network's factors, have none."""
    return np.where(items[..., None] < len(table), table.take(items, axis=0, mode="clip"), -1)
