"""Which items of a fixed bank each subject can still be given."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Candidates


@dataclass(frozen=True)
class Stock:
    open: Bools
    """`[subjects, items]`."""
    repeatable: Bools
    """`[items]`."""
    costs: Floats
    """`[items]`."""

    @classmethod
    def full(cls, subjects: int, repeatable: Bools, costs: Floats) -> Self:
        return cls(np.ones((subjects, len(repeatable)), np.bool_), repeatable, costs)

    def after(self, items: Ints, outcomes: Floats) -> Self:
        """An item is used up unless it is repeatable, and that too once its outcome was unknown."""
        subjects, responses = np.nonzero(~self.repeatable[items] | np.isnan(outcomes))
        left = self.open.copy()
        left[subjects, items[subjects, responses]] = False
        return replace(self, open=left)

    def take(self, subjects: Ints) -> Self:
        return replace(self, open=self.open[subjects])

    def limited_to(self, available: Bools) -> Self:
        return replace(self, open=available, repeatable=np.zeros_like(self.repeatable))

    def candidates(self) -> Candidates:
        return Candidates(np.arange(len(self.repeatable)), self.open, self.costs, self.repeatable)
